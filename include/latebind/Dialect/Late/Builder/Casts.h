//===- Casts.h - Conversions that mind a type's range -----------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_CASTS_H
#define LATEBIND_DIALECT_LATE_BUILDER_CASTS_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

/// Converts each element to the nearest value that `elementType` can hold.
Tensor saturateCast(Tensor x, mlir::Type elementType);

/// Converts intensities. Floats span [0, 1], and integers all that their type
/// holds above 0.
Tensor convertIntensities(Tensor x, mlir::Type elementType,
                          bool saturates = false);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_CASTS_H
