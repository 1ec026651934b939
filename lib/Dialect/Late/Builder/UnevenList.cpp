//===- UnevenList.cpp - Lists of tensors that differ in shape -------------===//

#include "latebind/Dialect/Late/Builder/UnevenList.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Statistics.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

UnevenList UnevenList::reserve(Tensor size, TensorType itemType, bool grows) {
  Type integerType = size.getBuilder().getOpBuilder().getI32Type();
  TensorType entryType = UnrankedTensorType::get(integerType);
  if (itemType.hasRank())
    entryType = RankedTensorType::get(1 + itemType.getRank(), integerType);
  auto scalarType = RankedTensorType::get({}, itemType.getElementType());
  return {itemType,
          TensorList::reserve(Operand(1).buildLike(size), scalarType,
                              /*grows=*/true),
          TensorList::reserve(size, entryType, grows)};
}

Tensors UnevenList::getParts() const {
  Tensors parts = values.getParts();
  llvm::append_range(parts, table.getParts());
  return parts;
}

/// For a matrix with a row of sizes for each item, returns how many elements
/// each has.
static Tensor countItemElements(Tensor sizes) {
  return reduce(Reduction::Prod, sizes, {{1}});
}

/// Returns where each of several runs starts, if they lie end to end.
static Tensor getRunStarts(Tensor counts) {
  return accumulate(Reduction::Sum, counts, 0, /*isExclusive=*/true,
                    /*isReversed=*/false);
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

namespace {
/// Some of the items of a list.
struct ChosenItems {
  /// Where each starts in the list's values, and a row of sizes for each.
  Tensor starts, sizes;
};
} // namespace

/// An item that was never written takes the greatest sizes of the others.
static ChosenItems chooseItems(const UnevenList &list, Tensor indices) {
  GraphBuilder &builder = indices.getBuilder();
  Type type = builder.getOpBuilder().getI32Type();
  int64_t rank = list.itemType.getRank();
  TensorList table = list.table.withItemShape(1 + rank);
  Tensor entries = table.gather(indices);
  Tensor isBlank = equal(sliceAxis(entries, 1, Slice::range({}, 1)), 0);
  Tensors greatest = ifElse(
      reduce(Reduction::Any, isBlank, std::nullopt),
      [&] { return Tensors{reduce(Reduction::Max, table.stack(), {{-2}})}; },
      [&] { return Tensors{zeros(builder, type, {1 + rank})}; });
  auto stated = llvm::map_to_vector(list.itemType.getShape(), [](int64_t size) {
    return ShapedType::isDynamic(size) ? 0 : size;
  });
  Tensor blankSizes = maximum(slice(greatest.front(), Slice::range(1, {})),
                              integers(builder, type, rank, stated));
  return {
      sliceAxis(entries, 1, Slice::at(0)),
      select(isBlank, blankSizes, sliceAxis(entries, 1, Slice::range(1, {})))};
}

/// Returns the sizes from `firstAxis` on, in which the items must agree.
static SizeList getCommonSizes(const UnevenList &list, const ChosenItems &items,
                               int64_t firstAxis) {
  Tensor sizes = sliceAxis(items.sizes, 1, Slice::range(firstAxis, {}));
  Tensor common = maximum(reduce(Reduction::Max, sizes, {{-2}}), 0);
  requireAll(equal(sizes, common), "the pieces of a list differ in shape");
  SizeList shape;
  for (auto [position, size] :
       llvm::enumerate(list.itemType.getShape().drop_front(firstAxis)))
    shape.push_back(ShapedType::isDynamic(size)
                        ? Size(extract(common, position))
                        : Size(size));
  return shape;
}

/// Returns the elements of the items, end to end.
static Tensor gatherItemElements(const UnevenList &list,
                                 const ChosenItems &items) {
  Tensor counts = countItemElements(items.sizes);
  Tensor shifts = items.starts - getRunStarts(counts);
  Tensor first = maximum(reduce(Reduction::Max, shifts, std::nullopt), 1);
  auto takeRun = [&] {
    Tensor total = reduce(Reduction::Sum, counts, std::nullopt);
    return Tensors{
        slice(list.values.getAllRows(), Slice::range(first, first + total))};
  };
  auto gatherEach = [&] {
    Tensor owners = repeat(
        positionsAlong(counts, 0),
        counts.getStaticSize(0) == 1 ? squeeze(counts, {{-1}}) : counts, 0);
    Tensor places = positionsAlong(owners, 0) + gather(shifts, owners);
    return Tensors{list.values.gather(
        select(gather(items.starts, owners) > 0, places, 0))};
  };
  Tensor areAdjacent =
      reduce(Reduction::All, equal(shifts, first), std::nullopt);
  return ifElse(areAdjacent, takeRun, gatherEach).front();
}

static LogicalResult checkReadable(const UnevenList &list) {
  GraphBuilder &builder = list.getSize().getBuilder();
  if (!list.itemType.hasRank())
    builder.fail(
        BuildError::Kind::Shape,
        "nothing has been written to this list; give it an element_shape");
  return failure(builder.hasError());
}

Tensor UnevenList::read(Tensor index) const {
  return slice(gather(slice(withRank(index, 0), Slice::newAxis())),
               Slice::at(0));
}

Tensor UnevenList::gather(Tensor indices) const {
  if (failed(checkReadable(*this)))
    return indices.getBuilder().wrap(Value());
  indices = withRank(indices, 1);
  ChosenItems items = chooseItems(*this, indices);
  SizeList shape = getCommonSizes(*this, items, 0);
  return reshape(gatherItemElements(*this, items),
                 join({Size::of(indices, 0), shape}));
}

Tensor UnevenList::stack() const { return gather(range(0, getSize())); }

std::pair<Tensor, Tensor> UnevenList::concat() const {
  GraphBuilder &builder = getSize().getBuilder();
  if (failed(checkReadable(*this)) || itemType.getRank() == 0) {
    Tensor failure =
        builder.fail(BuildError::Kind::Shape,
                     "a list of scalars cannot be concatenated; use stack");
    return {failure, failure};
  }
  Tensor indices = range(0, getSize());
  ChosenItems items = chooseItems(*this, indices);
  SizeList rest = getCommonSizes(*this, items, 1);
  Tensor lengths = sliceAxis(items.sizes, 1, Slice::at(0));
  Size total = itemType.isDynamicDim(0)
                   ? Size(reduce(Reduction::Sum, lengths, std::nullopt))
                   : Size::of(indices, 0) * itemType.getDimSize(0);
  return {reshape(gatherItemElements(*this, items), join({total, rest})),
          toI64(lengths)};
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

/// Cuts `x` into items of the ranked `type`. `sizes` has a row for each.
static UnevenList storeItems(UnevenList list, Tensor indices, Tensor x,
                             Tensor sizes, TensorType type) {
  // A later item may have other sizes than these, so only their rank is kept.
  mergeItemTypes(list.itemType, type, x);
  if (x.getBuilder().hasError())
    return list;
  if (!list.itemType.hasRank())
    list.itemType =
        type.clone(SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic));

  Tensor first = list.values.size;
  Tensor starts = first + getRunStarts(countItemElements(sizes));
  Tensor elements = reshape(x, {productOf(Size::allOf(x))});
  list.values =
      list.values.scatter(first + positionsAlong(elements, 0), elements);
  list.table =
      list.table.scatter(indices, concat({expandDims(starts, 1), sizes}, 1));
  return list;
}

UnevenList UnevenList::write(Tensor index, Tensor item) const {
  return scatter(slice(withRank(index, 0), Slice::newAxis()),
                 slice(item, Slice::newAxis()));
}

UnevenList UnevenList::scatter(Tensor indices, Tensor items) const {
  if (!resolveAxis(items, 0))
    return *this;
  Tensor row =
      slice(shape(items, getSize().getElementType()), Slice::range(1, {}));
  Tensor sizes = broadcastTo(row, {Size::of(items, 0), items.getRank() - 1});
  return storeItems(*this, indices, items, sizes, getRowType(items));
}

UnevenList UnevenList::split(Tensor x, Tensor lengths) const {
  if (!resolveAxis(x, 0))
    return *this;
  lengths = toI32(withRank(lengths, 1));
  Tensor whole = shape(x, lengths.getElementType());
  Tensor isWhole = equal(reduce(Reduction::Sum, lengths, std::nullopt),
                         slice(whole, Slice::at(0)));
  requireAll(isWhole & (lengths >= 0), "the lengths must add up to the rows");
  Tensor sizes =
      select(positionsAlong(whole, 0) > 0, whole, expandDims(lengths, 1));
  SmallVector<int64_t> itemShape = getStaticShape(*x.getFacts().dims);
  itemShape.front() = ShapedType::kDynamic;
  return storeItems(*this, positionsAlong(lengths, 0), x, sizes,
                    RankedTensorType::get(itemShape, x.getElementType()));
}
