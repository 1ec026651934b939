//===- Sorting.h - Orders elements, and searches ----------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_SORTING_H
#define LATEBIND_DIALECT_LATE_BUILDER_SORTING_H

#include "latebind/Dialect/Late/Builder/Size.h"

namespace latebind::graph {

/// The order is stable.
Tensor sort(Tensor x, int64_t axis = -1, bool isDescending = false);
/// Returns where each sorted element comes from, in i32.
Tensor argsort(Tensor x, int64_t axis = -1, bool isDescending = false);
/// Returns in i32 where the first `count` elements of each sorted row along the
/// last axis come from.
Tensor orderRows(Tensor x, bool isDescending, const Size &count);
/// Returns element `n`, a scalar, of each sorted row along the last axis.
Tensor nthElement(Tensor x, Tensor n, bool isDescending = false);

/// Tells for each row of the matrix `scores` whether fewer than `k` of them are
/// above its target's. That is false if any of them is not finite.
Tensor inTopK(Tensor scores, Tensor targets, Tensor k);

/// Returns in i32 where each of `values` would go in its row of `table`, which
/// is sorted: before the elements that equal it, or else after them.
Tensor searchSorted(Tensor table, Tensor values, bool isAfterEquals = false);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_SORTING_H
