//===- Indexing.cpp - Reads and writes at indices -------------------------===//

#include "latebind/Dialect/Late/Builder/Indexing.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

//===----------------------------------------------------------------------===//
// Indices and positions
//===----------------------------------------------------------------------===//

Tensor graph::flattenIndices(Tensor indices, ArrayRef<Tensor> sizes) {
  GraphBuilder &builder = indices.getBuilder();
  if (sizes.empty())
    return zeros(builder, indices.getElementType(),
                 slice(shapeOf(indices), Slice::range({}, -1)));
  Tensor position = Operand(0).buildLike(indices);
  Tensor isInside =
      Operand(true).build(builder, builder.getOpBuilder().getI1Type());
  for (auto [axis, given] : llvm::enumerate(sizes)) {
    Tensor index = sliceAxis(indices, -1, Slice::at(axis));
    Tensor size = convert(given, indices.getElementType());
    position = position * size + index;
    isInside = isInside & (index >= 0) & (index < size);
  }
  return select(isInside, position, -1);
}

Tensor graph::unravel(Tensor positions, ArrayRef<Tensor> sizes) {
  Type type = positions.getElementType();
  if (sizes.empty())
    return zeros(positions.getBuilder(), type, {Size::of(positions, 0), 0});
  Tensors columns;
  for (Tensor size : llvm::reverse(sizes.drop_front())) {
    Tensor divisor = maximum(convert(size, type), 1);
    columns.insert(columns.begin(), floorMod(positions, divisor));
    positions = floorDiv(positions, divisor);
  }
  columns.insert(columns.begin(), positions);
  return stack(columns, 1);
}

/// Returns `x` with the `depth` dims from `first` on merged into one, and the
/// positions in that dim of `indices`.
static std::pair<Tensor, Tensor>
mergeIndexedDims(Tensor x, Tensor indices, int64_t first, int64_t depth) {
  GraphBuilder &builder = x.getBuilder();
  SizeList shape = Size::allOf(x);
  int64_t rank = shape.size();
  if (first < 0 || depth < 0 || first > rank - depth)
    builder.fail(BuildError::Kind::Shape,
                 "cannot index " + Twine(depth) + " dims from axis " +
                     Twine(first) + " in a tensor of rank " + Twine(rank),
                 {x, indices});
  requireSizes(
      indices, Size::of(indices, -1), Size(depth),
      "the last dim of the indices must have one for each indexed dim");
  if (builder.hasError())
    return {builder.wrap(Value()), builder.wrap(Value())};
  ArrayRef<Size> sizes = shape, indexed = sizes.slice(first, depth);
  Tensor merged = reshape(x, join({sizes.take_front(first), productOf(indexed),
                                   sizes.drop_front(first + depth)}));
  unsigned width = indices.getElementType().isInteger(32) ? 32 : 64;
  auto limits = llvm::map_to_vector<2>(
      indexed, [&](const Size &size) { return size.toScalar(builder, width); });
  return {merged, flattenIndices(indices, limits)};
}

//===----------------------------------------------------------------------===//
// Gathers and scatters
//===----------------------------------------------------------------------===//

Tensor graph::gatherLast(Tensor x, Tensor positions) {
  int64_t last = resolveAxis(x, -1).value_or(0);
  return gather(x, positions, last, /*batchDims=*/last);
}

Tensor graph::gatherNd(Tensor table, Tensor indices, int64_t depth,
                       int64_t batchDims) {
  auto [rows, positions] = mergeIndexedDims(table, indices, batchDims, depth);
  return gather(rows, positions, batchDims, batchDims);
}

/// `scatterMerged` for indices of any rank.
static Tensor scatterMergedRows(Tensor base, int64_t depth, Tensor indices,
                                Tensor updates, Combiner kind) {
  bool isScalar = updates.hasRank() && updates.getRank() == 0;
  if (indices.getRank() == 1 && !isScalar)
    return scatterMerged(base, depth, indices, updates, kind);
  if (!resolveAxis(base, depth - 1))
    return base.getBuilder().wrap(Value());

  SizeList places = Size::allOf(indices), row = Size::allOf(base);
  row.erase(row.begin(), row.begin() + depth);
  StringRef message = "the updates do not have a row for each index";
  if (isScalar) {
    updates = broadcastTo(updates, join({places, row}));
  } else {
    if (updates.hasRank())
      checkSizes(updates, Size::allOf(updates), join({places, row}), message);
    // The reshape below sees only how many rows there are.
    if (places.size() > 1)
      for (auto [axis, size] : llvm::enumerate(places))
        requireSizes(updates, Size::of(updates, axis), size, message);
  }
  Size count = productOf(places);
  return scatterMerged(base, depth, reshape(indices, {count}),
                       reshape(updates, join({count, row})), kind);
}

