//===- MovementPatterns.h - Moves each element only once --------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_TENSOR_MOVEMENTPATTERNS_H
#define LATEBIND_LIB_CODEGEN_TENSOR_MOVEMENTPATTERNS_H

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace latebind {

/// Adds patterns that remove the temporary between two slices or gathers, and
/// between two concatenations.
void populateMovementPatterns(mlir::RewritePatternSet &patterns);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_TENSOR_MOVEMENTPATTERNS_H
