//===- Matrices.h - Contractions, diagonals, bands --------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_MATRICES_H
#define LATEBIND_DIALECT_LATE_BUILDER_MATRICES_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

/// The cross product along the last dim, which has size 3.
Tensor cross(Tensor lhs, Tensor rhs);

// The matrices are the last two dims. `offset` counts the diagonals above the
// main one.

/// Keeps so many diagonals below and above the main one, or all of them for a
/// negative scalar, and puts zeros elsewhere.
Tensor bandPart(Tensor x, Tensor below, Tensor above);
Tensor diagonalMatrix(Tensor diagonal, int64_t offset = 0);
Tensor getDiagonal(Tensor x, int64_t offset = 0);
Tensor setDiagonal(Tensor x, Tensor diagonal);

/// Sums the products along each pair of axes. The result has the other dims of
/// `lhs`, and then those of `rhs`.
Tensor tensordot(Tensor lhs, Tensor rhs, mlir::ArrayRef<int64_t> lhsAxes,
                 mlir::ArrayRef<int64_t> rhsAxes);
/// Returns a tensor of twice the rank, which is `x` where the two halves of an
/// index are equal, and zero elsewhere.
Tensor diagonalTensor(Tensor x);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_MATRICES_H
