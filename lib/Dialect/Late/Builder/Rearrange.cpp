//===- Rearrange.cpp - The same elements in other places ------------------===//

#include "latebind/Dialect/Late/Builder/Rearrange.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::permute(Tensor x, ArrayRef<int64_t> axes) {
  if (llvm::equal(axes, llvm::seq(x.getRank())))
    return x;
  return transpose(x, SmallVector<int64_t>(axes));
}

Tensor graph::swapAxes(Tensor x, int64_t first, int64_t second) {
  std::optional<int64_t> from = resolveAxis(x, first),
                         to = resolveAxis(x, second);
  if (!from || !to)
    return x.getBuilder().wrap(Value());
  auto order = llvm::to_vector(llvm::seq(x.getRank()));
  std::swap(order[*from], order[*to]);
  return permute(x, order);
}

Tensor graph::appendUnitDims(Tensor x, int64_t count) {
  if (count <= 0)
    return x;
  SmallVector<Slice, 4> items = {Slice::ellipsis()};
  items.append(count, Slice::newAxis());
  return slice(x, items);
}

/// Refuses an axis that a tensor of known rank lacks.
static Tensor sliceRange(Tensor x, int64_t axis, Slice::Bound begin,
                         Slice::Bound end, int64_t step = 1) {
  if (x.hasRank() && !resolveAxis(x, axis))
    return x.getBuilder().wrap(Value());
  return sliceAxis(x, axis, Slice::range(begin, end, step));
}

Tensor graph::reverse(Tensor x, ArrayRef<int64_t> axes) {
  for (int64_t axis : axes)
    x = sliceRange(x, axis, {}, {}, -1);
  return x;
}

Tensor graph::reverseSequences(Tensor x, Tensor lengths, int64_t timeAxis,
                               int64_t batchAxis) {
  GraphBuilder &builder = x.getBuilder();
  std::optional<int64_t> batch = resolveAxis(x, batchAxis),
                         time = resolveAxis(x, timeAxis);
  if (batch == time || !time)
    return builder.fail(BuildError::Kind::Argument,
                        "the batch and the sequence must be different axes");
  SmallVector<int64_t> order = {*batch, *time};
  for (int64_t axis : llvm::seq(x.getRank()))
    if (axis != batch && axis != time)
      order.push_back(axis);
  x = permute(x, order);

  lengths = expandDims(toI32(withRank(lengths, 1)), 1);
  requireAll((lengths >= 0) & (lengths <= Size::of(x, 1).toScalar(builder, 32)),
             "a length is outside the sequence");
  Tensor steps = positionsAlong(x, 1);
  Tensor sources = select(steps < lengths, lengths - 1 - steps, steps);
  return permute(gather(x, sources, /*axis=*/1, /*batchDims=*/1),
                 invertPermutationVector(order));
}

/// Cuts `x` into pieces along each of `axes` in turn, and joins them again. All
/// the cuts come before the joins, so that each element is moved only once. The
/// pieces multiply, so that holds for two axes at a time.
static Tensor reassemble(Tensor x, ArrayRef<int64_t> axes,
                         function_ref<Tensors(Tensor, size_t item)> cut) {
  for (size_t item = 0; item < axes.size(); item += 2) {
    Tensors pieces = cut(x, item);
    if (item + 1 < axes.size())
      for (Tensor &piece : pieces)
        piece = concat(cut(piece, item + 1), axes[item + 1]);
    x = concat(pieces, axes[item]);
  }
  return x;
}

