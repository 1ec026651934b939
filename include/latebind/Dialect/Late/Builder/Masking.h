//===- Masking.h - As many rows as the data selects -------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_MASKING_H
#define LATEBIND_DIALECT_LATE_BUILDER_MASKING_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

/// Returns in i32 where `mask` is true, counting in row-major order.
Tensor truePositions(Tensor mask);
/// Returns in i64 a row of indices for each true element.
Tensor trueIndices(Tensor mask);

/// Merges the dims from `axis` on that `mask` covers, and keeps the slices
/// where it is true.
Tensor booleanMask(Tensor x, Tensor mask, int64_t axis = 0);
/// Returns the rows of `x` for each id below `count`.
Tensors partition(Tensor x, Tensor ids, int64_t count);

/// Returns in i32 the positions in the vector `x` of what `others` lacks.
Tensor findMissing(Tensor x, Tensor others);
/// Returns the distinct elements of a vector in the order in which they first
/// occur, and the position among them of each element.
std::pair<Tensor, Tensor> unique(Tensor x, mlir::Type integerType);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_MASKING_H