Tensor graph::scatterRows(Tensor base, Tensor indices, Tensor updates,
                          Combiner kind) {
  return scatterMergedRows(base, /*depth=*/1, indices, updates, kind);
}

Tensor graph::scatterNd(Tensor base, Tensor indices, Tensor updates,
                        int64_t depth, Combiner kind) {
  if (depth == 1)
    return scatterRows(base, squeeze(indices, {{-1}}), updates, kind);
  auto [rows, positions] = mergeIndexedDims(base, indices, 0, depth);
  if (depth > 1)
    return scatterMergedRows(base, depth, positions, updates, kind);
  return reshape(scatterRows(rows, positions, updates, kind),
                 Size::allOf(base));
}

Tensor graph::stitch(ArrayRef<Tensor> indices, ArrayRef<Tensor> parts) {
  GraphBuilder &builder = parts.front().getBuilder();
  if (indices.size() != parts.size() ||
      indices.front().getRank() > parts.front().getRank())
    return builder.fail(BuildError::Kind::Shape,
                        "each part needs indices, and a row for each of them");
  Tensor count = countIds(indices.front());
  for (Tensor ids : indices.drop_front())
    count = maximum(count, countIds(ids));
  SizeList sizes = Size::allOf(parts.front());
  ArrayRef<Size> row = ArrayRef(sizes).drop_front(indices.front().getRank());
  Tensor result =
      zeros(builder, parts.front().getElementType(), join({Size(count), row}));
  for (auto [ids, part] : llvm::zip_equal(indices, parts))
    result = scatterRows(result, ids, part);
  return result;
}

Tensor graph::invertPermutation(Tensor order) {
  order = withRank(order, 1);
  Tensor unset = fill(Operand(-1).buildLike(order), shapeOf(order));
  Tensor inverse = scatter(
      unset, order, convert(positionsAlong(order, 0), order.getElementType()));
  requireAll(inverse >= 0, "a permutation cannot repeat an index");
  return inverse;
}

//===----------------------------------------------------------------------===//
// Counting
//===----------------------------------------------------------------------===//

Tensor graph::countIds(Tensor ids) {
  return toI32(maximum(reduce(Reduction::Max, ids, std::nullopt), -1) + 1);
}

Tensor graph::countEach(Tensor ids, const Size &limit) {
  GraphBuilder &builder = ids.getBuilder();
  Type type = builder.getOpBuilder().getI32Type();
  return scatterRows(zeros(builder, type, {limit}), ids,
                     Operand(1).build(builder, type), Reduction::Sum);
}

Tensor graph::bincount(Tensor ids, Tensor terms, Reduction kind,
                       std::optional<Tensor> minBins,
                       std::optional<Tensor> maxBins, bool isBatched) {
  GraphBuilder &builder = ids.getBuilder();
  requireAll(ids >= 0, "cannot count a negative value");
  Tensor count = countIds(ids);
  if (minBins)
    count = maximum(count, toI32(*minBins));
  if (maxBins)
    count = minimum(count, toI32(*maxBins));

  // One more bin takes the ids past the last.
  Size width = Size(count) + 1;
  Tensor bins = toI32(minimum(ids, convert(count, ids.getElementType())));
  SizeList batch = isBatched ? Size::allOf(ids) : SizeList();
  if (!batch.empty())
    batch.pop_back();
  Size rows = productOf(batch);
  if (!batch.empty()) {
    Tensor row =
        reshape(range(0, rows.toScalar(builder, 32)), join({batch, Size(1)}));
    bins = bins + row * (count + 1);
  }
  Tensor sums =
      scatterRows(zeros(builder, terms.getElementType(), {rows * width}), bins,
                  terms, kind);
  return sliceAxis(reshape(sums, join({batch, width})), -1,
                   Slice::range({}, -1));
}
