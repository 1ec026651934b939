//===- Layers.h - The weights that a layer reads ----------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_LAYERS_H
#define LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_LAYERS_H

#include "Operands.h"

#include "latebind/Support/Precision.h"

namespace latebind::late {

/// These take the op of a `Layer`. The rows of a table count as its columns.
mlir::ElementsAttr getLayerWeights(mlir::Operation *op);
std::optional<Columns> getLayerColumns(mlir::Operation *op);

/// Whether `op` only multiplies the last dim of its input by a matrix, and is
/// not too deep for a `late.grouped_matmul`.
bool suitsGroups(mlir::Operation *op, Precision precision);

} // namespace latebind::late

#endif // LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_LAYERS_H
