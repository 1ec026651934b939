//===- Creation.cpp - Tensors made from a few numbers ---------------------===//

#include "latebind/Dialect/Late/Builder/Creation.h"

#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::zeros(GraphBuilder &builder, Type elementType,
                    const Sizes &shape) {
  return fill(Operand(0).build(builder, elementType), shape);
}

Tensor graph::positionsAlong(Tensor x, int64_t axis) {
  return range(0, Size::of(x, axis).toScalar(x.getBuilder(), 32));
}

/// Returns the numbers below `count`, shaped to run along `axis` of `x`.
static Tensor countAlong(Tensor x, int64_t axis, Tensor count) {
  int64_t trailing = axis < 0 ? -1 - axis : x.getRank() - 1 - axis;
  return x ? appendUnitDims(range(0, count), trailing) : x;
}

Tensor graph::linspace(Tensor first, Tensor last, Tensor count, int64_t axis) {
  Tensor distance = last - first, span = expandDims(distance, axis);
  auto spread = [&](Tensor end) {
    return expandDims(broadcastTo(end, shapeOf(distance)), axis);
  };
  Type type = span.getElementType();
  Tensor steps = countAlong(span, axis, count);
  Tensor intervals = maximum(count - 1, 1);
  Tensor points =
      spread(first) + span / convert(intervals, type) * convert(steps, type);
  return select(equal(steps, intervals), spread(last), points);
}

Tensor graph::oneHot(Tensor indices, Tensor depth, Tensor on, Tensor off,
                     int64_t axis) {
  Tensor spread = expandDims(indices, axis);
  Tensor classes =
      countAlong(spread, axis, convert(depth, indices.getElementType()));
  return select(equal(spread, classes), on, off);
}

Tensor graph::progression(Tensor first, Tensor step, Tensor count) {
  return first + convert(range(0, count), first.getElementType()) * step;
}

Tensor graph::arange(Operand first, Tensor limit, Operand step) {
  if (!limit.getElementType().isFloat())
    return range(first, limit, step);
  Tensor start = first.buildLike(limit), stride = step.buildLike(limit);
  return progression(start, stride, toI32(ceil((limit - start) / stride)));
}

Tensor graph::eye(Tensor rows, Tensor columns, Type elementType,
                  std::optional<Tensor> batchShape) {
  Tensor across = convert(arange(0, columns), rows.getElementType());
  Tensor matrix =
      convert(equal(expandDims(arange(0, rows), 1), across), elementType);
  if (!batchShape)
    return matrix;
  Tensor sizes = shape(matrix, batchShape->getElementType());
  return broadcastTo(matrix, concat({*batchShape, sizes}, 0));
}

Tensor graph::sequenceMask(Tensor lengths, std::optional<Tensor> width) {
  if (!width)
    width = maximum(reduce(Reduction::Max, lengths, std::nullopt), 0);
  return arange(0, *width) <
         expandDims(convert(lengths, width->getElementType()), -1);
}

Tensors graph::meshgrid(ArrayRef<Tensor> vectors, bool swapsFirstTwo) {
  auto axes = llvm::to_vector(llvm::seq(vectors.size()));
  if (swapsFirstTwo && axes.size() > 1)
    std::swap(axes[0], axes[1]);
  Tensors lines;
  SizeList sizes(vectors.size(), 1);
  for (auto [vector, axis] : llvm::zip_equal(vectors, axes)) {
    SizeList lineShape(vectors.size(), 1);
    lineShape[axis] = -1;
    lines.push_back(reshape(vector, lineShape));
    sizes[axis] = Size::of(lines.back(), axis);
  }
  return llvm::map_to_vector<2>(
      lines, [&](Tensor line) { return broadcastTo(line, sizes); });
}

Tensor graph::countElements(Tensor x, Type integerType) {
  Tensor count = reduce(Reduction::Prod, shapeOf(x), std::nullopt);
  return dims(x.getBuilder(), Operand(count), integerType, /*isScalar=*/true);
}

Tensor graph::broadcastShapes(Tensor lhs, Tensor rhs) {
  GraphBuilder &builder = lhs.getBuilder();
  // Only the shape is used, so the compiler makes no elements.
  Tensor flag = Operand(0).build(builder, builder.getOpBuilder().getI1Type());
  return shape(broadcastTo(flag, lhs) | broadcastTo(flag, rhs),
               lhs.getElementType());
}
