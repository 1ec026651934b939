//===- Adjoint.h - A gradient that is being summed --------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_AUTODIFF_ADJOINT_H
#define LATEBIND_LIB_DIALECT_LATE_AUTODIFF_ADJOINT_H

#include "latebind/Dialect/Late/Builder/Size.h"

namespace latebind::autodiff {

/// The gradient of one value, as the terms that its uses have given so far.
/// Some terms are kept in a form that is cheaper to add than a whole tensor.
struct Adjoint {
  /// A term that is zero but for a run of static length along one axis.
  struct Piece {
    int64_t axis, offset;
    graph::Tensor part;
  };
  /// A term that is zero but for some rows. The dims up to `axis` count as one,
  /// in which each of `updates` is added at its one of `indices`.
  struct Rows {
    int64_t axis;
    graph::Tensor indices, updates;
  };
  /// The term `lhs^T @ rhs`, in which all dims but the last are summed over.
  struct Product {
    graph::Tensor build() const;

    graph::Tensor lhs, rhs;
  };

  bool empty() const {
    return !whole && pieces.empty() && rows.empty() && products.empty();
  }
  void add(graph::Tensor term) { whole = whole ? *whole + term : term; }
  /// Adds the terms of `other`, in the form that they have.
  void add(const Adjoint &other);

  /// Returns the sum of the terms, which has the shape of `like`.
  graph::Tensor build(graph::Tensor like);

  std::optional<graph::Tensor> whole;
  mlir::SmallVector<Piece, 0> pieces;
  mlir::SmallVector<Rows, 0> rows;
  mlir::SmallVector<Product, 0> products;
};

/// `like` may be a variable's reference.
graph::Tensor zerosLike(graph::Tensor like);

/// Adds zeros before and after `part` along `axis`, up to `length`.
graph::Tensor placeAlong(graph::Tensor part, int64_t axis,
                         const graph::Size &offset, const graph::Size &length);

} // namespace latebind::autodiff

#endif // LATEBIND_LIB_DIALECT_LATE_AUTODIFF_ADJOINT_H
