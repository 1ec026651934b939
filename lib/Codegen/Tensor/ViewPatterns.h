//===- ViewPatterns.h - Lets fusion see through views -----------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_TENSOR_VIEWPATTERNS_H
#define LATEBIND_LIB_CODEGEN_TENSOR_VIEWPATTERNS_H

namespace mlir {
class AffineMap;
class RewritePatternSet;
} // namespace mlir

namespace latebind {
namespace native {
class ReshapeOp;
} // namespace native

/// If `op` only adds or drops dims of size 1, returns the subscripts of its
/// source in terms of those of its result.
mlir::AffineMap matchUnitReshape(native::ReshapeOp op);

/// Adds patterns that move `native.stretch`, and a `native.reshape` that only
/// adds or drops dims of size 1, out from between two `linalg` ops.
void populateViewPatterns(mlir::RewritePatternSet &patterns);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_TENSOR_VIEWPATTERNS_H
