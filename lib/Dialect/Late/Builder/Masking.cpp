//===- Masking.cpp - As many rows as the data selects ---------------------===//

#include "latebind/Dialect/Late/Builder/Masking.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::truePositions(Tensor mask) {
  Tensor flags = reshape(mask, {-1});
  Tensor count = reduce(Reduction::Sum, toI32(flags), std::nullopt);
  return mask.getBuilder().create<TruePositionsOp>(count.getElementType(),
                                                   flags, count);
}

Tensor graph::trueIndices(Tensor mask) {
  return toI64(unravel(truePositions(mask), sizesOf(mask)));
}

Tensor graph::booleanMask(Tensor x, Tensor mask, int64_t axis) {
  GraphBuilder &builder = x.getBuilder();
  SizeList shape = Size::allOf(x), covered = Size::allOf(mask);
  std::optional<int64_t> first = resolveAxis(x, axis);
  if (!first || covered.empty())
    return builder.fail(BuildError::Kind::Shape, "a mask cannot be a scalar",
                        mask);
  ArrayRef<Size> sizes = shape;
  ArrayRef<Size> merged = sizes.drop_front(*first).take_front(covered.size());
  requireSizes(mask, covered, merged,
               "the mask does not have the shape of the tensor");
  Tensor rows = reshape(x, join({sizes.take_front(*first), productOf(merged),
                                 sizes.drop_front(*first + merged.size())}));
  return gather(rows, truePositions(mask), *first);
}

Tensors graph::partition(Tensor x, Tensor ids, int64_t count) {
  requireAll((ids >= 0) & (ids < count),
             "a partition is not in [0, " + Twine(count) + ")");
  // The new dim gives a scalar id a row to keep or drop.
  x = expandDims(x, 0);
  ids = expandDims(ids, 0);
  Tensors parts;
  for (int64_t id = 0; id < count; ++id)
    parts.push_back(booleanMask(x, equal(ids, id)));
  return parts;
}

static Tensor findFirstEquals(Tensor x) {
  GraphBuilder &builder = x.getBuilder();
  return builder.create<FirstEqualOp>(builder.getOpBuilder().getI32Type(),
                                      x.getElementType().isInteger(1) ? toI32(x)
                                                                      : x);
}

Tensor graph::findMissing(Tensor x, Tensor others) {
  Size count = Size::of(others, 0);
  Tensor firsts =
      findFirstEquals(concat({withRank(others, 1), withRank(x, 1)}, 0));
  return truePositions(slice(firsts, Slice::range(count, {})) >=
                       count.toScalar(x.getBuilder(), 32));
}

std::pair<Tensor, Tensor> graph::unique(Tensor x, Type integerType) {
  x = withRank(x, 1);
  Tensor firsts = findFirstEquals(x);
  Tensor isFirst = equal(firsts, positionsAlong(x, 0));
  Tensor ranks = scan(Reduction::Sum, convert(isFirst, integerType), 0) - 1;
  return {gather(x, truePositions(isFirst)), gather(ranks, firsts)};
}
