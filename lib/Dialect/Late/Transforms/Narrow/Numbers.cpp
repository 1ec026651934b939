//===- Numbers.cpp - Constants as numbers, and back -----------------------===//

#include "Numbers.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

DType late::getDTypeOfElements(Value tensor) {
  return *getDType(getElementTypeOrSelf(tensor));
}

bool late::hasOneElement(Value value) {
  auto type = cast<TensorType>(value.getType());
  return type.hasStaticShape() && type.getNumElements() == 1;
}

std::optional<float> late::readScalar(Value value) {
  ElementsAttr elements = getConstant(value);
  if (!elements || elements.getNumElements() != 1)
    return std::nullopt;
  return readNumbers<float>(elements).front();
}

Value Replacer::getLike(graph::Tensor x, Value old) {
  assert(!hasError() && "a rewrite builds only what fits");
  return withType(getOpBuilder(), getLocation(), x.getValue(), old.getType());
}

graph::Tensor Replacer::moveLike(Operation *movement, graph::Tensor x) {
  Operation *copy = getOpBuilder().clone(*movement);
  copy->setOperand(0, x.getValue());
  Value result = copy->getResult(0);
  result.setType(cast<TensorType>(result.getType()).clone(x.getElementType()));
  return wrap(result);
}

bool late::onlyRearranges(Operation *op) {
  return op && op->hasTrait<Movement>() &&
         !isa<PadOp, GrowOp, ConcatOp, StackOp, BroadcastToOp, FillOp>(op);
}

void late::eraseUnused(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>(
      [](ShapeRuleOpInterface op) {
        if (isOpTriviallyDead(op))
          op->erase();
      });
}