Tensor graph::roll(Tensor x, Tensor shifts, ArrayRef<int64_t> axes) {
  GraphBuilder &builder = x.getBuilder();
  SizeList amounts = Size::itemsOf(shifts, axes.size());
  // An axis may be named more than once, which takes its rank to see.
  if (!x.hasRank() && axes.size() > 1) {
    for (auto [axis, amount] : llvm::zip_equal(axes, amounts))
      x = roll(x, Sizes{amount}.build(builder), axis);
    return x;
  }
  SmallVector<int64_t> distinct;
  SizeList totals;
  for (auto [axis, amount] : llvm::zip_equal(axes, amounts)) {
    int64_t place = x.hasRank() ? resolveAxis(x, axis).value_or(0) : axis;
    size_t item = llvm::find(distinct, place) - distinct.begin();
    if (item == distinct.size()) {
      distinct.push_back(place);
      totals.push_back(0);
    }
    totals[item] = totals[item] - amount;
  }
  Tensor rolled = reassemble(x, distinct, [&](Tensor piece, size_t item) {
    int64_t axis = distinct[item];
    Tensor cut =
        floorMod(toIndex(builder, totals[item]), Size::of(x, axis).atLeast(1));
    return Tensors{sliceRange(piece, axis, cut, {}),
                   sliceRange(piece, axis, {}, cut)};
  });
  return reshape(rolled, shapeOf(x));
}

Tensor graph::tile(Tensor x, Tensor multiples) {
  if (std::optional<int64_t> rank = multiples.getStaticSize(0);
      rank && !x.hasRank())
    x = withRank(x, *rank);
  int64_t rank = x.getRank();
  if (multiples.hasRank())
    checkSizes(multiples, Size::allOf(multiples), Size(rank),
               "tiling takes a multiple for each dim");
  if (rank == 0)
    return x;
  SizeList counts = Size::itemsOf(multiples, rank), sizes = Size::allOf(x);
  SizeList spread, merged;
  SmallVector<Slice, 4> items;
  for (auto [count, size] : llvm::zip_equal(counts, sizes)) {
    items.append({Slice::newAxis(), Slice::all()});
    spread.append({count, size});
    merged.push_back(count * size);
  }
  return reshape(broadcastTo(slice(x, items), spread), merged);
}

Tensor graph::repeat(Tensor x, Tensor counts, int64_t axis) {
  GraphBuilder &builder = x.getBuilder();
  std::optional<int64_t> place = resolveAxis(x, axis);
  if (!place)
    return builder.wrap(Value());
  SizeList sizes = Size::allOf(x);
  if (counts.getRank() == 0) {
    Size count(counts);
    SizeList spread = sizes;
    spread.insert(spread.begin() + *place + 1, count);
    sizes[*place] = sizes[*place] * count;
    return reshape(broadcastTo(expandDims(x, *place + 1), spread), sizes);
  }

  counts = broadcastTo(toI32(counts), {sizes[*place]});
  requireAll(counts >= 0, "cannot repeat a negative number of times");
  // A place takes the slice whose number is that of the runs that have ended
  // before it.
  Size total(reduce(Reduction::Sum, counts, std::nullopt));
  Tensor ended = countEach(scan(Reduction::Sum, counts, 0), total + 1);
  return gather(x, sliceRange(scan(Reduction::Sum, ended, 0), 0, {}, -1),
                *place);
}

Tensor graph::mirrorPad(Tensor x, Tensor amounts, bool repeatsEdge) {
  int64_t rank = x.getRank(), skipped = repeatsEdge ? 0 : 1;
  SizeList pairs = Size::itemsOf(amounts, {rank, 2});
  SmallVector<int64_t> axes;
  for (int64_t axis : llvm::seq(rank))
    if (pairs[2 * axis].getStatic() != 0 ||
        pairs[2 * axis + 1].getStatic() != 0)
      axes.push_back(axis);
  for (int64_t axis : axes) {
    Size before = pairs[2 * axis], after = pairs[2 * axis + 1];
    for (const Size &amount : {before, after})
      requireAtLeast(amounts, amount, 0, "a padding cannot be negative");
    requireAtLeast(x, (Size::of(x, axis) - skipped).atLeast(0),
                   before.atLeast(after),
                   "the mirrored padding is larger than the tensor");
  }
  return reassemble(x, axes, [&](Tensor piece, size_t item) {
    int64_t axis = axes[item];
    Size room = Size::of(x, axis) - skipped;
    Tensor head = sliceRange(piece, axis, skipped, pairs[2 * axis] + skipped);
    Tensor tail = sliceRange(piece, axis, room - pairs[2 * axis + 1], room);
    return Tensors{reverse(head, axis), piece, reverse(tail, axis)};
  });
}
