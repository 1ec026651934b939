//===- Tape.cpp - Keeps a value of each turn of a loop --------------------===//

#include "Tape.h"

#include "latebind/Dialect/Late/Builder/Creation.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

Tape::Tape(GraphBuilder &builder, TensorType itemType,
           const std::optional<SizeList> &shape, std::optional<Tensor> turns)
    : grows(!turns) {
  if (!shape) {
    uneven = UnevenList::reserve(Size(0).toScalar(builder, 32), itemType,
                                 /*grows=*/true);
    inits = uneven->getParts();
    types = uneven->values.getPartTypes();
    types.append(uneven->table.getPartTypes());
    return;
  }
  inits = {zeros(builder, itemType.getElementType(),
                 join({turns ? Size(*turns) : 0, *shape}))};
  SmallVector<int64_t> sizes = {ShapedType::kDynamic};
  llvm::append_range(sizes, itemType.getShape());
  types = {itemType.clone(sizes)};
}

UnevenList Tape::getUneven(ArrayRef<Tensor> parts) const {
  return {uneven->itemType, uneven->values.withParts(parts.take_front(2)),
          uneven->table.withParts(parts.drop_front(2))};
}

Tensors Tape::write(ArrayRef<Tensor> parts, Tensor turn, Tensor item) const {
  if (uneven)
    return getUneven(parts).write(turn, item).getParts();
  TensorList list = TensorList::fromTensor(parts.front(), grows);
  if (grows)
    list.size = turn;
  return {list.write(turn, item).getAllRows()};
}

Tensor Tape::read(ArrayRef<Tensor> parts, Tensor turn) const {
  return uneven ? getUneven(parts).read(turn)
                : slice(parts.front(), Slice::at(turn));
}
