//===- Slices.h - Copies that could be views --------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_TENSOR_SLICES_H
#define LATEBIND_LIB_CODEGEN_TENSOR_SLICES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace latebind {

/// A `linalg.generic` that copies a box out of a tensor. That is how a slice
/// with steps of 1, or a gather at one index, is lowered.
struct CopiedSlice {
  static std::optional<CopiedSlice> match(mlir::Value tensor);

  /// Returns a `tensor.extract_slice` of the same box, just before `op`.
  mlir::Value createView() const;

  mlir::linalg::GenericOp op;
  mlir::Value source;
  /// For each dim of the source, where the box starts, or null for 0.
  llvm::SmallVector<mlir::Value> offsets;
  /// The dims of which the box has one index, and that the copy leaves out.
  llvm::SmallBitVector dropped;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_TENSOR_SLICES_H
