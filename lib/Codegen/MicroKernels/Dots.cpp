//===- Dots.cpp - Dot products within the lanes of a vector ---------------===//

#include "Dots.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace latebind;

static VectorType getType(Value vector) {
  return cast<VectorType>(vector.getType());
}

static int64_t getBits(Value vector) {
  return getType(vector).getNumElements() *
         getType(vector).getElementTypeBitWidth();
}

static Value call(KernelBuilder &b, const Twine &intrinsic, Type type,
                  ValueRange operands) {
  return LLVM::CallIntrinsicOp::create(
             b, type, b.getStringAttr("llvm." + intrinsic), operands)
      .getResults();
}

Value dots::addInOrder(KernelBuilder &b, Value sum, Value term) {
  // The fence takes only floats, and costs no instruction.
  auto floats = VectorType::get(getBits(sum) / 32, b.getF32Type());
  Value bits = vector::BitCastOp::create(b, floats, b.add(sum, term));
  return vector::BitCastOp::create(b, getType(sum),
                                   call(b, "arithmetic.fence", floats, bits));
}

template <typename Extend>
static Value addPortably(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  Type wide = getType(lhs).clone(b.getI32Type());
  lhs = Extend::create(b, wide, lhs);
  Value products =
      arith::MulIOp::create(b, lhs, arith::ExtSIOp::create(b, wide, rhs));
  int64_t lanes = getType(sum).getNumElements();
  int64_t depth = getType(lhs).getNumElements() / lanes;
  Value total;
  for (int64_t step : llvm::seq(depth)) {
    Value terms = vector::ShuffleOp::create(
        b, products, products,
        llvm::map_to_vector(llvm::seq(lanes),
                            [&](int64_t lane) { return lane * depth + step; }));
    total = total ? b.add(total, terms) : terms;
  }
  return dots::addInOrder(b, sum, total);
}

Value dots::addSigned(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  return addPortably<arith::ExtSIOp>(b, lhs, rhs, sum);
}

Value dots::addMixed(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  return addPortably<arith::ExtUIOp>(b, lhs, rhs, sum);
}

/// Calls one of three intrinsics, for vectors of 128, 256 and 512 bits. Its
/// elements are half as many as those of the operands.
static Value callByWidth(KernelBuilder &b, std::array<StringRef, 3> names,
                         Value lhs, Value rhs) {
  int64_t bits = getBits(lhs), wide = 2 * getType(lhs).getElementTypeBitWidth();
  return call(b, "x86." + names[llvm::Log2_64(bits / 128)],
              VectorType::get(bits / wide, b.getIntegerType(wide)), {lhs, rhs});
}

static Value multiplyWords(KernelBuilder &b, Value lhs, Value rhs) {
  return callByWidth(
      b, {"sse2.pmadd.wd", "avx2.pmadd.wd", "avx512.pmaddw.d.512"}, lhs, rhs);
}

Value dots::addWordsOnX86(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  if (rhs.getType() != lhs.getType())
    rhs = arith::ExtSIOp::create(b, lhs.getType(), rhs);
  return addInOrder(b, sum, multiplyWords(b, lhs, rhs));
}

Value dots::addWordsOnWasm(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  if (rhs.getType() != lhs.getType())
    rhs = arith::ExtSIOp::create(b, lhs.getType(), rhs);
  return b.add(sum, call(b, "wasm.dot", sum.getType(), {lhs, rhs}));
}

/// Returns the even bytes and the odd bytes, each widened where it lies.
template <typename ShiftRight>
static std::pair<Value, Value> splitBytes(KernelBuilder &b, Value bytes) {
  int64_t count = getBits(bytes) / 16;
  Value words = vector::BitCastOp::create(
      b, VectorType::get(count, b.getI16Type()), bytes);
  Value eight =
      b.splat(arith::ConstantIntOp::create(b, b.getI16Type(), 8), count);
  Value even =
      ShiftRight::create(b, arith::ShLIOp::create(b, words, eight), eight);
  return {even, ShiftRight::create(b, words, eight)};
}

Value dots::addBytesOnWasm(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  auto [lhsEven, lhsOdd] = splitBytes<arith::ShRUIOp>(b, lhs);
  auto [rhsEven, rhsOdd] = splitBytes<arith::ShRSIOp>(b, rhs);
  return addWordsOnWasm(b, lhsOdd, rhsOdd,
                        addWordsOnWasm(b, lhsEven, rhsEven, sum));
}

Value dots::multiplyPairsOnX86(KernelBuilder &b, Value lhs, Value rhs) {
  return callByWidth(
      b, {"ssse3.pmadd.ub.sw.128", "avx2.pmadd.ub.sw", "avx512.pmaddubs.w.512"},
      lhs, rhs);
}

Value dots::widenPairsOnX86(KernelBuilder &b, Value pairs) {
  return multiplyWords(
      b, pairs, arith::ConstantOp::create(b, b.getOneAttr(pairs.getType())));
}

Value dots::addBytePairsOnX86(KernelBuilder &b, Value lhs, Value rhs,
                              Value sum) {
  return addInOrder(b, sum,
                    widenPairsOnX86(b, multiplyPairsOnX86(b, lhs, rhs)));
}

Value dots::addBytesByVnni(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  // AVX-VNNI has the same names in LLVM.
  return call(b, "x86.avx512.vpdpbusd." + Twine(getBits(sum)), sum.getType(),
              {sum, lhs, rhs});
}

Value dots::addBrainFloats(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  Type halves = getType(lhs).clone(b.getBF16Type());
  lhs = arith::BitcastOp::create(b, halves, lhs);
  rhs = arith::BitcastOp::create(b, halves, rhs);
  return call(b, "x86.avx512bf16.dpbf16ps." + Twine(getBits(sum)),
              sum.getType(), {sum, lhs, rhs});
}

Value dots::addBytesOnArm(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  return call(b, "aarch64.neon.sdot", sum.getType(), {sum, rhs, lhs});
}
