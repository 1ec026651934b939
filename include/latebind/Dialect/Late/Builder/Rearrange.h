//===- Rearrange.h - The same elements in other places ----------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_REARRANGE_H
#define LATEBIND_DIALECT_LATE_BUILDER_REARRANGE_H

#include "latebind/Dialect/Late/Builder/Size.h"

namespace latebind::graph {

/// `transpose`, unless the axes are in order already.
Tensor permute(Tensor x, mlir::ArrayRef<int64_t> axes);
/// Either axis may be negative.
Tensor swapAxes(Tensor x, int64_t first, int64_t second);
/// Adds `count` dims of size 1 at the end.
Tensor appendUnitDims(Tensor x, int64_t count);

Tensor reverse(Tensor x, mlir::ArrayRef<int64_t> axes);
/// Reverses the first `lengths[i]` steps of sequence `i`.
Tensor reverseSequences(Tensor x, Tensor lengths, int64_t timeAxis,
                        int64_t batchAxis = 0);
/// `shifts` has a number of places for each of `axes`.
Tensor roll(Tensor x, Tensor shifts, mlir::ArrayRef<int64_t> axes);

/// `multiples` has a number of copies for each dim.
Tensor tile(Tensor x, Tensor multiples);
/// Repeats each slice along `axis`. `counts` is a scalar, or has one for each.
Tensor repeat(Tensor x, Tensor counts, int64_t axis);
/// Pads with the tensor's mirror image. `amounts` is `[rank, 2]`.
Tensor mirrorPad(Tensor x, Tensor amounts, bool repeatsEdge);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_REARRANGE_H
