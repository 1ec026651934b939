//===- Decompose.cpp - Replaces composite ops -----------------------------===//

#include "Decompositions.h"

#include "latebind/Dialect/Late/Decompose/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace latebind::late {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "latebind/Dialect/Late/Decompose/Passes.h.inc"
} // namespace latebind::late

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

void late::registerDecompositions(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, LateDialect *) {
    attachActivations(*context);
    attachAttention(*context);
    attachConvTranspose(*context);
    attachEinsum(*context);
    attachLosses(*context);
    attachNormalizations(*context);
    attachPooling(*context);
    attachQuantization(*context);
    attachRecurrent(*context);
    attachResize(*context);
    attachVariables(*context);
  });
}

LogicalResult late::decomposeUses(Operation *op) {
  auto composite = dyn_cast<CompositeOpInterface>(op);
  if (!composite)
    return op->emitOpError("has no decomposition");
  graph::GraphBuilder builder(op->getContext());
  builder.setLocation(op->getLoc());
  builder.getOpBuilder().setInsertionPoint(op);
  SmallVector<Value> values = composite.decompose(builder);
  if (std::optional<graph::BuildError> error = builder.takeError())
    return error->emit();
  for (auto [result, value] : llvm::zip_equal(op->getResults(), values))
    if (!result.use_empty())
      result.replaceAllUsesWith(withType(builder.getOpBuilder(), op->getLoc(),
                                         value, result.getType()));
  return success();
}

static LogicalResult decompose(Operation *op) {
  if (failed(decomposeUses(op)))
    return failure();
  op->erase();
  return success();
}

namespace {
struct Decompose : late::impl::DecomposePassBase<Decompose> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    DecomposePassBase::getDependentDialects(registry);
    registerDecompositions(registry);
  }

  bool isKept(Operation *op) {
    auto whole = dyn_cast<OwnKernelOpInterface>(op);
    return (keepKernels && whole && whole.hasKernel()) ||
           (awaitFolding && isa<GroupedMatmulOp>(op));
  }

  void runOnOperation() override {
    for (bool foundAny = true; std::exchange(foundAny, false);) {
      WalkResult result = getOperation().walk([&](Operation *op) {
        if (!op->hasTrait<Composite>() || isKept(op))
          return WalkResult::advance();
        foundAny = true;
        return WalkResult(decompose(op));
      });
      if (result.wasInterrupted())
        return signalPassFailure();
    }
  }
};
} // namespace
