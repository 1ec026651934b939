//===- Routines.cpp - Lowers sorts, scans and transforms ------------------===//

#include "Routines.h"

#include "Scalars.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// Merges the dims before `axis`, and those after it.
static Dims mergeAround(ArrayRef<Dim> shape, int64_t axis) {
  axis = wrapAxis(axis, shape.size());
  return {product(shape.take_front(axis)), shape[axis],
          product(shape.drop_front(axis + 1))};
}

static Tensor lowerResample(ResampleOp op, LoweringContext &context) {
  ArrayRef<Tensor> x = context.operands;
  Tensor input =
      context.tensors.reshape(x[0], mergeAround(x[0].dims, op.getAxis()));
  return callRoutine<native::ResampleOp>(
      context, {input.value, x[1].value, x[2].value},
      mergeAround(context.shape, op.getAxis()));
}

static Tensor lowerScan(ScanOp op, LoweringContext &context) {
  Dims shape = mergeAround(context.shape, op.getAxis());
  return callRoutine<native::ScanOp>(
      context, context.tensors.reshape(context.operands[0], shape).value, shape,
      scalar::getKind(getCombiner(op.getKind()), context.dtype),
      op.getExclusive(), op.getReverse());
}

/// Lowers an op that gives positions along the last axis.
template <typename Routine>
static Tensor lowerSearch(Operation *, LoweringContext &context) {
  Tensor input = context.operands[0];
  // The routines order signed integers of 32 bits or more.
  bool isNarrow = getByteWidth(input.dtype) < getByteWidth(DType::I32);
  if (input.dtype != DType::Bool && isNarrow)
    input = context.tensors.map(
        input, input.dims, DType::I32, [&](scalar::Builder &b, ValueRange x) {
          return scalar::convert(b, x[0], input.dtype, DType::I32);
        });
  else if (!isNarrow && getInfo(input.dtype).typeClass == DTypeClass::Unsigned)
    input = context.tensors.map(
        input, input.dims, input.dtype, [&](scalar::Builder &b, ValueRange x) {
          Type type = x[0].getType();
          int64_t sign = llvm::minIntN(type.getIntOrFloatBitWidth());
          return arith::XOrIOp::create(b, x[0],
                                       scalar::constant(b, type, sign));
        });
  Dim rows = product(ArrayRef(context.shape).drop_back());
  return callRoutine<Routine>(
      context, context.tensors.reshape(input, {rows, input.dims.back()}).value,
      {rows, context.shape.back()});
}

static Tensor lowerFft(FftOp op, LoweringContext &context) {
  // The rule requires this width, but the operands' types may not state it.
  int64_t width = op.getToReal() ? op.getLength() / 2 + 1 : op.getLength();
  auto inputs = llvm::map_to_vector(context.operands, [&](const Tensor &part) {
    return context.tensors.reshape(part, {part.dims[0], width}).value;
  });
  return callRoutine<native::FftOp>(context, inputs, context.shape);
}

/// Lowers an op on the matrices in the last two dims.
template <typename Routine, typename... Options>
static Tensor callSolver(LoweringContext &context, Options... options) {
  auto mergeBatch = [](ArrayRef<Dim> shape) { return mergeAround(shape, -2); };
  auto inputs = llvm::map_to_vector(context.operands, [&](const Tensor &x) {
    return context.tensors.reshape(x, mergeBatch(x.dims)).value;
  });
  return callRoutine<Routine>(context, inputs, mergeBatch(context.shape),
                              options...);
}

static Tensor lowerSuppress(SuppressOp, LoweringContext &context) {
  ArrayRef<Tensor> x = context.operands;
  Dim rows = context.shape[0] * context.shape[1];
  Tensor scores = context.tensors.reshape(x[0], {rows, x[0].dims.back()});
  return callRoutine<native::SuppressOp>(
      context, {scores.value, x[1].value, x[2].value, x[3].value},
      {rows, context.shape.back()});
}

void late::addRoutineLowerings(Lowerings &lowerings) {
  lowerings.add<CholeskyOp>([](CholeskyOp, LoweringContext &context) {
    return callSolver<native::CholeskyOp>(context);
  });
  lowerings.add<EliminateOp>([](EliminateOp, LoweringContext &context) {
    return callSolver<native::EliminateOp>(context);
  });
  lowerings.add<SubstituteOp>([](SubstituteOp op, LoweringContext &context) {
    return callSolver<native::SubstituteOp>(context, op.getLower());
  });
  lowerings.add<FftOp>(lowerFft);
  lowerings.add<FirstEqualOp>(lowerSearch<native::FirstEqualOp>);
  lowerings.add<ResampleOp>(lowerResample);
  lowerings.add<ScanOp>(lowerScan);
  lowerings.add<SuppressOp>(lowerSuppress);
  lowerings.add<TopKOp>(lowerSearch<native::TopKOp>);
  lowerings.add<TruePositionsOp>(lowerSearch<native::TruePositionsOp>);
}
