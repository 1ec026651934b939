//===- Solvers.h - Linear systems and factorizations ------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_SOLVERS_H
#define LATEBIND_DIALECT_LATE_BUILDER_SOLVERS_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

// The matrices are the last two dims, and must be square. The dims before them
// broadcast.

/// Returns `x` such that `matmul(matrix, x)` is `right`. A singular matrix
/// fails the call, here and in the next two.
Tensor solve(Tensor matrix, Tensor right);
/// Reads only the lower triangle of `matrix`, or else only the upper one.
Tensor solveTriangular(Tensor matrix, Tensor right, bool isLower);
Tensor invertMatrix(Tensor matrix);

Tensor determinant(Tensor matrix);
/// Returns the sign of the determinant, and the logarithm of its size.
std::pair<Tensor, Tensor> logDeterminant(Tensor matrix);

/// Returns the lower triangular factor of a positive definite matrix, of which
/// it reads only the lower triangle.
Tensor cholesky(Tensor matrix);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_SOLVERS_H
