//===- GroupedRows.h - The input of a grouped product -----------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_GROUPEDROWS_H
#define LATEBIND_LIB_CODEGEN_VECTOR_GROUPEDROWS_H

#include "KernelBuilder.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

namespace latebind {

/// A block of rows of the input, on the stack and padded to whole groups. If
/// the op rounds its input, the elements are levels.
class GroupedRows {
public:
  /// The elements that are rounded at once, on any CPU. A group has whole
  /// pieces.
  static constexpr int64_t kPiece = 16;

  /// Returns how many rows a block may have.
  static int64_t getCapacity(kernel::GroupedMatmulOp op);

  /// `weightOffset` is how much too high each weight will be when multiplied.
  GroupedRows(KernelBuilder &b, kernel::GroupedMatmulOp op,
              int64_t weightOffset);

  /// Makes the elements at `source` the block's `row`.
  void store(Address source, Index row);

  Address getElements(Index row, Index group) const {
    return elements + (row * groups + group) * groupSize;
  }
  mlir::Value loadScale(Index row, Index group) const {
    return b.loadScalar(scales + row * groups + group);
  }
  /// Returns the number to start a group's sums from, which makes up for the
  /// offset of the weights.
  mlir::Value loadStart(Index row, Index group) const {
    return b.loadScalar(starts + row * groups + group);
  }

private:
  void storeGroup(Address source, int64_t count, Index row, Index group);
  mlir::Value findPeak(mlir::ValueRange pieces);

  KernelBuilder &b;
  kernel::GroupedMatmulOp op;
  int64_t weightOffset, groups, groupSize;
  Address elements, scales, starts;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_GROUPEDROWS_H
