//===- Residuals.h - What a gradient needs of a region ----------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_AUTODIFF_RESIDUALS_H
#define LATEBIND_LIB_DIALECT_LATE_AUTODIFF_RESIDUALS_H

#include "Backward.h"

namespace latebind::autodiff {

/// The gradient of a branch or a loop is first built as if it could see into
/// the forward region. This mends that. A value that is cheap to compute again
/// is computed again, and the others, the *residuals*, are saved.
class Residuals {
public:
  /// `owner` is the op that `forward` belongs to.
  Residuals(Context &context, mlir::Operation *owner, mlir::Block &forward,
            mlir::Block &backward);

  /// Returns the tensors of the forward block that have to be saved.
  mlir::ArrayRef<mlir::Value> getSaved() const { return saved; }

  /// Has the backward block use `restore(i)` in place of saved tensor `i`. That
  /// is built after `anchor`, or if it is null at the start of the block.
  void rewrite(mlir::Operation *anchor,
               mlir::function_ref<graph::Tensor(size_t)> restore);

private:
  bool isInner(mlir::Value value) const {
    return value.getParentBlock() == &forward;
  }
  bool readsInnerSize(mlir::Operation *op) const;
  llvm::DenseSet<mlir::Operation *> findCheapOps() const;
  void redo(mlir::Operation *op, mlir::IRMapping &mapping) const;

  Context &context;
  mlir::Operation *owner;
  mlir::Block &forward, &backward;
  /// Each residual, and the tensor that it is saved as.
  mlir::SmallVector<mlir::Value> residuals, saved;
  /// The ops to compute again, from the last to the first.
  mlir::SmallVector<mlir::Operation *> redone;
};

} // namespace latebind::autodiff

#endif // LATEBIND_LIB_DIALECT_LATE_AUTODIFF_RESIDUALS_H
