//===- CountedKernel.h - What a profile asks of an op -----------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_PROFILE_COUNTEDKERNEL_H
#define LATEBIND_LIB_CODEGEN_PROFILE_COUNTEDKERNEL_H

#include "../Vector/KernelBuilder.h"

#include "mlir/IR/OpDefinition.h"

#include "latebind/Codegen/CountedKernel.h.inc"

namespace latebind {

/// Gives the interface to the `kernel` dialect's and linalg's ops.
void registerCountedKernelModels(mlir::DialectRegistry &registry);

/// Emits the number of elements that `buffer` has in memory, where those that a
/// broadcast repeats are one.
Index countElements(KernelBuilder &builder, mlir::Value buffer);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_PROFILE_COUNTEDKERNEL_H
