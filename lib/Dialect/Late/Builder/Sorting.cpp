//===- Sorting.cpp - Orders elements, and searches ------------------------===//

#include "latebind/Dialect/Late/Builder/Sorting.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Statistics.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::orderRows(Tensor x, bool isDescending, const Size &count) {
  GraphBuilder &builder = x.getBuilder();
  // Unlike negating, flipping an integer's bits cannot overflow.
  if (!isDescending)
    x = x.getElementType().isFloat() ? -x : -1 - x;
  return topK(x, count.toScalar(builder, 32),
              builder.getOpBuilder().getI32Type());
}

static Tensor orderWholeRows(Tensor x, bool isDescending) {
  return orderRows(x, isDescending, Size::of(x, -1));
}

Tensor graph::sort(Tensor x, int64_t axis, bool isDescending) {
  Tensor rows = swapAxes(x, axis, -1);
  return swapAxes(gatherLast(rows, orderWholeRows(rows, isDescending)), axis,
                  -1);
}

Tensor graph::argsort(Tensor x, int64_t axis, bool isDescending) {
  return swapAxes(orderWholeRows(swapAxes(x, axis, -1), isDescending), axis,
                  -1);
}

Tensor graph::nthElement(Tensor x, Tensor n, bool isDescending) {
  Tensor firsts = orderRows(x, isDescending, Size(n) + 1);
  return gatherLast(x, sliceAxis(firsts, -1, Slice::at(-1)));
}

Tensor graph::inTopK(Tensor scores, Tensor targets, Tensor k) {
  scores = withRank(scores, 2);
  targets = toI64(withRank(targets, 1));
  Tensor isValid = (targets >= 0) & (targets < sizeOf(scores, 1));
  Tensor own = gatherLast(scores, select(isValid, targets, 0));
  Tensor ahead =
      reduce(Reduction::Sum, toI32(scores > expandDims(own, 1)), {{1}});
  return isValid & (toI64(ahead) < toI64(k)) & areFinite(scores, {{1}});
}

Tensor graph::searchSorted(Tensor table, Tensor values, bool isAfterEquals) {
  GraphBuilder &builder = table.getBuilder();
  // The answer is from `start` to `start + width`.
  auto isOpen = [](ArrayRef<Tensor> now) { return Tensors{now[0] > 0}; };
  auto halve = [&](ArrayRef<Tensor> now) {
    Tensor width = now[0], start = now[1], half = floorDiv(width + 1, 2);
    Tensor probe = gatherLast(table, start + half - 1);
    Tensor isPast = isAfterEquals ? logicalNot(values < probe) : probe < values;
    return Tensors{width - half, select(isPast, start + half, start)};
  };
  Tensor width = Size::of(table, -1).toScalar(builder, 32);
  Tensor start =
      zeros(builder, builder.getOpBuilder().getI32Type(), shapeOf(values));
  return whileLoop({width, start}, isOpen, halve)[1];
}
