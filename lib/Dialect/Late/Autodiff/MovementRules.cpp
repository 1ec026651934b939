//===- MovementRules.cpp - Gradients of moves -----------------------------===//

#include "Rules.h"

#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

void autodiff::pullBack(Site &s, TransposeOp op) {
  if (!op.getAxes())
    return s.add(0, transpose(s.g, std::nullopt));
  SmallVector<int64_t> inverse(op.getAxes()->size());
  for (auto [place, axis] : llvm::enumerate(*op.getAxes()))
    inverse[fromStart(axis, s.x)] = place;
  s.add(0, transpose(s.g, inverse));
}

void autodiff::pullBack(Site &s, ConcatOp op) {
  int64_t axis = fromStart(op.getAxis(), s.y);
  Size offset = 0;
  for (unsigned position : llvm::seq(op->getNumOperands())) {
    Size length = Size::of(s.getOperand(position), axis);
    if (s.wants(position))
      s.add(position, crop(s.g, axis, offset, length));
    offset = offset + length;
  }
}

void autodiff::pullBack(Site &s, StackOp op) {
  for (unsigned position : llvm::seq(op->getNumOperands()))
    if (s.wants(position))
      s.add(position, sliceAxis(s.g, op.getAxis(), Slice::at(position)));
}

void autodiff::pullBack(Site &s, PadOp) {
  Tensor amounts = s.getOperand(1);
  if (s.wants(0)) {
    SizeList offsets;
    for (int64_t axis : llvm::seq(s.x.getRank()))
      offsets.emplace_back(extract(amounts, 2 * axis));
    s.add(0, crop(s.g, 0, offsets, Size::allOf(s.x)));
  }
  if (s.wants(2)) {
    Tensor isBorder = pad(zerosLike(s.x), amounts, 1) > 0;
    s.add(2, reduce(Reduction::Sum, select(isBorder, s.g, 0), std::nullopt));
  }
}

void autodiff::pullBack(Site &s, GrowOp) {
  s.add(0, grow(s.g, Size::allOf(s.x)));
}

//===----------------------------------------------------------------------===//
// Gathers and scatters
//===----------------------------------------------------------------------===//

Adjoint::Rows autodiff::ungather(Tensor table, Tensor indices, Tensor seed,
                                 int64_t axis, int64_t batchDims) {
  if (axis == 0 && indices.getRank() == 1)
    return {axis, indices, seed};
  SizeList shape = Size::allOf(table), places = Size::allOf(indices);
  if (table.getBuilder().hasError())
    return {axis, indices, seed};
  ArrayRef<Size> sizes = shape;
  Size batch = productOf(sizes.take_front(batchDims));
  Size outer = productOf(sizes.slice(batchDims, axis - batchDims));
  Size count = productOf(ArrayRef(places).drop_front(batchDims));
  if (axis > 0) {
    GraphBuilder &b = table.getBuilder();
    Tensor starts =
        range(0, (batch * outer).toScalar(b, 64)) * sizes[axis].toScalar(b, 64);
    starts = reshape(starts, {batch, outer, 1});
    indices = starts + toI64(reshape(indices, {batch, 1, count}));
  }
  Size total = batch * outer * count;
  Tensor updates = reshape(seed, join({total, sizes.drop_front(axis + 1)}));
  return {axis, reshape(indices, {total}), updates};
}

void autodiff::pullBack(Site &s, GatherOp op) {
  s.getAdjoint(0).rows.push_back(
      ungather(s.x, s.z, s.g, fromStart(op.getAxis(), s.x), op.getBatchDims()));
}

void autodiff::pullBack(Site &s, ResampleOp op) {
  int64_t axis = fromStart(op.getAxis(), s.x);
  int64_t inner = s.x.getRank() - axis - 1;
  Tensor indices = s.getOperand(1);
  Tensor isInside = indices >= 0;
  isInside = isInside & (toI64(indices) < sizeOf(s.x, axis));
  Tensor terms = appendUnitDims(s.z, inner);
  terms = expandDims(s.g, axis) * terms;
  terms = select(appendUnitDims(isInside, inner), terms, 0);
  s.getAdjoint(0).rows.push_back(
      ungather(s.x, select(isInside, indices, 0), terms, axis));
}

/// Returns the gradients of the base and of the updates.
static std::pair<Tensor, Tensor> unscatter(Site &s, ScatterOp op) {
  Tensor base = s.x, indices = s.getOperand(1), updates = s.z;
  Combiner kind = op.getKind();
  int64_t depth = op.getDepth();
  auto put = [&](Tensor x, Tensor rows, Combiner how) {
    return scatterMerged(x, depth, indices, rows, how);
  };
  auto take = [&](Tensor x) {
    SizeList shape = Size::allOf(x);
    if (ArrayRef<Size> sizes = shape; x && depth > 1)
      x = reshape(x, join({productOf(sizes.take_front(depth)),
                           sizes.drop_front(depth)}));
    return gather(x, indices);
  };
  auto count = [&](Tensor inBase, Tensor inUpdates) {
    Tensor ones = convert(inBase, base.getElementType());
    return put(ones, convert(inUpdates, base.getElementType()), Reduction::Sum);
  };
  if (!kind || kind == Reduction::Sum) {
    Tensor rows = take(s.g);
    return {kind ? s.g : put(s.g, zerosLike(updates), kind), rows};
  }
  if (kind != Reduction::Prod) {
    // Equal extremes share the gradient.
    Tensor inBase = equal(base, s.y);
    Tensor inUpdates = equal(updates, take(s.y));
    Tensor share = s.g / count(inBase, inUpdates);
    return {select(inBase, share, 0), select(inUpdates, take(share), 0)};
  }
  // The product of the others is that of all, unless some are zero.
  Tensor isBaseZero = equal(base, 0), isZero = equal(updates, 0);
  Tensor factors = select(isZero, 1, updates);
  Tensor product = put(select(isBaseZero, 1, base), factors, kind);
  Tensor zeros = take(count(isBaseZero, isZero));
  Tensor others = take(s.g * product) / factors;
  Tensor isAlone = equal(zeros, convert(isZero, base.getElementType()));
  return {put(s.g, updates, kind), select(isAlone, others, 0)};
}

