//===- Matrix.h - Products and copies within a larger kernel ----*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_MATRIX_H
#define LATEBIND_LIB_CODEGEN_VECTOR_MATRIX_H

#include "KernelBuilder.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

namespace latebind {

struct CpuTarget;

/// A block of elements in memory.
struct Matrix {
  /// Returns the matrix whose rows follow one another from `start`.
  static Matrix dense(Address start, IndexLike rows, IndexLike columns);

  Matrix transposed() const {
    return {start, columns, rows, columnStride, rowStride};
  }

  Address start;
  Index rows, columns, rowStride, columnStride;
};

/// Stores each column of `from` as `height` consecutive elements, repeating its
/// last row to fill them. `height` is a multiple of `lanes`, and `to` has room
/// for such a multiple of columns.
void storeColumns(const Matrix &from, Address to, int64_t height,
                  int64_t lanes);

/// Stores the product of each row of `matrix` with a `vector` that is padded
/// with zeros. The rows are contiguous, and their length is static. `to` has
/// room for a multiple of `lanes`.
void storeDotProducts(const Matrix &matrix, Address vector, Address to,
                      int64_t lanes);

/// A product of two blocks, with no more depth than its tiling takes at once.
struct BlockProduct {
  /// Emits the tiles of a `kernel.matmul`, for the current thread alone.
  void emit(const CpuTarget &target) const;

  Matrix lhs, rhs, result;
  kernel::TilingAttr tiling;
  /// Stack memory for a copy of a panel, or null if `rhs` is one packed panel.
  mlir::Value panelCopy = {};
  /// If present, each element of the old result is multiplied by its element of
  /// this, and added to the product.
  std::optional<Matrix> decay = {};
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_MATRIX_H
