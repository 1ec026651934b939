//===- ViewSteps.cpp - Read each step of a sequence where it lies ---------===//

#include "Slices.h"
#include "latebind/Codegen/Passes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace latebind {
#define GEN_PASS_DEF_VIEWSTEPSPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

/// A view of a tensor that the loop changes, or one that the loop carries on,
/// could make bufferization copy more than the step.
static bool isStepOfSequence(const CopiedSlice &slice) {
  auto loop = dyn_cast<scf::WhileOp>(slice.op->getParentOp());
  auto onlyReads = [](OpOperand &use) {
    auto user = dyn_cast<linalg::LinalgOp>(use.getOwner());
    return user ? user.isDpsInput(&use)
                : isa<tensor::ExtractOp>(use.getOwner());
  };
  return loop && loop.isDefinedOutsideOfLoop(slice.source) &&
         slice.dropped.count() == 1 &&
         !slice.dropped.test(slice.dropped.size() - 1) &&
         llvm::all_of(slice.op->getUses(), onlyReads);
}

namespace {
struct ViewStepsPass : latebind::impl::ViewStepsPassBase<ViewStepsPass> {
  void runOnOperation() override {
    getOperation()->walk([](linalg::GenericOp op) {
      std::optional<CopiedSlice> slice =
          op.getNumResults() == 1 ? CopiedSlice::match(op.getResult(0))
                                  : std::nullopt;
      if (!slice || !isStepOfSequence(*slice))
        return;
      op.getResult(0).replaceAllUsesWith(slice->createView());
      op.erase();
    });
  }
};
} // namespace
