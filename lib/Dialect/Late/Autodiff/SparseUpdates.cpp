//===- SparseUpdates.cpp - Updates only the rows that were read -----------===//

#include "SparseUpdates.h"

#include "latebind/Dialect/Late/Builder/Movement.h"
#include "latebind/Dialect/Late/Builder/Structure.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::autodiff;
using namespace latebind::graph;
using namespace latebind::late;

/// Returns the scatters that make `value` from zeros, the last one first.
static SmallVector<ScatterOp> matchRows(Value value) {
  SmallVector<ScatterOp> scatters;
  while (auto op = value.getDefiningOp<ScatterOp>()) {
    if (op.getKind() != Reduction::Sum)
      return {};
    scatters.push_back(op);
    value = op.getBase();
  }
  auto fill = value.getDefiningOp<FillOp>();
  if (!fill || !matchPattern(fill.getInput(), m_AnyZeroFloat()))
    return {};
  return scatters;
}

/// Rewrites the owner of `use`, whose value `scatters` make. Returns the new
/// result, if there is one.
static Value rewriteUse(OpOperand &use, ArrayRef<ScatterOp> scatters) {
  Operation *op = use.getOwner();
  GraphBuilder b(op->getContext());
  b.setLocation(op->getLoc());
  b.getOpBuilder().setInsertionPoint(op);
  auto addRows = [&](Value base, function_ref<Tensor(Tensor)> change) {
    Tensor sum = b.wrap(base);
    for (ScatterOp rows : llvm::reverse(scatters))
      sum = scatterMerged(sum, rows.getDepth(), b.wrap(rows.getIndices()),
                          change(b.wrap(rows.getUpdates())), Reduction::Sum);
    return sum.getValue();
  };
  auto keep = [](Tensor rows) { return rows; };
  Value zeros = ScatterOp(scatters.back()).getBase();
  bool isLast = use.getOperandNumber() == op->getNumOperands() - 1;
  Value other = op->getOperand(isLast ? 0 : op->getNumOperands() - 1);
  auto type = cast<TensorType>(use.get().getType());
  bool isTable = other.getType() == type && type.hasStaticShape();
  bool isScalar = other.getType() == type.clone(ArrayRef<int64_t>());

  Value result;
  if (isa<NegOp>(op))
    result = addRows(zeros, neg);
  else if (isa<MulOp>(op) && isScalar)
    result = addRows(zeros, [&](Tensor rows) { return rows * b.wrap(other); });
  else if (isa<DivOp>(op) && isScalar && !isLast)
    result = addRows(zeros, [&](Tensor rows) { return rows / b.wrap(other); });
  else if (isa<AddOp>(op) && isTable)
    result = addRows(other, keep);
  else if (isa<SubOp>(op) && isTable && isLast)
    result = addRows(other, neg);
  else if (isa<AssignAddOp>(op))
    assign(b.wrap(other),
           b.wrap(addRows(
               ReadOp::create(b.getOpBuilder(), op->getLoc(), type, other),
               keep)));
  else
    return nullptr;
  if (result)
    op->getResult(0).replaceAllUsesWith(result);
  op->erase();
  return result;
}

void autodiff::keepSparse(Value gradient) {
  for (SmallVector<Value> pending = {gradient}; !pending.empty();) {
    Value value = pending.pop_back_val();
    SmallVector<ScatterOp> scatters = matchRows(value);
    if (scatters.empty())
      continue;
    for (Operation *user :
         SetVector<Operation *>(llvm::from_range, value.getUsers())) {
      OpOperand &use = *llvm::find_if(user->getOpOperands(), [&](OpOperand &o) {
        return o.get() == value;
      });
      if (Value result = rewriteUse(use, scatters))
        pending.push_back(result);
    }
  }
}
