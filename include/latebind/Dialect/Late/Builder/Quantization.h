//===- Quantization.h - Floats as levels of a scale -------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_QUANTIZATION_H
#define LATEBIND_DIALECT_LATE_BUILDER_QUANTIZATION_H

#include "latebind/Dialect/Late/Builder/Elementwise.h"

namespace latebind::graph {

/// `range` has the lowest and the highest level.
Tensor quantize(Tensor x, Tensor scale, Tensor zeroPoint,
                const std::optional<mlir::SmallVector<int64_t>> &range = {});
Tensor dequantize(Tensor levels, Tensor scale, Tensor zeroPoint);

/// Returns `levels - zeroPoint` in i32. A product of two such tensors runs on
/// the narrow levels.
Tensor centerLevels(Tensor levels, Tensor zeroPoint);

/// `late.grouped_matmul`, for an `x` of any floats.
Tensor groupedMatmul(Tensor x, Tensor weights, Tensor scales, int64_t group,
                     bool roundsInput);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_QUANTIZATION_H
