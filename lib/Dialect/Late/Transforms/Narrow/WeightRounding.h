//===- WeightRounding.h - Weights of f32 in fewer bits ----------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_WEIGHTROUNDING_H
#define LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_WEIGHTROUNDING_H

#include "Operands.h"

#include "latebind/Dialect/Late/Transforms/Precision.h"

namespace latebind::late {

/// The weights of 4 bits that share a scale.
inline constexpr int64_t kNibbleGroup = 32;

using Rounded = LayerLowering::Rounded;

/// Keeps the shape.
Rounded roundToHalves(mlir::ElementsAttr weights, DType dtype);

/// These two give the weights and scales of a `late.grouped_matmul`.
Rounded roundToByteRows(mlir::ElementsAttr weights, const Columns &columns);
Rounded roundToNibbleRows(mlir::ElementsAttr weights, const Columns &columns);

/// Keeps the shape, and gives scales that broadcast to it. They are large
/// enough that every CPU can use its fastest kernel.
Rounded roundInPlace(mlir::ElementsAttr weights, const Columns &columns);

} // namespace latebind::late

#endif // LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_WEIGHTROUNDING_H
