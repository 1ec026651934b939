//===- TiledProducts.h - Which products get tiles, and how ------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_TENSOR_TILEDPRODUCTS_H
#define LATEBIND_LIB_CODEGEN_TENSOR_TILEDPRODUCTS_H

#include "../Reductions.h"

namespace latebind {

/// Returns whether `op` is to become a `kernel.matmul`.
bool shouldTile(mlir::linalg::LinalgOp op, const MatmulForm &form);

/// Returns the `short_steps` of such a product.
int64_t countShortSteps(mlir::linalg::LinalgOp op, const MatmulForm &form);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_TENSOR_TILEDPRODUCTS_H
