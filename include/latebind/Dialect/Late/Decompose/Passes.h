//===- Passes.h - Replaces composite ops ------------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_DECOMPOSE_PASSES_H
#define LATEBIND_DIALECT_LATE_DECOMPOSE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace latebind::late {

/// Gives each composite op its model of `CompositeOpInterface`.
void registerDecompositions(mlir::DialectRegistry &registry);

/// Builds the decomposition of `op` before it, and has that take over its uses.
mlir::LogicalResult decomposeUses(mlir::Operation *op);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "latebind/Dialect/Late/Decompose/Passes.h.inc"

} // namespace latebind::late

#endif // LATEBIND_DIALECT_LATE_DECOMPOSE_PASSES_H
