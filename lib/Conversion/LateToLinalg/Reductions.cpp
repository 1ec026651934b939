//===- Reductions.cpp - Lowers reductions ---------------------------------===//

#include "Lowering.h"
#include "Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

using ScalarBuilder = scalar::Builder;

static Tensor convertTo(TensorBuilder &tensors, const Tensor &input,
                        DType dtype) {
  if (input.dtype == dtype)
    return input;
  return tensors.map(input, input.dims, dtype,
                     [&](ScalarBuilder &b, ValueRange x) {
                       return scalar::convert(b, x[0], input.dtype, dtype);
                     });
}

/// Sums integers in 64 bits, as TensorFlow does, so that the mean of values
/// that fit does too.
static Tensor buildMean(TensorBuilder &tensors, const Tensor &input,
                        ArrayRef<int64_t> axes) {
  DType sumType = getInfo(input.dtype).accumulator;
  Tensor sum =
      tensors.reduce(convertTo(tensors, input, sumType), axes, Combiner::Add);
  Dim count = 1;
  for (int64_t axis : axes)
    count = count * input.dims[axis];

  ScalarBuilder &outer = tensors.getBuilder();
  Value divisor = scalar::fromIndex(outer, tensors.getIndex(count), sumType);
  if (!isFloat(sumType))
    divisor = arith::MaxSIOp::create(
        outer, divisor, scalar::constant(outer, divisor.getType(), 1));
  return tensors.map(
      sum, sum.dims, input.dtype, [&](ScalarBuilder &b, ValueRange x) -> Value {
        if (isFloat(sumType))
          return arith::DivFOp::create(b, x[0], divisor);
        if (!isSigned(sumType))
          return arith::DivUIOp::create(b, x[0], divisor);
        return scalar::convert(b, arith::DivSIOp::create(b, x[0], divisor),
                               sumType, input.dtype);
      });
}

static Tensor lowerReduce(ReduceOp op, LoweringContext &context) {
  const Tensor &input = context.operands[0];
  SmallVector<int64_t> axes = llvm::to_vector(llvm::seq(input.getRank()));
  if (op.getAxes())
    axes = llvm::map_to_vector(*op.getAxes(), [&](int64_t axis) {
      return wrapAxis(axis, input.getRank());
    });
  Tensor result =
      op.getKind() == Reduction::Mean
          ? buildMean(context.tensors, input, axes)
          : context.tensors.reduce(input, axes, getCombiner(op.getKind()));
  return context.tensors.reshape(result, context.shape);
}

/// Finds the extreme and then the first place that holds it: two plain
/// reductions, which vectorize where one over pairs would not.
template <typename OpTy, Combiner Extreme>
static Tensor lowerArgReduce(OpTy op, LoweringContext &context) {
  TensorBuilder &tensors = context.tensors;
  const Tensor &input = context.operands[0];
  int64_t axis = wrapAxis(op.getAxis(), input.getRank());
  Tensor extreme = tensors.reduceKeepingDims(input, axis, Extreme);
  // Twice as many narrow places fit in a vector.
  std::optional<int64_t> size = input.dims[axis].getConstant();
  DType placeType = size && llvm::isInt<32>(*size) ? DType::I32 : context.dtype;
  Value nowhere = scalar::fromIndex(
      tensors.getBuilder(), tensors.getIndex(input.dims[axis]), placeType);

  Tensor places = tensors.map(
      {input, extreme}, input.dims, placeType,
      [&](ScalarBuilder &b, ValueRange x) {
        Value here =
            scalar::fromIndex(b, linalg::IndexOp::create(b, axis), placeType);
        Value matches =
            scalar::compare(b, Comparison::Equal, input.dtype, x[0], x[1]);
        return arith::SelectOp::create(b, matches, here, nowhere);
      });
  return tensors.map(
      tensors.reduce(places, axis, Combiner::Min), context.shape, context.dtype,
      [&](ScalarBuilder &b, ValueRange x) {
        Value isFound =
            scalar::compare(b, Comparison::Less, placeType, x[0], nowhere);
        Value place = arith::SelectOp::create(
            b, isFound, x[0], scalar::constant(b, x[0].getType(), 0));
        return scalar::convert(b, place, placeType, context.dtype);
      });
}

void late::addReductionLowerings(Lowerings &lowerings) {
  lowerings.add<ReduceOp>(lowerReduce);
  lowerings.add<ArgmaxOp>(lowerArgReduce<ArgmaxOp, Combiner::MaxNumber>);
  lowerings.add<ArgminOp>(lowerArgReduce<ArgminOp, Combiner::MinNumber>);
}
