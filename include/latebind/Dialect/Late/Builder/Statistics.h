//===- Statistics.h - Reductions of several steps ---------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_STATISTICS_H
#define LATEBIND_DIALECT_LATE_BUILDER_STATISTICS_H

#include "latebind/Dialect/Late/Builder/Movement.h"

namespace latebind::graph {

Tensor variance(Tensor x, const Axes &axes, bool keepDims = false);
Tensor logSumExp(Tensor x, const Axes &axes, bool keepDims = false);
Tensor euclideanNorm(Tensor x, const Axes &axes, bool keepDims = false);
/// `order` is positive, and may be infinite.
Tensor vectorNorm(Tensor x, double order, const Axes &axes,
                  bool keepDims = false);
/// Returns the greatest along `maxAxis` of the sums of absolute values along
/// `sumAxis`. That is a matrix's norm of order 1, or else of infinite order.
Tensor matrixNorm(Tensor x, int64_t sumAxis, int64_t maxAxis,
                  bool keepDims = false);

/// Divides by the Euclidean norm, whose square is taken as at least `epsilon`.
Tensor l2Normalize(Tensor x, const Axes &axes, Operand epsilon);
/// Scales `x` down where its Euclidean norm is above `limit`.
Tensor clipByNorm(Tensor x, const Axes &axes, Operand limit);

/// A running sum or product. An exclusive one leaves out each element itself.
Tensor accumulate(late::Reduction kind, Tensor x, int64_t axis,
                  bool isExclusive, bool isReversed);

/// The running `logSumExp` along an axis that counts from the start.
Tensor accumulateLogSumExp(Tensor x, int64_t axis);
/// Tells whether all the elements along `axes` are finite.
Tensor areFinite(Tensor x, const Axes &axes);
/// Returns in i64 how many elements are not zero.
Tensor countNonzero(Tensor x, const Axes &axes, bool keepDims = false);
/// The Euclidean norm of all the elements of `tensors`, which cannot be empty.
Tensor globalNorm(mlir::ArrayRef<Tensor> tensors);
/// Scales all of `tensors` down by one factor if their `norm` is above `limit`.
/// An infinite norm makes every element NaN.
Tensors clipByGlobalNorm(mlir::ArrayRef<Tensor> tensors, Tensor norm,
                         Operand limit);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_STATISTICS_H
