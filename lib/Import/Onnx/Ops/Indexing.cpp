//===- Indexing.cpp - Gathers, scatters and selections --------------------===//

#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Masking.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Sorting.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

static Tensor translateGather(Node &n) {
  Tensor x = n[0], indices = n[1];
  int64_t axis = n.getAxis(x.getRank(), 0);
  if (std::optional<int64_t> index = Operand(indices).getStaticInteger();
      index && llvm::isInt<32>(*index))
    return sliceAxis(x, axis, Slice::at(*index));
  return gather(x, wrapIndices(indices, sizeOf(x, axis)), axis);
}

/// Returns the size of the last dim of `indices`, and the indices wrapped into
/// the dims of `x` from `first` on.
static std::pair<int64_t, Tensor> wrapTuples(Node &n, Tensor x, Tensor indices,
                                             int64_t first) {
  std::optional<int64_t> depth = indices.getStaticSize(-1);
  if (!n.require(depth && first >= 0 && *depth <= x.getRank() - first,
                 "the last dim of the indices must be known, and fit the rank"))
    return {0, indices};
  return {*depth,
          wrapIndices(indices,
                      slice(shapeOf(x), Slice::range(first, first + *depth)))};
}

static Tensor translateGatherNd(Node &n) {
  Tensor x = n[0];
  int64_t batchDims = n.getInt("batch_dims", 0);
  auto [depth, indices] = wrapTuples(n, x, n[1], batchDims);
  return gatherNd(x, indices, depth, batchDims);
}

/// Returns the row-major position in `x` that each of the op's indices names.
static Tensor locateElements(Node &n, Tensor x) {
  Tensor indices = toI64(n.getRanked(1, x.getRank(), x.getRank()));
  int64_t axis = n.getAxis(x.getRank(), 0), rank = x.getRank();
  Tensor positions = Operand(0).buildLike(indices);
  Tensor size = sizeOf(x, axis), own = wrapIndices(indices, size);
  for (int64_t dim : llvm::seq(rank)) {
    if (dim != axis)
      requireAtLeast(indices, Size::of(x, dim), Size::of(indices, dim),
                     "the indices are larger than the data");
    Tensor places = dim == axis ? own
                                : appendUnitDims(range(0, sizeOf(indices, dim)),
                                                 rank - 1 - dim);
    positions = positions * sizeOf(x, dim) + places;
  }
  return select((own >= 0) & (own < size), positions, -1);
}

static Tensor translateGatherElements(Node &n) {
  Tensor x = n[0];
  return gather(reshape(x, {-1}), locateElements(n, x));
}

/// `write` scatters its second argument into its first.
static Tensor
scatterWithReduction(Node &n, Tensor x, Tensor updates,
                     function_ref<Tensor(Tensor, Tensor, Combiner)> write) {
  auto kind = n.choose<Combiner>("reduction", {{"none", std::nullopt},
                                               {"add", Reduction::Sum},
                                               {"mul", Reduction::Prod},
                                               {"max", Reduction::Max},
                                               {"min", Reduction::Min},
                                               {"mean", Reduction::Mean}});
  if (kind != Reduction::Mean)
    return write(x, updates, kind);
  Tensor one = Operand(1).buildLike(x),
         sums = write(x, updates, Reduction::Sum);
  Tensor counts = write(fill(one, shapeOf(x)), one, Reduction::Sum);
  n.require(!x.getElementType().isUnsignedInteger(),
            "a mean of bytes is not implemented");
  return x.getElementType().isFloat() ? sums / counts : floorDiv(sums, counts);
}

static Tensor translateScatterElements(Node &n) {
  Tensor x = n[0], positions = locateElements(n, x);
  return scatterWithReduction(
      n, x, n[2], [&](Tensor base, Tensor updates, Combiner kind) {
        return reshape(
            scatterRows(reshape(base, {-1}), positions, updates, kind),
            shapeOf(x));
      });
}

