//===- Sparse.h - Sparse tensors as indices and values ----------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_SPARSE_H
#define LATEBIND_DIALECT_LATE_BUILDER_SPARSE_H

#include "latebind/Dialect/Late/Builder/Movement.h"
#include "latebind/Dialect/Late/Builder/Segments.h"

namespace latebind::graph {

/// Zeros of the shape `denseShape`, except for `values` at `indices`. The
/// indices are `[count, rank]`, and they and the shape are of i64. The rank
/// must be known from one of the two. An index outside the shape fails a call.
struct SparseTensor {
  Tensors getParts() const { return {indices, values, denseShape}; }

  Tensor indices, values, denseShape;
};

SparseTensor denseToSparse(Tensor x);
/// Puts `background` where there is no value. With `requiresOrder`, a call
/// fails unless the indices are in row-major order, with no repeats.
Tensor sparseToDense(const SparseTensor &x, Operand background = 0,
                     bool requiresOrder = false);

/// These two put the indices in row-major order. A transpose reverses the axes
/// by default.
SparseTensor sparseReorder(const SparseTensor &x);
SparseTensor sparseTranspose(const SparseTensor &x, const Axes &permutation);
SparseTensor sparseReshape(const SparseTensor &x, const Sizes &shape);
/// Keeps the values for which the vector `mask` is true.
SparseTensor sparseRetain(const SparseTensor &x, Tensor mask);

/// Gives each empty row `filler` as its first element, and puts the rows in
/// order. Returns the indices, the values, and which rows were empty.
Tensors fillEmptyRows(const SparseTensor &x, Tensor filler);

/// `terms` has a row for each of `indices`. This adds up the weighted terms
/// that share their first index. `Mean` then divides by the sum of the weights,
/// and `SqrtN` by their Euclidean norm. It takes no other kind but `Sum`.
Tensor combineSparseRows(SegmentKind kind, Tensor indices, Tensor terms,
                         std::optional<Tensor> weights = std::nullopt);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_SPARSE_H
