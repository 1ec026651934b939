//===- Cost.h - What a kernel spends its time on ----------------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_COST_H
#define LATEBIND_LIB_CODEGEN_COST_H

#include "mlir/IR/Block.h"

namespace latebind {

/// How far ahead weights are fetched, to cover the latency of memory.
constexpr int64_t kPrefetchBytes = 2048;
/// With this many rows a thread can read all the weights without waiting. It
/// then keeps to rows that it wrote itself, and that are in its own cache.
constexpr int64_t kAmpleRows = 32;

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
