//===- Slicing.h - Cuts a tensor into parts ---------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_SLICING_H
#define LATEBIND_DIALECT_LATE_BUILDER_SLICING_H

#include "latebind/Dialect/Late/Builder/Size.h"

namespace latebind::graph {

/// Each part is an op of its own, so their number has a limit.
constexpr int64_t kMaxParts = 1'000'000;

/// Returns the `count` slices along `axis`, each without that dim.
Tensors unstack(Tensor x, int64_t axis, int64_t count);
/// Cuts `axis` into `count` parts of one size.
Tensors splitEvenly(Tensor x, int64_t axis, int64_t count);
/// Cuts `axis` into parts of these sizes. One of them may be -1, and that part
/// takes what the others leave.
Tensors split(Tensor x, int64_t axis, mlir::ArrayRef<Size> sizes);

/// Takes `sizes[i]` elements from `begin[i]` on along each dim, or the rest of
/// the dim for a size of -1. The box must lie within `x`: unlike `slice`, this
/// does not stop at the end of a dim.
Tensor sliceBox(Tensor x, Tensor begin, Tensor sizes);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_SLICING_H
