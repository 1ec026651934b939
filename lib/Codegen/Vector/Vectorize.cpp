//===- Vectorize.cpp - Emit vector loops for each kernel ------------------===//

#include "../MicroKernels/MicroKernel.h"
#include "../PassTarget.h"
#include "Emitters.h"
#include "latebind/Codegen/Passes.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace latebind {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

namespace {
struct VectorizePass
    : TargetPass<latebind::impl::VectorizePassBase<VectorizePass>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    WalkResult checked =
        getOperation().walk([&](DestinationStyleOpInterface op) -> WalkResult {
          auto matmul = dyn_cast<kernel::MatmulOp>(op.getOperation());
          if (isa<kernel::KernelDialect>(op->getDialect()) &&
              (!op.hasPureBufferSemantics() || (matmul && !matmul.getTiling())))
            return op.emitOpError(
                "must have buffers, and any tiling, to be vectorized");
          auto grouped = dyn_cast<kernel::GroupedMatmulOp>(op.getOperation());
          if (grouped && !grouped.getPacked())
            return op.emitOpError("must be packed to be vectorized");
          return matmul ? verifyHasMicroKernel(matmul, target) : success();
        });
    if (checked.wasInterrupted())
      return signalPassFailure();

    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto generic = dyn_cast<linalg::LinalgOp>(op);
      if (generic ? !canEmitLinalg(generic)
                  : !isa<kernel::KernelDialect>(op->getDialect()) ||
                        !isa<DestinationStyleOpInterface, kernel::RowsOp>(op))
        return WalkResult::advance();
      emit(op);
      op->erase();
      return WalkResult::skip();
    });
  }

  void emit(Operation *kernel) {
    TypeSwitch<Operation *>(kernel)
        .Case([&](linalg::LinalgOp op) { emitLinalg(op, target); })
        .Case([&](kernel::MatmulOp op) { emitMatmul(op, target); })
        .Case([&](kernel::AttentionOp op) { emitAttention(op, target); })
        .Case(
            [&](kernel::GroupedMatmulOp op) { emitGroupedMatmul(op, target); })
        .Case([&](kernel::SparseMatmulOp op) { emitSparseMatmul(op, target); })
        .Case([&](kernel::RowsOp op) { emitRows(op, target); })
        .Case([&](kernel::WindowOp op) { emitWindow(op, target); })
        .Case([&](kernel::WinogradOp op) { emitWinograd(op, target); });
  }
};
} // namespace
