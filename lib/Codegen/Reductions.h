//===- Reductions.h - Recognizes the forms of a reduction -------*- C++ -*-===//

#ifndef LATEBIND_CODEGEN_REDUCTIONS_H
#define LATEBIND_CODEGEN_REDUCTIONS_H

#include "latebind/Dialect/Kernel/KernelOps.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace latebind {

/// Returns the op by which a reduction adds a term to its result, if that is
/// all it does with the result.
mlir::Operation *findCombiner(mlir::Block &body);

/// Returns what an iteration contributes through `combiner`.
mlir::Value getTerm(mlir::Operation *combiner);

/// A reduction that `kernel.matmul` can express.
struct MatmulForm {
  mlir::OpOperand *lhs, *rhs;
  kernel::ProductTypes types;
  bool isDistance;
};
std::optional<MatmulForm> matchMatmul(mlir::linalg::LinalgOp op);

/// A reduction that `kernel.window` can express.
struct WindowForm {
  bool isWeighted, isMaximum;
};
std::optional<WindowForm> matchWindow(mlir::linalg::LinalgOp op);

} // namespace latebind

#endif // LATEBIND_CODEGEN_REDUCTIONS_H
