//===- Random.cpp - Lowers the generators of random numbers ---------------===//

#include "Lowering.h"
#include "Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"

#include <array>

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using ScalarBuilder = scalar::Builder;

static Value bitsOf(ScalarBuilder &b, uint64_t value) {
  return scalar::constant(b, b.getI64Type(), static_cast<int64_t>(value));
}

static Value shiftRight(ScalarBuilder &b, Value bits, uint64_t count) {
  return arith::ShRUIOp::create(b, bits, bitsOf(b, count));
}

//===----------------------------------------------------------------------===//
// SplitMix64
//===----------------------------------------------------------------------===//

/// The generator's output function.
static Value scramble(ScalarBuilder &b, Value bits) {
  auto fold = [&](Value x, uint64_t shift) -> Value {
    return arith::XOrIOp::create(b, x, shiftRight(b, x, shift));
  };
  Value mixed =
      arith::MulIOp::create(b, fold(bits, 30), bitsOf(b, 0xbf58476d1ce4e5b9));
  mixed =
      arith::MulIOp::create(b, fold(mixed, 27), bitsOf(b, 0x94d049bb133111eb));
  return fold(mixed, 31);
}

static Tensor lowerRandom(RandomOp, LoweringContext &context) {
  auto draw = [&](ScalarBuilder &b, ValueRange key) {
    Value place =
        scalar::fromIndex(b, linalg::IndexOp::create(b, 0), DType::I64);
    Value steps =
        arith::MulIOp::create(b, arith::AddIOp::create(b, place, bitsOf(b, 1)),
                              bitsOf(b, 0x9e3779b97f4a7c15));
    Value bits =
        scramble(b, arith::AddIOp::create(b, scramble(b, key[0]), steps));

    unsigned precision =
        cast<FloatType>(getModelType(b.getContext(), context.dtype))
            .getFPMantissaWidth();
    DType wide = getInfo(context.dtype).accumulator;
    Value top = shiftRight(b, bits, 64 - precision);
    Value whole = scalar::convert(b, top, DType::I64, wide);
    Value fraction = arith::DivFOp::create(
        b, whole,
        scalar::constant(b, whole.getType(), int64_t(1) << precision));
    return scalar::convert(b, fraction, wide, context.dtype);
  };
  TensorBuilder &tensors = context.tensors;
  return tensors.reshape(tensors.map(context.operands[0],
                                     {product(context.shape)}, context.dtype,
                                     draw),
                         context.shape);
}

//===----------------------------------------------------------------------===//
// Philox
//===----------------------------------------------------------------------===//

static constexpr int kPhiloxRounds = 10;
static constexpr int kPhiloxWords = 4;
static constexpr uint64_t kPhiloxMultipliers[] = {0xd2511f53, 0xcd9e8d57};
static constexpr uint64_t kPhiloxKeySteps[] = {0x9e3779b9, 0xbb67ae85};

static Value lowWord(ScalarBuilder &b, Value bits) {
  return arith::AndIOp::create(b, bits, bitsOf(b, 0xffffffff));
}

static Value highWord(ScalarBuilder &b, Value bits) {
  return shiftRight(b, bits, 32);
}

/// Each word is the low half of an `i64`, so that one multiplication gives both
/// halves of a product. What its high half holds does not matter.
static std::array<Value, 4> encrypt(ScalarBuilder &b, Value key, Value low,
                                    Value high) {
  std::array<Value, 2> keys = {key, highWord(b, key)};
  std::array<Value, 4> words = {low, highWord(b, low), high, highWord(b, high)};
  for (int round = 0; round < kPhiloxRounds; ++round) {
    std::array<Value, 4> next;
    for (size_t pair : {0, 1}) {
      size_t other = 1 - pair;
      Value product =
          arith::MulIOp::create(b, lowWord(b, words[2 * other]),
                                bitsOf(b, kPhiloxMultipliers[other]));
      Value mask = arith::XOrIOp::create(b, words[2 * pair + 1], keys[pair]);
      next[2 * pair] = arith::XOrIOp::create(b, highWord(b, product), mask);
      next[2 * pair + 1] = product;
      keys[pair] = arith::AddIOp::create(b, keys[pair],
                                         bitsOf(b, kPhiloxKeySteps[pair]));
    }
    words = next;
  }
  return words;
}

/// Returns the element of `values` that the index along `axis` picks.
static Value pickByIndex(ScalarBuilder &b, DenseIntElementsAttr values,
                         unsigned axis) {
  Value index = linalg::IndexOp::create(b, axis), picked;
  for (auto [place, bits] : llvm::enumerate(values.getValues<int64_t>())) {
    Value isHere = scalar::compare(b, Comparison::Equal, DType::I64, index,
                                   scalar::constant(b, index.getType(), place));
    Value value = bitsOf(b, bits);
    picked = picked ? arith::SelectOp::create(b, isHere, value, picked) : value;
  }
  return picked;
}

static Tensor lowerPhilox(PhiloxOp op, LoweringContext &context) {
  // A few constant positions go into the body, so that code generation can see
  // that their words come from one block.
  DenseIntElementsAttr positions;
  bool areFew = matchPattern(op.getPosition(), m_Constant(&positions)) &&
                positions.getType().getRank() == 1 && positions.size() > 1 &&
                !positions.isSplat() && positions.size() <= kPhiloxWords;
  return context.mapOperands([&](ScalarBuilder &b, ValueRange x) {
    Value key = x[0];
    Value position =
        areFew ? pickByIndex(b, positions, context.shape.size() - 1) : x[3];
    Value low = arith::AddIOp::create(b, x[1], shiftRight(b, position, 2));
    Value carry = arith::ExtUIOp::create(
        b, b.getI64Type(),
        arith::CmpIOp::create(b, arith::CmpIPredicate::ult, low, x[1]));
    std::array<Value, 4> words =
        encrypt(b, key, low, arith::AddIOp::create(b, x[2], carry));
    auto pick = [&](uint64_t bit, Value ifClear, Value ifSet) -> Value {
      Value isSet =
          scalar::isTrue(b, arith::AndIOp::create(b, position, bitsOf(b, bit)));
      return arith::SelectOp::create(b, isSet, ifSet, ifClear);
    };
    Value early = pick(1, words[0], words[1]);
    Value late = pick(1, words[2], words[3]);
    return lowWord(b, pick(2, early, late));
  });
}

void late::addRandomLowerings(Lowerings &lowerings) {
  lowerings.add<RandomOp>(lowerRandom);
  lowerings.add<PhiloxOp>(lowerPhilox);
}
