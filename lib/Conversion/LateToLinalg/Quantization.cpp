//===- Quantization.cpp - Lowers the ops on levels ------------------------===//

#include "Lowering.h"
#include "Scalars.h"

#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using ScalarBuilder = scalar::Builder;

static Tensor lowerQuantize(QuantizeOp op, LoweringContext &context) {
  DType real = context.operands[0].dtype;
  return context.mapOperands([&](ScalarBuilder &b, ValueRange x) {
    auto [low, high] = op.getBounds();
    Type type = x[0].getType();
    Value steps =
        math::RoundEvenOp::create(b, arith::DivFOp::create(b, x[0], x[1]));
    Value level = arith::AddFOp::create(
        b, steps, scalar::convert(b, x[2], context.dtype, real));
    level = scalar::clamp(b, level, scalar::constant(b, type, low),
                          scalar::constant(b, type, high));
    return scalar::convert(b, arith::FPToSIOp::create(b, b.getI32Type(), level),
                           DType::I32, context.dtype);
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
