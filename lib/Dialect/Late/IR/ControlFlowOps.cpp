//===- ControlFlowOps.cpp - Branches and loops ----------------------------===//

#include "latebind/Dialect/Late/IR/LateOps.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

LogicalResult WhileOp::verify() {
  for (TypeRange types :
       {TypeRange(getInits()), TypeRange(getConditionRegion().getArguments()),
        TypeRange(getBodyRegion().getArguments())})
    if (!areCompatible(types, getResultTypes()))
      return emitOpError() << "carries (" << getResultTypes()
                           << "), but takes (" << types << ")";
  return success();
}

void YieldOp::build(OpBuilder &, OperationState &) {}

LogicalResult YieldOp::verify() {
  Operation *parent = (*this)->getParentOp();
  SmallVector<Type> wanted(parent->getResultTypes());
  if (isa<WhileOp>(parent) &&
      (*this)->getParentRegion() == &parent->getRegion(0))
    wanted = {RankedTensorType::get({}, IntegerType::get(getContext(), 1))};
  if (auto custom = dyn_cast<CustomGradientOp>(parent))
    wanted = getGradientTypes(custom.getInputs());
  if (!areCompatible(getOperandTypes(), wanted))
    return emitOpError() << "yields (" << getOperandTypes()
                         << "), but its parent needs (" << wanted << ")";
  return success();
}

LogicalResult AssertOp::verify() {
  if (getSuffixes().size() != getValues().size())
    return emitOpError("needs one suffix for each value");
  return success();
}