void autodiff::pullBack(Site &s, ScatterOp op) {
  auto [ofBase, ofUpdates] = unscatter(s, op);
  if (s.wants(0))
    s.add(0, ofBase);
  if (s.wants(2))
    s.add(2, ofUpdates);
}

//===----------------------------------------------------------------------===//
// Slices
//===----------------------------------------------------------------------===//

/// Returns what `op` takes along each dim of its input.
static SmallVector<Slice> getSlices(SliceOp op, GraphBuilder &builder) {
  auto bounds = op.getBounds().begin();
  auto getBound = [&](std::optional<int64_t> bound) -> Slice::Bound {
    if (bound == ShapedType::kDynamic)
      return builder.wrap(*bounds++);
    return bound ? Slice::Bound(*bound) : std::nullopt;
  };
  SmallVector<Slice> slices;
  std::optional<size_t> gap;
  for (auto item : op.getSubscripts().getAsRange<SubscriptAttr>()) {
    if (item.getKind() == SubscriptKind::Ellipsis)
      gap = slices.size();
    else if (item.getKind() != SubscriptKind::NewAxis)
      slices.push_back({item.getKind(), getBound(item.getBegin()),
                        getBound(item.getEnd()), item.getStep()});
  }
  slices.insert(slices.begin() + gap.value_or(slices.size()),
                op.getInput().getType().getRank() - slices.size(),
                Slice::all());
  return slices;
}

/// Returns the gradient of `like`, given that of `slices` of its first dims.
static Adjoint::Rows unslice(Tensor like, Tensor seed, ArrayRef<Slice> slices) {
  GraphBuilder &b = like.getBuilder();
  std::optional<Tensor> places;
  for (auto [axis, slice] : llvm::enumerate(slices)) {
    Tensor count = sizeOf(like, axis);
    Tensor taken =
        slice.kind == SubscriptKind::Range
            ? graph::slice(graph::range(0, count), slice)
            : floorMod(dims(b, *slice.begin, count.getElementType()), count);
    places = places ? expandDims(*places * count, -1) + taken : taken;
  }
  int64_t depth = slices.size();
  SizeList shape = Size::allOf(seed);
  if (depth == 1 || b.hasError())
    return {0, *places, seed};
  Size total = productOf(ArrayRef(shape).take_front(depth));
  return {depth - 1, reshape(*places, {total}),
          reshape(seed, join({total, ArrayRef(shape).drop_front(depth)}))};
}

void autodiff::pullBack(Site &s, SliceOp op) {
  const auto &plan = s.getPlan<SlicePlan>();
  Dims dims = s.getDims(0);
  SizeList shape;
  SmallVector<int64_t> cut;
  for (auto [axis, range] : llvm::enumerate(plan)) {
    shape.push_back(range.resultAxis ? Size::of(s.y, *range.resultAxis) : 1);
    if (range.step != 1 || s.getSolver().resolve(range.size) != dims[axis])
      cut.push_back(axis);
  }
  bool keepsDims = s.y.getRank() == s.x.getRank() &&
                   llvm::all_of(plan, std::mem_fn(&SliceRange::resultAxis));
  Tensor seed = keepsDims ? s.g : reshape(s.g, shape);

  // The last cuts need only padding, if it is known where they start. But a
  // loop that takes one index of a tensor must not pad to its size in each
  // turn.
  auto loop = op->getParentOfType<WhileOp>();
  bool isRepeated =
      loop && !loop->isAncestor(op.getInput().getParentBlock()->getParentOp());
  for (; !cut.empty(); cut.pop_back()) {
    int64_t axis = cut.back();
    std::optional<int64_t> offset = plan[axis].offset.getConstant();
    bool hasElements = seed.getStaticSize(axis) > 0;
    if (plan[axis].step != 1 || !offset || (*offset > 0 && !hasElements) ||
        (isRepeated && cut.size() == 1 && !plan[axis].resultAxis))
      break;
    if (cut.size() == 1 && hasElements)
      return s.getAdjoint(0).pieces.push_back({axis, *offset, seed});
    seed = placeAlong(seed, axis, *offset, Size::of(s.x, axis));
  }
  if (cut.empty())
    return s.add(0, seed);
  SmallVector<Slice> slices = getSlices(op, seed.getBuilder());
  s.getAdjoint(0).rows.push_back(
      unslice(s.x, seed, ArrayRef(slices).take_front(cut.back() + 1)));
}
