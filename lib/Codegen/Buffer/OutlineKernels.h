//===- OutlineKernels.h - A function for each distinct loop nest *- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_BUFFER_OUTLINEKERNELS_H
#define LATEBIND_LIB_CODEGEN_BUFFER_OUTLINEKERNELS_H

#include "mlir/IR/BuiltinOps.h"

namespace latebind {

/// Replaces each of `ops` by a call, and returns the new functions. Equal ops
/// share one.
llvm::SmallVector<mlir::Operation *>
outlineKernels(mlir::ModuleOp module, llvm::ArrayRef<mlir::Operation *> ops);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_BUFFER_OUTLINEKERNELS_H
