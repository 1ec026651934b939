//===- TensorList.h - Lists of tensors of one shape -------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_TENSORLIST_H
#define LATEBIND_DIALECT_LATE_BUILDER_TENSORLIST_H

#include "latebind/Dialect/Late/Builder/Size.h"

namespace latebind::graph {

/// An immutable list whose items are the rows of one tensor. A write returns a
/// new list, and the compiler does it in place if the old one is not used
/// again. An item that has not been written is zeros.
///
/// The shape of the items may stay open until the first write. For items that
/// differ in shape, see `UnevenList`.
struct TensorList {
  /// `size` is an integer scalar. In a list that `grows`, a write past the end
  /// makes room. In any other, it fails the call.
  static TensorList reserve(Tensor size, mlir::TensorType itemType,
                            bool grows = false);
  static TensorList fromTensor(Tensor rows, bool grows = false);

  bool grows() const { return !fixedSize; }
  TensorList growing() const;
  /// Adds to what is known of the items, for a read that is built before the
  /// first write.
  TensorList withItemShape(mlir::ArrayRef<int64_t> shape) const;

  Tensor read(Tensor index) const;
  Tensor gather(Tensor indices) const;
  Tensor stack() const;
  /// Returns the items end to end, and in i64 the length of each.
  std::pair<Tensor, Tensor> concat() const;

  TensorList write(Tensor index, Tensor item) const;
  TensorList scatter(Tensor indices, Tensor items) const;
  TensorList push(Tensor item) const { return growing().write(size, item); }
  /// Writes to each place in turn as many rows of `x` as `lengths` says.
  TensorList split(Tensor x, Tensor lengths) const;
  TensorList resize(Tensor newSize) const;

  /// Returns a tensor with a row for each item, and perhaps more.
  Tensor getAllRows() const;

  /// A loop or a branch carries a list as its rows and its size. The types are
  /// loose enough for the list to grow. The items must have a known rank.
  Tensors getParts() const;
  mlir::SmallVector<mlir::Type> getPartTypes() const;
  TensorList withParts(mlir::ArrayRef<Tensor> parts) const;

  mlir::TensorType itemType;
  /// A scalar of i32.
  Tensor size;
  /// For a list that does not grow, the size as an `index`. It is made with the
  /// list, where the compiler can see that a loop does not change it.
  std::optional<Tensor> fixedSize;
  /// Nothing, or a tensor with no rows, until the first write. A list that
  /// grows has rows to spare.
  std::optional<Tensor> rows;
  /// Whether `rows` is sure to hold all the items.
  bool isAllocated = false;
};

/// Returns the type of one row of `x`.
mlir::TensorType getRowType(Tensor x);
/// Returns the type that has what both say of a list's items. If they disagree,
/// this sets the builder's error, with `x` as the operand at fault.
mlir::TensorType mergeItemTypes(mlir::TensorType held, mlir::TensorType given,
                                Tensor x);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_TENSORLIST_H
