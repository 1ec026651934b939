//===- Quantization.cpp - Lowers the ops on levels ------------------------===//

#include "Lowering.h"
#include "Scalars.h"

#include "latebind/Dialect/Kernel/KernelOps.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using ScalarBuilder = scalar::Builder;

/// Returns the integer nearest to `x`, which is small. Adding a large number
/// leaves it in the low bits, and takes less time than rounding and converting.
static Value roundToInteger(ScalarBuilder &b, Value x) {
  auto type = cast<FloatType>(x.getType());
  Type bits = b.getIntegerType(type.getWidth());
  Value shifter =
      scalar::constant(b, type, int64_t(3) << (type.getFPMantissaWidth() - 2));
  Value shifted = arith::AddFOp::create(b, x, shifter);
  Value whole = arith::BitcastOp::create(b, bits, shifted);
  return arith::SubIOp::create(b, whole,
                               b.createOrFold<arith::BitcastOp>(bits, shifter));
}

static Tensor lowerQuantize(QuantizeOp op, LoweringContext &context) {
  DType real = context.operands[0].dtype;
  return context.mapOperands([&](ScalarBuilder &b, ValueRange x) {
    Value zero = scalar::convert(b, x[2], context.dtype, real);
    auto getSteps = [&](int64_t level) -> Value {
      return arith::SubFOp::create(
          b, scalar::constant(b, zero.getType(), level), zero);
    };
    Value low = getSteps(op.getBounds().first);
    Value high = getSteps(op.getBounds().second);
    Value steps = roundToInteger(
        b, scalar::clamp(b, arith::DivFOp::create(b, x[0], x[1]), low, high));
    Value level = arith::AddIOp::create(
        b, steps,
        scalar::convert(b, x[2], context.dtype,
                        real == DType::F32 ? DType::I32 : DType::I64));
    // The flag lets LLVM use the instructions that pack.
    using Flags = arith::IntegerOverflowFlags;
    return arith::TruncIOp::create(b, x[2].getType(), level,
                                   isSigned(context.dtype) ? Flags::nsw
                                                           : Flags::nuw);
  });
}

static Tensor lowerDequantize(DequantizeOp, LoweringContext &context) {
  return context.mapOperands([&](ScalarBuilder &b, ValueRange x) {
    auto widen = [&](Value level) {
      return scalar::convert(b, level, context.operands[0].dtype, DType::I32);
    };
    Value level = widen(x[0]);
    Value steps = arith::SubIOp::create(b, level, widen(x[2]));
    return arith::MulFOp::create(
        b, scalar::convert(b, steps, DType::I32, context.dtype), x[1]);
  });
}

static Tensor lowerGroupedMatmul(GroupedMatmulOp op, LoweringContext &context) {
  ScalarBuilder &b = context.tensors.getBuilder();
  Value input = context.operands[0].value;
  Tensor result = context.tensors.empty(context.shape, context.dtype);
  unsigned rank = result.getRank();
  AffineMap loops = b.getMultiDimIdentityMap(rank + 1);
  auto product = kernel::GroupedMatmulOp::create(
      b, result.value.getType(),
      kernel::ContiguousOp::create(b, input.getType(), input),
      context.operands[1].value, context.operands[2].value,
      /*extras=*/ValueRange(), result.value,
      b.getAffineMapArrayAttr(
          {loops.dropResult(rank - 1), loops.dropResult(rank)}),
      /*bits=*/8 / op.getLevelsPerByte(), op.getGroup(), op.getRoundsInput(),
      op.getScales().getType().getElementType());
  OpBuilder::InsertionGuard guard(b);
  Block *epilogue =
      b.createBlock(&product.getEpilogue(), {}, b.getF32Type(), op.getLoc());
  kernel::YieldOp::create(b, epilogue->getArgument(0));
  result.value = product.getResult();
  return result;
}

void late::addQuantizationLowerings(Lowerings &lowerings) {
  lowerings.add<QuantizeOp>(lowerQuantize);
  lowerings.add<DequantizeOp>(lowerDequantize);
  lowerings.add<GroupedMatmulOp>(lowerGroupedMatmul);
}
