//===- NarrowIndices.h - Index arithmetic in 32 bits ------------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_LLVM_NARROWINDICES_H
#define LATEBIND_LIB_CODEGEN_LLVM_NARROWINDICES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace latebind {

/// Has `kernel`, whose loops are branches already, compute in i32 the indices
/// that follow from its buffers' sizes. No buffer of a 32-bit target has 2 GiB.
void narrowIndices(mlir::func::FuncOp kernel);

/// A broadcast may have more elements than its buffer. Makes `entry` fail if
/// one has more than a buffer could.
void checkBroadcasts(mlir::func::FuncOp entry);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_LLVM_NARROWINDICES_H
