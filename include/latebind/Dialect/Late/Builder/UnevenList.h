//===- UnevenList.h - Lists of tensors that differ in shape -----*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_UNEVENLIST_H
#define LATEBIND_DIALECT_LATE_BUILDER_UNEVENLIST_H

#include "latebind/Dialect/Late/Builder/TensorList.h"

namespace latebind::graph {

/// An immutable list whose items share only their rank, with the methods of
/// `TensorList`. It keeps the items end to end in one vector, and is slower.
/// An item that has not been written is zeros.
struct UnevenList {
  static UnevenList reserve(Tensor size, mlir::TensorType itemType,
                            bool grows = false);

  Tensor getSize() const { return table.size; }

  Tensor read(Tensor index) const;
  /// These two fail the call unless the items have one shape.
  Tensor gather(Tensor indices) const;
  Tensor stack() const;
  /// The items may differ in their first dim.
  std::pair<Tensor, Tensor> concat() const;

  UnevenList write(Tensor index, Tensor item) const;
  UnevenList scatter(Tensor indices, Tensor items) const;
  UnevenList split(Tensor x, Tensor lengths) const;

  /// Returns the parts of `values`, and then those of `table`.
  Tensors getParts() const;

  /// What holds for every item. The first write gives it a rank.
  mlir::TensorType itemType;
  /// A zero, and then the elements of each item in the order of writing.
  TensorList values;
  /// For each item, where it starts in `values` and then its sizes, in i32. An
  /// item starts at 0 until it is written.
  TensorList table;
};

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_UNEVENLIST_H
