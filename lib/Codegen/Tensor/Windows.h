//===- Windows.h - What a window op can read directly -----------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_TENSOR_WINDOWS_H
#define LATEBIND_LIB_CODEGEN_TENSOR_WINDOWS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace latebind {

/// A `kernel.window` with this attribute reads levels of i8, and takes the
/// attribute from each. Its weights are i8 too, and it adds in i32. Its
/// epilogue is given the sum as an f32.
constexpr llvm::StringLiteral kZeroPointAttrName = "kernel.zero_point";

/// Returns the op that pads the input of `op` if it adds only the neutral
/// element, and only along dims that the window slides over.
mlir::tensor::PadOp findPadding(mlir::linalg::LinalgOp op);

/// If `op` slides a window over levels that were just made floats, replaces it
/// by a `kernel.window` that reads the levels, which take a quarter the memory.
void formWindowOnLevels(mlir::linalg::GenericOp op);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_TENSOR_WINDOWS_H