static Tensor translateScatterNd(Node &n) {
  Tensor x = n[0];
  std::pair<int64_t, Tensor> tuples = wrapTuples(n, x, n[1], 0);
  return scatterWithReduction(
      n, x, n[2], [&](Tensor base, Tensor updates, Combiner kind) {
        return scatterNd(base, tuples.second, updates, tuples.first, kind);
      });
}

static Tensor translateTensorScatter(Node &n) {
  Tensor cache = n.getRanked(0, 2), update = n[1];
  int64_t axis = n.getAxis(cache.getRank(), -2);
  bool isCircular =
      n.choose<bool>("mode", {{"linear", false}, {"circular", true}});
  SizeList shape = Size::allOf(cache);
  if (!n.require(axis > 0, "the axis cannot be the batch's"))
    return cache;
  Tensor room = sizeOf(cache, axis), places = range(0, sizeOf(update, axis));
  if (n.has(2))
    places = appendUnitDims(n[2], axis) + places;
  places = isCircular ? floorMod(places, room) : places;
  ArrayRef<Size> lead = ArrayRef(shape).take_front(axis);
  Tensor owners =
      reshape(range(0, productOf(lead).toScalar(n.getBuilder(), 64)),
              join({lead, Size(1)}));
  Tensor rows = reshape(cache, join({productOf(lead) * shape[axis],
                                     ArrayRef(shape).drop_front(axis + 1)}));
  return reshape(scatterRows(rows,
                             select((places >= 0) & (places < room),
                                    owners * room + places, -1),
                             update),
                 shape);
}

static Tensor translateCompress(Node &n) {
  Tensor x = n[0], positions = truePositions(n.getRanked(1, 1, 1));
  if (!n.findAttribute("axis", AttributeProto::INT))
    return gather(reshape(x, {-1}), positions);
  return gather(x, positions, n.getAxis(x.getRank(), {}));
}

static Tensor translateNonZero(Node &n) {
  return transpose(
      trueIndices(convert(n[0], n.getBuilder().getOpBuilder().getI1Type())),
      std::nullopt);
}

static Data translateTopK(Node &n) {
  n.ignore({"sorted"});
  Tensor x = n[0];
  int64_t axis = n.getAxis(x.getRank(), -1);
  Tensor k = n.has(1) ? n.getScalar(1)
                      : integers(n.getBuilder(), getI64(n), {}, n.getInt("k"));
  Tensor rows = swapAxes(x, axis, -1);
  Tensor order = orderRows(rows, n.getFlag("largest", true), Size(k));
  return {swapAxes(gatherLast(rows, order), axis, -1),
          toI64(swapAxes(order, axis, -1))};
}

static Data translateUnique(Node &n) {
  Tensor x = reshape(n[0], {-1});
  auto [values, inverse] = unique(x, getI64(n));
  if (n.getFlag("sorted", true)) {
    Tensor order = argsort(values);
    values = gather(values, order);
    inverse = toI64(gather(invertPermutation(order), inverse));
  }
  Tensor firsts = scatter(fill(sizeOf(x, 0), shapeOf(values)), inverse,
                          range(0, sizeOf(x, 0)), Reduction::Min);
  return {values, firsts, inverse,
          toI64(countEach(inverse, Size::of(values, 0)))};
}

void latebind::onnx::addIndexingOps(OpTable &ops) {
  ops.addMovement("Compress", translateCompress);
  ops.addMovement("Gather", translateGather);
  ops.addMovement("GatherElements", translateGatherElements);
  ops.addMovement("GatherND", translateGatherNd);
  ops.add("NonZero", translateNonZero);
  ops.add("Scatter", translateScatterElements);
  ops.add("ScatterElements", translateScatterElements);
  ops.add("ScatterND", translateScatterNd);
  ops.add("TensorScatter", translateTensorScatter);
  ops.add("TopK", translateTopK);
  ops.add("Unique", translateUnique);
}
