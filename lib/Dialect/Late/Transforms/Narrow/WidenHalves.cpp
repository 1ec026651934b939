//===- WidenHalves.cpp - Has ops on halves compute in f32 -----------------===//

#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"

#include "mlir/IR/PatternMatch.h"

namespace latebind::late {
#define GEN_PASS_DEF_WIDENHALVESPASS
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

bool late::computesOnHalves(Operation *op) {
  auto holdsHalves = [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    return tensor && isa<Float16Type, BFloat16Type>(tensor.getElementType());
  };
  auto scatter = dyn_cast<ScatterOp>(op);
  bool onlyMoves = op->hasTrait<Movement>() ||
                   isa<SelectOp, StopGradientOp, ShapeOp, DimOp>(op) ||
                   (scatter && !scatter.getKind());
  bool convertsThem =
      isa<CastOp, GroupedMatmulOp, WideningConvOp, WideningMatmulOp>(op);
  return isa<ShapeRuleOpInterface>(op) && !onlyMoves && !convertsThem &&
         llvm::any_of(op->getOperandTypes(), holdsHalves);
}

/// Returns the type in which values of `type` are computed.
static Type getWideType(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor || !isa<Float16Type, BFloat16Type>(tensor.getElementType()))
    return type;
  return tensor.clone(Float32Type::get(type.getContext()));
}

static void widen(RewriterBase &rewriter, Operation *op) {
  for (OpOperand &operand : op->getOpOperands()) {
    Value half = operand.get();
    Type wide = getWideType(half.getType());
    // What a loop does not change is cast outside it.
    rewriter.setInsertionPoint(
        half.getParentBlock()->findAncestorOpInBlock(*op));
    if (wide != half.getType())
      operand.set(CastOp::create(rewriter, op->getLoc(), wide, half));
  }
  rewriter.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    Type half = result.getType();
    result.setType(getWideType(half));
    if (result.getType() == half || result.use_empty())
      continue;
    auto rounded = CastOp::create(rewriter, op->getLoc(), half, result);
    result.replaceAllUsesExcept(rounded, rounded);
  }
}

namespace {
struct WidenHalves : latebind::late::impl::WidenHalvesPassBase<WidenHalves> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) {
      if (computesOnHalves(op))
        widen(rewriter, op);
    });
  }
};
} // namespace
