//===- ResizeOps.cpp - Resampling of images -------------------------------===//

#include "latebind/Dialect/Late/IR/LateOps.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

bool ResizeOp::isFilter() {
  switch (getMethod()) {
  case ResizeMethod::Nearest:
  case ResizeMethod::Area:
    return false;
  case ResizeMethod::Linear:
  case ResizeMethod::Cubic:
    return getAntialias();
  default:
    return true;
  }
}

LogicalResult ResizeOp::verify() {
  StringRef method = stringifyResizeMethod(getMethod());
  if (getMethod() != ResizeMethod::Nearest &&
      !isa<FloatType>(getType().getElementType()))
    return emitOpError() << "needs floats for the method '" << method << "'";
  if (getAntialias() && !isFilter())
    return emitOpError() << "cannot antialias the method '" << method << "'";
  if (isFilter() && getCoordinates() != Coordinates::HalfPixel)
    return emitOpError("needs 'half_pixel' coordinates for a filter");
  if (getAxes().empty())
    return emitOpError("needs one axis or more");
  if (!getMapping().empty() && (getMapping().size() != getAxes().size() + 1 ||
                                getMethod() == ResizeMethod::Area))
    return emitOpError("needs places for each axis and then their factors, and "
                       "a method other than 'area'");
  return success();
}

InferredFacts ResizeOp::inferFacts(ShapeSolver &solver,
                                   ArrayRef<TensorFacts> operands) {
  InferredFacts result =
      inferResize(solver, operands[0], operands[1], getAxes(),
                  /*mayBeEmpty=*/!getMapping().empty());
  if (failed(result) || !result->hasRank() || getMapping().empty())
    return result;
  auto lengths = llvm::map_to_vector<3>(getAxes(), [&](int64_t axis) {
    return (*result->dims)[*normalizeAxis(solver, axis, result->getRank())];
  });
  lengths.emplace_back(getAxes().size());
  for (auto [vector, length] : llvm::zip_equal(operands.drop_front(2), lengths))
    if (failed(inferSetShape(solver, vector, {length})))
      return failure();
  return result;
}

InferredFacts ResampleOp::inferFacts(ShapeSolver &solver,
                                     ArrayRef<TensorFacts> operands) {
  InferredFacts table =
      inferSetShape(solver, operands[1], {Dim::unknown(), Dim::unknown()});
  if (succeeded(table))
    table = inferSetShape(solver, operands[2], *table->dims);
  if (failed(table) || failed(inferAlongAxis(solver, operands[0], getAxis())))
    return failure();
  if (!operands[0].hasRank())
    return TensorFacts::unranked();
  Dims shape = *operands[0].dims;
  shape[*normalizeAxis(solver, getAxis(), shape.size())] = table->dims->back();
  return TensorFacts::ranked(shape);
}
