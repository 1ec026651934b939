//===- TensorList.cpp - Lists of tensors of one shape ---------------------===//

#include "latebind/Dialect/Late/Builder/TensorList.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

TensorType graph::getRowType(Tensor x) {
  if (!x.hasRank())
    return UnrankedTensorType::get(x.getElementType());
  SmallVector<int64_t> shape = getStaticShape(*x.getFacts().dims);
  return RankedTensorType::get(ArrayRef(shape).drop_front(!shape.empty()),
                               x.getElementType());
}

TensorType graph::mergeItemTypes(TensorType held, TensorType given, Tensor x) {
  if (failed(verifyCompatibleShape(held, given))) {
    x.getBuilder().fail(BuildError::Kind::Shape,
                        "a list of shape " + formatShape(held) +
                            " cannot take one of " + formatShape(given),
                        x);
    return held;
  }
  if (!given.hasRank())
    return held;
  SmallVector<int64_t> shape(given.getShape());
  if (held.hasRank())
    for (auto [size, other] : llvm::zip_equal(shape, held.getShape()))
      if (ShapedType::isDynamic(size))
        size = other;
  return held.clone(shape);
}

/// Returns `list` with `rows`, which hold all its items.
static TensorList holding(TensorList list, Tensor rows) {
  list.itemType = mergeItemTypes(list.itemType, getRowType(rows), rows);
  list.rows = rows;
  list.isAllocated = true;
  return list;
}

/// Returns the list's rows, or else a tensor with none that suits `itemType`.
static Tensor getRowsOrNone(const TensorList &list, TensorType itemType) {
  if (list.rows)
    return *list.rows;
  SmallVector<int64_t> shape = {0};
  if (itemType.hasRank())
    for (int64_t size : itemType.getShape())
      shape.push_back(ShapedType::isDynamic(size) ? 0 : size);
  return zeros(list.size.getBuilder(), itemType.getElementType(), shape);
}

/// Returns how many rows the list needs, if it has `rows` now.
static Size countNeededRows(const TensorList &list, Tensor rows) {
  if (list.fixedSize)
    return Size(*list.fixedSize);
  // Doubling keeps the cost of all the growth in proportion to the final size.
  Tensor room = Size::of(rows, 0).toScalar(rows.getBuilder(), 32);
  return Size(select(list.size <= room, room, maximum(2 * room, list.size)));
}

/// Grows `rows` to `count` rows, each of which is shaped like a row of `model`.
static Tensor growRows(Tensor rows, const Size &count, Tensor model) {
  SizeList shape = {count};
  for (int64_t axis = 1; axis < model.getRank(); ++axis)
    shape.push_back(Size::of(model, axis));
  return grow(rows, shape, /*early=*/true);
}

//===----------------------------------------------------------------------===//
// Making a list
//===----------------------------------------------------------------------===//

/// Returns a list that has no rows yet.
static TensorList makeBlankList(Tensor size, TensorType itemType, bool grows) {
  TensorList list{itemType, toI32(size), std::nullopt, std::nullopt};
  if (!grows)
    list.fixedSize = toIndex(size.getBuilder(), list.size);
  return list;
}

TensorList TensorList::reserve(Tensor size, TensorType itemType, bool grows) {
  TensorList list = makeBlankList(size, itemType, grows);
  return itemType.hasStaticShape() ? holding(list, list.getAllRows()) : list;
}

TensorList TensorList::fromTensor(Tensor rows, bool grows) {
  Tensor size = Size::of(rows, 0).toScalar(rows.getBuilder(), 32);
  return holding(makeBlankList(size, getRowType(rows), grows), rows);
}

TensorList TensorList::growing() const {
  return {itemType, size, std::nullopt, rows, isAllocated};
}

/// Returns the shape of any number of rows of the ranked `itemType`.
static SmallVector<int64_t> getRowsShape(TensorType itemType) {
  SmallVector<int64_t> shape = {ShapedType::kDynamic};
  llvm::append_range(shape, itemType.getShape());
  return shape;
}

