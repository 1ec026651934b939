//===- NativeOps.h - The native dialect and its ops -------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_NATIVE_NATIVEOPS_H
#define LATEBIND_DIALECT_NATIVE_NATIVEOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir {
class PatternRewriter;
} // namespace mlir

#include "latebind/Dialect/Native/NativeOpsDialect.h.inc"

#define GET_OP_CLASSES
#include "latebind/Dialect/Native/NativeOps.h.inc"

#endif // LATEBIND_DIALECT_NATIVE_NATIVEOPS_H
