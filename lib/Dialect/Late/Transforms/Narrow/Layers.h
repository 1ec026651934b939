//===- Layers.h - The weights that a layer reads ----------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_LAYERS_H
#define LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_LAYERS_H

#include "Operands.h"

namespace latebind::late {

/// These take the op of a `Layer`. The rows of a table count as its columns.
mlir::ElementsAttr getLayerWeights(mlir::Operation *op);
std::optional<Columns> getLayerColumns(mlir::Operation *op);

/// Whether `op` multiplies the last dim of its input by a matrix, and does
/// nothing else.
bool isDense(mlir::Operation *op);

} // namespace latebind::late

#endif // LATEBIND_LIB_DIALECT_LATE_TRANSFORMS_NARROW_LAYERS_H