TensorList TensorList::withItemShape(ArrayRef<int64_t> shape) const {
  TensorList list = *this;
  list.itemType = mergeItemTypes(itemType, itemType.clone(shape), size);
  if (rows && !rows->hasRank())
    list.rows = setShape(*rows, getRowsShape(list.itemType));
  return list;
}

Tensors TensorList::getParts() const {
  return {getRowsOrNone(*this, itemType), size};
}

SmallVector<Type> TensorList::getPartTypes() const {
  Type sizeType = RankedTensorType::get({}, size.getElementType());
  return {itemType.clone(getRowsShape(itemType)), sizeType};
}

TensorList TensorList::withParts(ArrayRef<Tensor> parts) const {
  return {itemType, parts[1], fixedSize, parts[0], isAllocated};
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

Tensor TensorList::getAllRows() const {
  Tensor held = getRowsOrNone(*this, itemType);
  if (isAllocated)
    return held;
  if (!itemType.hasRank())
    return size.getBuilder().fail(
        BuildError::Kind::Shape,
        "nothing has been written to this list; give it an element_shape");
  if (!rows && !itemType.hasStaticShape())
    requireAll(equal(size, 0),
               "nothing has been written to this list of shape " +
                   formatShape(itemType));
  return growRows(held, countNeededRows(*this, held), held);
}

Tensor TensorList::read(Tensor index) const {
  return gather(withRank(index, 0));
}

Tensor TensorList::gather(Tensor indices) const {
  if (grows())
    requireAll(indices < convert(size, indices.getElementType()),
               "an index is past the end of the list");
  // Reading the rows as they are lets a loop write them in place afterwards.
  return graph::gather(rows && rows->hasRank() ? *rows : getAllRows(), indices);
}

Tensor TensorList::stack() const {
  return grows() ? slice(getAllRows(), Slice::range({}, size)) : getAllRows();
}

std::pair<Tensor, Tensor> TensorList::concat() const {
  GraphBuilder &builder = size.getBuilder();
  Tensor items = stack();
  SizeList shape = Size::allOf(items);
  if (shape.size() < 2) {
    Tensor failure =
        builder.fail(BuildError::Kind::Shape,
                     "a list of scalars cannot be concatenated; use stack");
    return {failure, failure};
  }
  Size count = shape[0], length = shape[1];
  return {reshape(items, join({count * length, ArrayRef(shape).drop_front(2)})),
          graph::fill(length.toScalar(builder, 64), {count})};
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

TensorList TensorList::write(Tensor index, Tensor item) const {
  return scatter(slice(withRank(index, 0), Slice::newAxis()),
                 slice(item, Slice::newAxis()));
}

TensorList TensorList::scatter(Tensor indices, Tensor items) const {
  TensorList list = *this;
  list.itemType = mergeItemTypes(itemType, getRowType(items), items);
  Tensor held = getRowsOrNone(*this, getRowType(items));
  if (grows())
    list.size =
        maximum(size, toI32(reduce(Reduction::Max, indices, std::nullopt)) + 1);
  if (grows() || !isAllocated)
    held = growRows(held, countNeededRows(list, held), items);
  return holding(list, scatterRows(held, indices, items));
}

TensorList TensorList::split(Tensor x, Tensor lengths) const {
  lengths = toI32(withRank(lengths, 1));
  Tensor length = maximum(reduce(Reduction::Max, lengths, std::nullopt), 0);
  requireAll(equal(lengths, length), "the pieces of a list differ in shape");
  if (!resolveAxis(x, 0))
    return *this;
  SizeList shape = Size::allOf(x);
  shape.front() = Size(length);
  return scatter(positionsAlong(lengths, 0),
                 reshape(x, join({Size::of(lengths, 0), shape})));
}

TensorList TensorList::resize(Tensor newSize) const {
  if (!rows)
    return reserve(newSize, itemType, grows());
  TensorList list = makeBlankList(newSize, itemType, grows());
  Tensor kept = slice(stack(), Slice::range({}, list.size));
  return holding(list, growRows(kept, Size(list.size), kept));
}
