//===- WindowOps.cpp - Convolution and pooling ----------------------------===//

#include "latebind/Dialect/Late/IR/LateOps.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

/// Far above real use, and far below where sizes would overflow.
static constexpr int64_t kMaxWindowNumber = 1 << 30;

static LogicalResult verifyNumbers(Operation *op, StringRef name,
                                   std::optional<ArrayRef<int64_t>> numbers,
                                   int64_t least) {
  for (int64_t number : numbers.value_or(ArrayRef<int64_t>()))
    if (number < least || number > kMaxWindowNumber)
      return op->emitOpError()
             << "has " << number << " in its " << name
             << ", which must be from " << least << " to 2^30";
  return success();
}

template <typename OpTy>
static LogicalResult verifyWindow(OpTy op) {
  if (op.getSame() && op.getPadding())
    return op.emitOpError("cannot have both 'same' and 'padding'");
  return success(succeeded(verifyNumbers(op, "strides", op.getStrides(), 1)) &&
                 succeeded(verifyNumbers(op, "padding", op.getPadding(), 0)));
}

LogicalResult ConvOp::verify() {
  if (failed(verifyNumbers(*this, "dilations", getDilations(), 1)))
    return failure();
  return verifyWindow(*this);
}

InferredFacts ConvOp::inferFacts(ShapeSolver &solver,
                                 ArrayRef<TensorFacts> operands) {
  return inferConv(solver, operands[0], operands[1],
                   {getStrides(), getDilations(), getPadding(), getSame()},
                   getGroups());
}

LogicalResult WideningConvOp::verify() {
  if (failed(verifyNumbers(*this, "dilations", getDilations(), 1)))
    return failure();
  return verifyWindow(*this);
}

InferredFacts WideningConvOp::inferFacts(ShapeSolver &solver,
                                         ArrayRef<TensorFacts> operands) {
  if (failed(inferSetShape(solver, operands[2], {})))
    return failure();
  return inferConv(solver, operands[0], operands[1],
                   {getStrides(), getDilations(), getPadding(), getSame()},
                   getGroups());
}

LogicalResult ConvFilterGradientOp::verify() {
  return success(
      succeeded(verifyNumbers(*this, "window", getWindow(), 1)) &&
      succeeded(verifyNumbers(*this, "dilations", getDilations(), 1)) &&
      succeeded(verifyWindow(*this)));
}

InferredFacts ConvFilterGradientOp::inferFacts(ShapeSolver &solver,
                                               ArrayRef<TensorFacts> operands) {
  return inferConvFilter(
      solver, operands[0], operands[1], getWindow(),
      {getStrides(), getDilations(), getPadding(), getSame()}, getGroups());
}

LogicalResult ConvTransposeOp::verify() {
  ArrayRef<int64_t> strides = getStrides().value_or(ArrayRef<int64_t>());
  ArrayRef<int64_t> dilations = getDilations().value_or(ArrayRef<int64_t>());
  for (auto [stride, dilation] : llvm::zip(strides, dilations))
    if (stride > 1 && dilation > 1)
      return emitOpError("cannot have a stride and a dilation along one dim");
  if (failed(verifyNumbers(*this, "dilations", dilations, 1)))
    return failure();
  return verifyWindow(*this);
}

InferredFacts ConvTransposeOp::inferFacts(ShapeSolver &solver,
                                          ArrayRef<TensorFacts> operands) {
  return inferConvTranspose(
      solver, operands[0], operands[1], operands[2],
      {getStrides(), getDilations(), getPadding(), getSame()});
}

template <typename OpTy>
static LogicalResult verifyPool(OpTy op, ArrayRef<int64_t> window) {
  bool isFloatMean = op.getKind() == Reduction::Mean &&
                     isa<FloatType>(op.getType().getElementType());
  if (op.getKind() != Reduction::Max && !isFloatMean)
    return op.emitOpError("takes the 'max' of numbers or the 'mean' of floats");
  if (window.empty())
    return op.emitOpError("needs a window of one dim or more");
  return verifyNumbers(op, "window", window, 1);
}

LogicalResult PoolOp::verify() {
  if (failed(verifyPool(*this, getWindow())))
    return failure();
  return verifyWindow(*this);
}

InferredFacts PoolOp::inferFacts(ShapeSolver &solver,
                                 ArrayRef<TensorFacts> operands) {
  return inferPool(solver, operands[0], getWindow(),
                   {getStrides(), std::nullopt, getPadding(), getSame()});
}

LogicalResult DilatedPoolOp::verify() {
  return success(
      succeeded(verifyPool(*this, getWindow())) &&
      succeeded(verifyNumbers(*this, "strides", getStrides(), 1)) &&
      succeeded(verifyNumbers(*this, "dilations", getDilations(), 1)));
}

InferredFacts DilatedPoolOp::inferFacts(ShapeSolver &solver,
                                        ArrayRef<TensorFacts> operands) {
  InferredFacts result =
      inferPool(solver, operands[0], getWindow(),
                {getStrides(), getDilations(), std::nullopt, false});
  if (failed(result) || !operands[0].hasRank())
    return result;
  // The decomposition counts places in 32 bits.
  ArrayRef<Dim> dims = *operands[0].dims;
  if (failed(requireSizesFit(solver, dims.drop_front().drop_back(), 32)))
    return failure();
  return result;
}

LogicalResult ChannelPoolOp::verify() {
  return verifyPool(*this, getWindowAttr().getInt());
}

InferredFacts ChannelPoolOp::inferFacts(ShapeSolver &solver,
                                        ArrayRef<TensorFacts> operands) {
  return inferChannelPool(solver, operands[0], getWindow());
}
