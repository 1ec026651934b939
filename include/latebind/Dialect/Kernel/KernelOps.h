//===- KernelOps.h - The kernel dialect and its ops -------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_KERNEL_KERNELOPS_H
#define LATEBIND_DIALECT_KERNEL_KERNELOPS_H

#include "latebind/Support/DType.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "latebind/Dialect/Kernel/KernelOpsDialect.h.inc"

namespace latebind::kernel {

/// The element types that a product reads, and the one in which it adds.
struct ProductTypes {
  DType lhs, rhs, accumulated;
};

} // namespace latebind::kernel

#define GET_ATTRDEF_CLASSES
#include "latebind/Dialect/Kernel/KernelAttrs.h.inc"

#define GET_OP_CLASSES
#include "latebind/Dialect/Kernel/KernelOps.h.inc"

#endif // LATEBIND_DIALECT_KERNEL_KERNELOPS_H
