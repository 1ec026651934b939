//===- Reductions.h - Products, sums and windows ----------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_REDUCTIONS_H
#define LATEBIND_DIALECT_LATE_BUILDER_REDUCTIONS_H

#include "latebind/Dialect/Late/Builder/Movement.h"

namespace latebind::graph {

Tensor matmul(Tensor lhs, Tensor rhs, bool transposeLhs = false,
              bool transposeRhs = false);

Tensor reduce(late::Reduction kind, Tensor x, const Axes &axes,
              bool keepDims = false);
/// Reduces one axis, and leaves it with size 1 so that the result broadcasts.
Tensor sumAlong(Tensor x, int64_t axis);
Tensor maxAlong(Tensor x, int64_t axis);

Tensor argmax(Tensor x, int64_t axis, mlir::Type integerType);
Tensor argmin(Tensor x, int64_t axis, mlir::Type integerType);
/// Returns the positions, not the elements.
Tensor topK(Tensor x, Tensor k, mlir::Type integerType);
Tensor scan(late::Reduction kind, Tensor x, int64_t axis);

/// How a window moves, as `late.conv` says it. An empty list is the default.
struct WindowOptions {
  mlir::SmallVector<int64_t> strides, dilations, padding;
  bool isSame = false;
};

Tensor conv(Tensor x, Tensor filter, const WindowOptions &window = {},
            int64_t groups = 1);
Tensor convFilterGradient(Tensor x, Tensor seed, mlir::ArrayRef<int64_t> sizes,
                          const WindowOptions &window = {}, int64_t groups = 1);
Tensor pool(late::Reduction kind, Tensor x, mlir::ArrayRef<int64_t> sizes,
            const WindowOptions &window = {});

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_REDUCTIONS_H
