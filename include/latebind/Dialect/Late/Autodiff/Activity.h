//===- Activity.h - What a gradient flows through ---------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_AUTODIFF_ACTIVITY_H
#define LATEBIND_DIALECT_LATE_AUTODIFF_ACTIVITY_H

#include "latebind/Dialect/Late/IR/LateOps.h"

namespace latebind::autodiff {

/// Finds the *active* values of a `late.gradient`: those that depend on one of
/// its sources, and that one of its targets depends on, in a way that has a
/// derivative. The op may be in a model that is still being built.
class Activity {
public:
  explicit Activity(late::GradientOp op);

  bool isActive(mlir::Value value) const { return active.contains(value); }
  /// Whether a gradient flows from `value` into the op that gives it.
  bool flowsFrom(mlir::Value value) const {
    return isActive(value) && varied.contains(value);
  }

private:
  llvm::DenseSet<mlir::Value> active;
  /// The values that are computed from an active one.
  llvm::DenseSet<mlir::Value> varied;
};

} // namespace latebind::autodiff

#endif // LATEBIND_DIALECT_LATE_AUTODIFF_ACTIVITY_H
