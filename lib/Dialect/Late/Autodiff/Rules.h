//===- Rules.h - The gradient of each op ------------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_AUTODIFF_RULES_H
#define LATEBIND_LIB_DIALECT_LATE_AUTODIFF_RULES_H

#include "Backward.h"

namespace latebind::autodiff {

/// Gives the operands of an op their share of its result's gradient.
using Rule = std::function<void(Site &)>;

/// Returns null if `op` is not in the table.
const Rule *findRule(mlir::Operation *op);

// The rules that are too long for the table.

// MovementRules.cpp
void pullBack(Site &s, late::TransposeOp op);
void pullBack(Site &s, late::ConcatOp op);
void pullBack(Site &s, late::StackOp op);
void pullBack(Site &s, late::PadOp op);
void pullBack(Site &s, late::GrowOp op);
void pullBack(Site &s, late::SliceOp op);
void pullBack(Site &s, late::GatherOp op);
void pullBack(Site &s, late::ScatterOp op);
void pullBack(Site &s, late::ResampleOp op);

// ReductionRules.cpp
void pullBack(Site &s, late::ReduceOp op);
void pullBack(Site &s, late::ScanOp op);

// MatrixRules.cpp
void pullBack(Site &s, late::MatmulOp op);
void pullBack(Site &s, late::FftOp op);
void pullBack(Site &s, late::SubstituteOp op);
void pullBack(Site &s, late::CholeskyOp op);
void pullBack(Site &s, late::EliminateOp op);

// WindowRules.cpp
void pullBack(Site &s, late::ConvOp op);
void pullBack(Site &s, late::ConvTransposeOp op);
void pullBack(Site &s, late::ConvFilterGradientOp op);
void pullBack(Site &s, late::PoolOp op);
void pullBack(Site &s, late::DilatedPoolOp op);

// ControlFlowRules.cpp
void pullBack(Backward &outer, late::IfOp op);
void pullBack(Backward &outer, late::WhileOp op);
void pullBack(Backward &outer, late::CustomGradientOp op);

/// Returns the gradient of a table, given that of a gather from it.
Adjoint::Rows ungather(graph::Tensor table, graph::Tensor indices,
                       graph::Tensor seed, int64_t axis, int64_t batchDims = 0);

/// Returns a possibly negative axis of `x` as it counts from the start.
inline int64_t fromStart(int64_t axis, graph::Tensor x) {
  return axis < 0 ? axis + x.getRank() : axis;
}

} // namespace latebind::autodiff

#endif // LATEBIND_LIB_DIALECT_LATE_AUTODIFF_RULES_H
