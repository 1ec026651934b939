//===- Creation.h - Tensors made from a few numbers -------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_CREATION_H
#define LATEBIND_DIALECT_LATE_BUILDER_CREATION_H

#include "latebind/Dialect/Late/Builder/Size.h"

namespace latebind::graph {

Tensor zeros(GraphBuilder &builder, mlir::Type elementType, const Sizes &shape);
/// Returns 0, 1 and so on, for each place along `axis` of `x`, in i32.
Tensor positionsAlong(Tensor x, int64_t axis);

/// Returns `count` evenly spaced points from `first` to `last`, along a new
/// dim at `axis`.
Tensor linspace(Tensor first, Tensor last, Tensor count, int64_t axis = 0);
/// Adds a dim of size `depth` at `axis`, which has `on` at each index and `off`
/// elsewhere. An index that is out of range gives only `off`.
Tensor oneHot(Tensor indices, Tensor depth, Tensor on, Tensor off,
              int64_t axis = -1);

/// Returns `count` numbers, which start at `first` and are `step` apart.
Tensor progression(Tensor first, Tensor step, Tensor count);
/// `range` for floats as well as integers.
Tensor arange(Operand first, Tensor limit, Operand step = 1);

/// Returns a matrix with ones on its diagonal, or with `batchShape` a batch of
/// such matrices.
Tensor eye(Tensor rows, Tensor columns, mlir::Type elementType,
           std::optional<Tensor> batchShape = std::nullopt);
/// Adds a last dim of size `width`, and is true in the first `lengths` places
/// of it. By default the width is the greatest of the lengths.
Tensor sequenceMask(Tensor lengths, std::optional<Tensor> width = std::nullopt);
/// Repeats each of `vectors` along the dims of all the others. With
/// `swapsFirstTwo`, the first runs along the columns and the second the rows.
Tensors meshgrid(mlir::ArrayRef<Tensor> vectors, bool swapsFirstTwo = false);

/// Returns the number of elements. One that the type cannot hold fails a call.
Tensor countElements(Tensor x, mlir::Type integerType);
/// Returns the shape that tensors of these two shapes broadcast to.
Tensor broadcastShapes(Tensor lhs, Tensor rhs);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_CREATION_H
