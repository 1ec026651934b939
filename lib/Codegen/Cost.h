//===- Cost.h - How long an elementwise body takes --------------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_COST_H
#define LATEBIND_LIB_CODEGEN_COST_H

#include "mlir/IR/Block.h"

namespace latebind {

/// Returns the rough time that the ops of a scalar `body` take for one vector,
/// where an addition takes 1.
int64_t estimateWork(mlir::Block &body);

/// Returns the same in cycles, with the time to load and store its arguments.
int64_t estimateCycles(mlir::Block &body);

/// Returns whether `body` has a function that takes a long chain of ops, each
/// of which waits for the one before.
bool hasPolynomial(mlir::Block &body);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_COST_H
