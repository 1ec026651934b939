//===- Residuals.cpp - What a gradient needs of a region ------------------===//

#include "Residuals.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

bool Residuals::readsInnerSize(Operation *op) const {
  return isa<DimOp, ShapeOp>(op) && isInner(op->getOperand(0));
}

static bool isIntegerScalar(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return value.getType().isIndex() ||
         (type && type.getRank() == 0 && type.getElementType().isInteger());
}

DenseSet<Operation *> Residuals::findCheapOps() const {
  DenseSet<Operation *> invariant, cheap;
  auto isInvariant = [&](Value value) {
    return !isInner(value) || invariant.contains(value.getDefiningOp());
  };
  for (Operation &op : forward.without_terminator()) {
    if (op.getNumRegions() > 0 || !isMemoryEffectFree(&op))
      continue;
    if (readsInnerSize(&op) ? context.sizes.canFind(op.getOperand(0), owner)
                            : llvm::all_of(op.getOperands(), isInvariant))
      invariant.insert(&op);
    else if (readsInnerSize(&op) ||
             !(isa<ReshapeOp, ExpandDimsOp, SqueezeOp, SetShapeOp, TransposeOp,
                   ExtractOp>(op) ||
               (isa<SliceOp, GatherOp>(op) && isInvariant(op.getOperand(0))) ||
               llvm::all_of(op.getOperands(), isIntegerScalar)))
      continue;
    cheap.insert(&op);
  }
  return cheap;
}

Residuals::Residuals(Context &context, Operation *owner, Block &forward,
                     Block &backward)
    : context(context), owner(owner), forward(forward), backward(backward) {
  // A tensor is not saved for the sake of its size.
  DenseSet<Value> needed;
  backward.walk([&](Operation *op) {
    if (!readsInnerSize(op))
      return needed.insert_range(op->getOperands());
    op->moveBefore(forward.getTerminator());
  });

  DenseSet<Operation *> cheap = findCheapOps();
  auto keepIfNeeded = [&](ValueRange values) {
    for (Value value : values)
      if (needed.contains(value))
        residuals.push_back(value);
  };
  for (Operation &op : llvm::reverse(forward)) {
    if (!cheap.contains(&op)) {
      keepIfNeeded(op.getResults());
    } else if (llvm::any_of(op.getResults(), [&](Value result) {
                 return needed.contains(result);
               })) {
      redone.push_back(&op);
      if (!readsInnerSize(&op))
        needed.insert_range(op.getOperands());
    }
  }
  keepIfNeeded(forward.getArguments());

  GraphBuilder &b = context.builder;
  OpBuilder::InsertionGuard guard(b.getOpBuilder());
  b.getOpBuilder().setInsertionPoint(forward.getTerminator());
  for (Value value : residuals)
    saved.push_back(value.getType().isIndex()
                        ? Size(b.wrap(value)).toScalar(b, 64).getValue()
                        : value);
}

void Residuals::redo(Operation *op, IRMapping &mapping) const {
  GraphBuilder &b = context.builder;
  if (!readsInnerSize(op)) {
    b.getOpBuilder().clone(*op, mapping);
    return;
  }
  SizeList sizes = context.sizes.find(op->getOperand(0), owner);
  Value result = op->getResult(0);
  auto dim = dyn_cast<DimOp>(op);
  Tensor found =
      dim ? toIndex(b, sizes[(dim.getAxis() + sizes.size()) % sizes.size()])
          : dims(b, SmallVector<Operand>(sizes.begin(), sizes.end()),
                 b.wrap(result).getElementType());
  mapping.map(result, found.getValue());
}

void Residuals::rewrite(Operation *anchor,
                        function_ref<Tensor(size_t)> restore) {
  GraphBuilder &b = context.builder;
  OpBuilder::InsertionGuard guard(b.getOpBuilder());
  if (anchor)
    b.getOpBuilder().setInsertionPointAfter(anchor);
  else
    b.getOpBuilder().setInsertionPointToStart(&backward);
  IRMapping mapping;
  for (auto [position, value] : llvm::enumerate(residuals)) {
    Tensor restored = restore(position);
    if (value.getType().isIndex())
      restored = toIndex(b, restored);
    mapping.map(value, restored.getValue());
  }
  for (Operation *op : llvm::reverse(redone))
    if (!b.hasError())
      redo(op, mapping);
  if (b.hasError())
    return;
  backward.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      operand.set(mapping.lookupOrDefault(operand.get()));
  });
}
