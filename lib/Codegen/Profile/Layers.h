//===- Layers.h - The user's layers that a kernel stands for ----*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_PROFILE_LAYERS_H
#define LATEBIND_LIB_CODEGEN_PROFILE_LAYERS_H

#include "mlir/IR/Operation.h"

#include <string>

namespace latebind {

/// Returns the locations of the layers that were fused into `op`, one for each.
/// The first is the layer that the others follow. A layer is known by its name,
/// or else by its line.
llvm::SmallVector<mlir::Location> findLayers(mlir::Operation *op);

/// Returns the name of a layer, or else its "file:line", or "".
std::string describeLayer(mlir::Location location);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_PROFILE_LAYERS_H
