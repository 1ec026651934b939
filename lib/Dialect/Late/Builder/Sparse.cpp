//===- Sparse.cpp - Sparse tensors as indices and values ------------------===//

#include "latebind/Dialect/Late/Builder/Sparse.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Masking.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Sorting.h"

#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

static SizeList getDenseSizes(const SparseTensor &x) {
  std::optional<int64_t> rank = x.denseShape.getStaticSize(0);
  if (!rank)
    rank = x.indices.getStaticSize(1);
  if (rank)
    return Size::itemsOf(x.denseShape, *rank);
  x.values.getBuilder().fail(
      BuildError::Kind::Shape,
      "the rank of this sparse tensor must be known; give it a shape",
      {x.indices, x.denseShape});
  return {};
}

/// Returns where each value is in the dense tensor, in row-major order.
static Tensor getDensePositions(const SparseTensor &x) {
  auto sizes = llvm::map_to_vector<2>(getDenseSizes(x), [&](const Size &size) {
    return size.toScalar(x.values.getBuilder(), 64);
  });
  Tensor positions = flattenIndices(x.indices, sizes);
  requireAll(positions >= 0, "an index is outside the dense shape");
  return positions;
}

SparseTensor graph::denseToSparse(Tensor x) {
  Tensor indices =
      trueIndices(convert(x, x.getBuilder().getOpBuilder().getI1Type()));
  return {indices, gatherNd(x, indices, x.getRank()), shapeOf(x)};
}

Tensor graph::sparseToDense(const SparseTensor &x, Operand background,
                            bool requiresOrder) {
  if (requiresOrder) {
    Tensor positions = getDensePositions(x);
    requireAll(
        slice(positions, Slice::range({}, -1)) <
            slice(positions, Slice::range(1, {})),
        "the indices must be in order, with no repeats; use sparse.reorder");
  }
  SizeList sizes = getDenseSizes(x);
  return scatterNd(graph::fill(background.buildLike(x.values), sizes),
                   x.indices, x.values, sizes.size());
}

SparseTensor graph::sparseReorder(const SparseTensor &x) {
  Tensor order = argsort(getDensePositions(x));
  return {gather(x.indices, order), gather(x.values, order), x.denseShape};
}

SparseTensor graph::sparseTranspose(const SparseTensor &x,
                                    const Axes &permutation) {
  GraphBuilder &builder = x.values.getBuilder();
  auto axes = llvm::to_vector(llvm::seq<int64_t>(getDenseSizes(x).size()));
  auto order = permutation.value_or(llvm::to_vector(llvm::reverse(axes)));
  if (!std::is_permutation(order.begin(), order.end(), axes.begin(),
                           axes.end()))
    builder.fail(BuildError::Kind::Argument,
                 llvm::interleaved_array(order).str() +
                     " is not a permutation of " +
                     llvm::interleaved_array(axes).str());
  Tensor columns = Sizes(order).build(builder);
  return sparseReorder({gather(x.indices, columns, -1), x.values,
                        gather(x.denseShape, columns, -1)});
}

SparseTensor graph::sparseReshape(const SparseTensor &x, const Sizes &shape) {
  GraphBuilder &builder = x.values.getBuilder();
  // Only the shape of this tensor is used, so its elements are never made.
  Tensor flag = Operand(0).build(builder, builder.getOpBuilder().getI1Type());
  Tensor dense = reshape(broadcastTo(flag, getDenseSizes(x)), shape);
  return {unravel(getDensePositions(x), sizesOf(dense)), x.values,
          shapeOf(dense)};
}

SparseTensor graph::sparseRetain(const SparseTensor &x, Tensor mask) {
  return {booleanMask(x.indices, mask), booleanMask(x.values, mask),
          x.denseShape};
}

Tensors graph::fillEmptyRows(const SparseTensor &x, Tensor filler) {
  SizeList sizes = getDenseSizes(x);
  if (sizes.empty())
    return Tensors(3, filler.getBuilder().fail(BuildError::Kind::Shape,
                                               "a scalar has no rows",
                                               x.denseShape));
  Tensor rows = sliceAxis(x.indices, 1, Slice::at(0));
  Tensor yes = Operand(true).build(
      rows.getBuilder(), rows.getBuilder().getOpBuilder().getI1Type());
  Tensor isEmpty = scatterRows(fill(yes, {sizes[0]}), rows, logicalNot(yes));
  Tensor added = trueIndices(isEmpty);
  Tensor descents = toI32(slice(rows, Slice::range(1, {})) <
                          slice(rows, Slice::range({}, -1)));
  Tensor isReady = equal(sizeOf(added, 0), 0) &
                   equal(reduce(Reduction::Sum, descents, std::nullopt), 0);
  Tensors results = ifElse(
      isReady, [&] { return Tensors{x.indices, x.values}; },
      [&] {
        Tensor indices =
            concat({x.indices, padEnd(added, 1, sizes.size() - 1)}, 0);
        Tensor values =
            concat({x.values, fill(filler, {Size::of(added, 0)})}, 0);
        Tensor order = argsort(sliceAxis(indices, 1, Slice::at(0)));
        return Tensors{gather(indices, order), gather(values, order)};
      });
  results.push_back(isEmpty);
  return results;
}

Tensor graph::combineSparseRows(SegmentKind kind, Tensor indices, Tensor terms,
                                std::optional<Tensor> weights) {
  Tensor ids = sliceAxis(indices, 1, Slice::at(0)), count = countIds(ids);
  auto sum = [&](Tensor x) {
    return unsortedSegments(SegmentKind::Sum, x, ids, count);
  };
  Tensor factors = weights
                       ? convert(*weights, terms.getElementType())
                       : graph::fill(Operand(1).buildLike(terms), shapeOf(ids));
  factors = appendUnitDims(factors, terms.getRank() - 1);
  Tensor sums = sum(terms * factors);
  switch (kind) {
  case SegmentKind::Sum:
    return sums;
  case SegmentKind::Mean:
    return divNoNan(sums, sum(factors));
  case SegmentKind::SqrtN:
    return divNoNan(sums, sqrt(sum(factors * factors)));
  default:
    return terms.getBuilder().fail(BuildError::Kind::Argument,
                                   "weighted rows can only be added up");
  }
}
