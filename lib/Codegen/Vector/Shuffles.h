//===- Shuffles.h - Moves of lanes among several vectors --------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_SHUFFLES_H
#define LATEBIND_LIB_CODEGEN_VECTOR_SHUFFLES_H

#include "mlir/IR/Builders.h"

namespace latebind {

inline int64_t getLaneCount(mlir::Value vector) {
  return mlir::cast<mlir::VectorType>(vector.getType()).getNumElements();
}

/// Returns a vector of `count` lanes, each of which is the lane that `pick`
/// names in the concatenation of `sources`. Those have one type.
mlir::Value pickLanes(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange sources,
                      int64_t count, llvm::function_ref<int64_t(int64_t)> pick);

/// Cuts both vectors into blocks of `size` lanes, and swaps the odd blocks of
/// `first` with the even blocks of `second`. This is one step of a transpose.
std::pair<mlir::Value, mlir::Value> swapBlocks(mlir::ImplicitLocOpBuilder &b,
                                               mlir::Value first,
                                               mlir::Value second,
                                               int64_t size);

/// Transposes as many `rows` as each has lanes.
void transposeSquare(mlir::ImplicitLocOpBuilder &b,
                     llvm::MutableArrayRef<mlir::Value> rows);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_SHUFFLES_H
