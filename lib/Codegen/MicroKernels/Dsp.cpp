//===- Dsp.cpp - Products on the Cortex-M's DSP instructions --------------===//

#include "Dsp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace latebind;
using Values = KernelBuilder::Values;

static Value call(KernelBuilder &b, StringRef name, ValueRange operands) {
  return LLVM::CallIntrinsicOp::create(
             b, b.getI32Type(), b.getStringAttr("llvm." + name), operands)
      .getResults();
}

static Value getWord(KernelBuilder &b, int32_t bits) {
  return arith::ConstantIntOp::create(b, b.getI32Type(), bits);
}

/// Returns the registers that hold `vector`.
static Values getWords(KernelBuilder &b, Value vector) {
  auto type = cast<VectorType>(vector.getType());
  int64_t count = type.getNumElements() * type.getElementTypeBitWidth() / 32;
  Value words = b.createOrFold<vector::BitCastOp>(
      VectorType::get(count, b.getI32Type()), vector);
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t lane) -> Value {
    return vector::ExtractOp::create(b, words, lane);
  });
}

/// Returns `word` with its odd bytes where the even ones were. The instructions
/// that widen bytes do this at no cost.
static Value rotate(KernelBuilder &b, Value word) {
  return call(b, "fshr", {word, word, getWord(b, 8)});
}

static Value addByteProducts(KernelBuilder &b, StringRef widenLhs, Value lhs,
                             Value rhs, Value sum) {
  Values left = getWords(b, lhs), right = getWords(b, rhs);
  Values totals = getWords(b, sum);
  auto addEven = [&](Value x, Value y, Value total) {
    return call(b, "arm.smlad",
                {call(b, widenLhs, x), call(b, "arm.sxtb16", y), total});
  };
  for (auto [x, y, total] : llvm::zip_equal(left, right, totals)) {
    total = addEven(x, y, total);
    Value oddLeft = rotate(b, x);
    total = addEven(oddLeft, rotate(b, y), total);
  }
  return vector::FromElementsOp::create(b, sum.getType(), totals);
}

Value dsp::addBytes(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  return addByteProducts(b, "arm.sxtb16", lhs, rhs, sum);
}

Value dsp::addMixedBytes(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  return addByteProducts(b, "arm.uxtb16", lhs, rhs, sum);
}

Value dsp::addHalves(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  if (rhs.getType() != lhs.getType())
    rhs = arith::ExtSIOp::create(b, lhs.getType(), rhs);
  Values left = getWords(b, lhs), right = getWords(b, rhs);
  Values totals = getWords(b, sum);
  for (auto [x, y, total] : llvm::zip_equal(left, right, totals))
    total = call(b, "arm.smlad", {x, y, total});
  return vector::FromElementsOp::create(b, sum.getType(), totals);
}

Value dsp::addEachByte(KernelBuilder &b, Value levels, int64_t zeroPoint,
                       Value weights, Value sums) {
  Value offsets = getWord(b, int32_t(uint16_t(-zeroPoint) * 0x10001U));
  Value x = getWords(b, levels)[0], y = getWords(b, weights)[0];
  Values totals = getWords(b, sums);
  for (int lane : {0, 1}) {
    Value left = call(b, "arm.sxtab16", {offsets, lane ? rotate(b, x) : x});
    Value right = call(b, "arm.sxtb16", lane ? rotate(b, y) : y);
    totals[lane] = call(b, "arm.smlabb", {left, right, totals[lane]});
    totals[lane + 2] = call(b, "arm.smlatt", {left, right, totals[lane + 2]});
  }
  return vector::FromElementsOp::create(b, sums.getType(), totals);
}

/// Returns the whole number that is in every lane of `value`, if it is small.
static std::optional<int32_t> matchWhole(Value value) {
  APFloat number(0.0f);
  if (!matchPattern(value, m_ConstantFloat(&number)) || !number.isInteger() ||
      std::abs(number.convertToDouble()) > 0x1p24)
    return std::nullopt;
  return int32_t(number.convertToDouble());
}

/// If `value` is `x` where that `passes` a whole bound, and otherwise the
/// bound, replaces it by `x` and returns the bound.
static std::optional<int32_t> takeBound(Value &value,
                                        arith::CmpFPredicate passes) {
  auto choice = value.getDefiningOp<arith::SelectOp>();
  auto test =
      choice ? choice.getCondition().getDefiningOp<arith::CmpFOp>() : nullptr;
  if (!test || test.getPredicate() != passes ||
      test.getLhs() != choice.getTrueValue() ||
      matchWhole(test.getRhs()) != matchWhole(choice.getFalseValue()))
    return std::nullopt;
  value = test.getLhs();
  return matchWhole(test.getRhs());
}

void dsp::roundAndSaturate(arith::BitcastOp bits) {
  constexpr int32_t kShifter = 3 << 22, kMaxSteps = 1 << 22;
  auto type = dyn_cast<VectorType>(bits.getType());
  auto shifted = bits.getIn().getDefiningOp<arith::AddFOp>();
  if (!type || !type.getElementType().isInteger(32) || !shifted ||
      matchWhole(shifted.getRhs()) != kShifter)
    return;
  Value x = shifted.getLhs();
  std::optional<int32_t> high = takeBound(x, arith::CmpFPredicate::OLT);
  Value raised = x;
  std::optional<int32_t> low = takeBound(x, arith::CmpFPredicate::OGT);
  if (!high || !low || *low <= -kMaxSteps || *high >= kMaxSteps || *low > *high)
    return;
  // A NaN is converted to 0, and must end as the lowest level.
  if (*low < 0)
    x = raised;

  KernelBuilder b(bits);
  Values lanes;
  for (int64_t lane : llvm::seq(type.getNumElements())) {
    Value real = vector::ExtractOp::create(b, x, lane);
    Value whole = arith::BitcastOp::create(
        b, b.getI32Type(),
        LLVM::CallIntrinsicOp::create(b, b.getF32Type(),
                                      b.getStringAttr("llvm.arm.vcvtr"), real)
            .getResults());
    whole = arith::MaxSIOp::create(b, whole, getWord(b, *low));
    whole = arith::MinSIOp::create(b, whole, getWord(b, *high));
    lanes.push_back(
        b.add(whole, getWord(b, llvm::bit_cast<int32_t>(float(kShifter)))));
  }
  bits.getResult().replaceAllUsesWith(
      vector::FromElementsOp::create(b, type, lanes));
}
