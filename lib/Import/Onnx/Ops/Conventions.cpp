//===- Conventions.cpp - ONNX's layouts and indices -----------------------===//

#include "Conventions.h"

#include "../Known.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

Tensor latebind::onnx::toChannelsLast(Tensor x) {
  Integers order = getAxesFrom(x, 0);
  if (order.size() > 2)
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return permute(x, order);
}

Tensor latebind::onnx::toChannelsFirst(Tensor x) {
  Integers order = getAxesFrom(x, 0);
  if (order.size() > 2)
    std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return permute(x, order);
}

Tensor latebind::onnx::alongChannels(Tensor vector, Tensor x) {
  return appendUnitDims(withRank(vector, 1),
                        std::max<int64_t>(x.getRank() - 2, 0));
}

Integers latebind::onnx::getAxesFrom(Tensor x, int64_t first) {
  return llvm::to_vector(llvm::seq(first, std::max(first, x.getRank())));
}

Tensor latebind::onnx::moveAxis(Node &node, Tensor x, int64_t from,
                                int64_t to) {
  Integers order = getAxesFrom(x, 0);
  from = node.wrapAxis(from, x.getRank());
  to = node.wrapAxis(to, x.getRank());
  if (node.getBuilder().hasError())
    return x;
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return permute(x, order);
}

TensorList latebind::onnx::toList(Node &node, const Datum &sequence,
                                  TensorType itemType) {
  if (const auto *list = std::get_if<TensorList>(&sequence))
    return list->growing();
  const auto *known = std::get_if<Sequence>(&sequence);
  if (node.require(known, "a sequence is needed") && !known->items.empty())
    return TensorList::fromTensor(stack(known->items, 0), /*grows=*/true);
  node.require(static_cast<bool>(itemType), "the sequence is empty");
  return TensorList::reserve(Size(0).toScalar(node.getBuilder(), 32),
                             itemType ? itemType
                                      : RankedTensorType::get({}, getF32(node)),
                             /*grows=*/true);
}

Tensor latebind::onnx::wrapIndices(Tensor indices, Tensor size) {
  if (isNonNegative(indices))
    return indices;
  Tensor isNegative =
      foldCompare(Comparison::Less, indices, Operand(0).buildLike(indices));
  return foldSelect(isNegative,
                    indices + convert(size, indices.getElementType()), indices);
}

SizeList latebind::onnx::getSizes(Node &node, size_t input) {
  Tensor vector = node.getRanked(input, 0, 1);
  if (std::optional<Integers> known = findIntegers(vector))
    return SizeList(known->begin(), known->end());
  std::optional<int64_t> count = vector.getFacts().getTrackedCount();
  if (!node.require(count.has_value(), "the length of input " + Twine(input) +
                                           " must be known at compile time"))
    return {};
  return Size::itemsOf(reshape(vector, {*count}), *count);
}

Tensor latebind::onnx::flattenAt(Tensor x, int64_t axis) {
  SizeList sizes = Size::allOf(x);
  if (x.getBuilder().hasError())
    return x;
  return reshape(x, {productOf(ArrayRef(sizes).take_front(axis)),
                     productOf(ArrayRef(sizes).drop_front(axis))});
}

Tensor latebind::onnx::splitHeads(Tensor x, int64_t heads) {
  return permute(reshape(x, {Size::of(x, 0), Size::of(x, 1), heads,
                             Size::of(x, 2) / heads}),
                 {0, 2, 1, 3});
}

Tensor latebind::onnx::mergeHeads(Tensor x) {
  return reshape(permute(x, {0, 2, 1, 3}), {Size::of(x, 0), Size::of(x, 2),
                                            Size::of(x, 1) * Size::of(x, 3)});
}
