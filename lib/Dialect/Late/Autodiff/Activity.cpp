//===- Activity.cpp - What a gradient flows through -----------------------===//

#include "latebind/Dialect/Late/Autodiff/Activity.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::late;

static bool isReal(Value value) {
  return isa<FloatType, RefType>(getElementTypeOrSelf(value));
}

static Value getYielded(Region &region, unsigned position) {
  return region.front().getTerminator()->getOperand(position);
}

static SmallVector<Value> getCarried(WhileOp loop, unsigned position) {
  return {loop.getInits()[position],
          getYielded(loop.getBodyRegion(), position)};
}

/// Returns the values that the gradient of `result` flows to.
static SmallVector<Value> getInputs(OpResult result) {
  using Values = SmallVector<Value>;
  unsigned position = result.getResultNumber();
  return llvm::TypeSwitch<Operation *, Values>(result.getOwner())
      .Case<StopGradientOp, FloorOp, CeilOp, RoundOp, FloorDivOp>(
          [](auto) { return Values(); })
      .Case([&](IfOp op) {
        return Values{getYielded(op.getThenRegion(), position),
                      getYielded(op.getElseRegion(), position)};
      })
      .Case([&](WhileOp op) { return getCarried(op, position); })
      .Case([](CustomGradientOp op) { return Values(op.getInputs()); })
      .Case([](GradientOp op) {
        return Values(op.getOperands().take_front(op.getTargets().size() +
                                                  op.getSeeds().size()));
      })
      // Levels are followed, so that they give an error and not a zero.
      .Case<QuantizeOp, DequantizeOp>(
          [](Operation *op) { return Values(op->getOperands()); })
      .Default([&](Operation *op) {
        if (isReal(result))
          return llvm::filter_to_vector<6>(op->getOperands(), isReal);
        return op->hasTrait<Movement>() ? Values{op->getOperand(0)} : Values();
      });
}

/// A loop around `op` runs it anew in each turn, so that what the loop carries
/// has no history.
static SmallVector<Value> getInputs(BlockArgument argument, GradientOp op) {
  auto loop = dyn_cast_if_present<WhileOp>(argument.getOwner()->getParentOp());
  if (!loop || loop->isAncestor(op))
    return {};
  return getCarried(loop, argument.getArgNumber());
}

Activity::Activity(GradientOp op) {
  DenseSet<Value> stops(llvm::from_range, op.getStops());
  DenseMap<Value, SmallVector<Value, 2>> dependents;
  SetVector<Value> useful(llvm::from_range, op.getTargets());
  for (size_t next = 0; next < useful.size(); ++next) {
    Value value = useful[next];
    if (stops.contains(value))
      continue;
    auto result = dyn_cast<OpResult>(value);
    for (Value input : result ? getInputs(result)
                              : getInputs(cast<BlockArgument>(value), op)) {
      dependents[input].push_back(value);
      useful.insert(input);
    }
  }

  SmallVector<Value> pending(op.getSources());
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (!useful.contains(value) || !active.insert(value).second)
      continue;
    varied.insert_range(dependents[value]);
    pending.append(dependents[value]);
  }
}
