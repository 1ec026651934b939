//===- Movement.h - Shapes, and moving elements -----------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_MOVEMENT_H
#define LATEBIND_DIALECT_LATE_BUILDER_MOVEMENT_H

#include "latebind/Dialect/Late/Builder/Elementwise.h"

namespace latebind::graph {

/// A list of axes, or nothing for an op's default.
using Axes = std::optional<mlir::SmallVector<int64_t>>;

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

/// A vector of integers, such as a shape: a tensor, or a list of numbers and
/// scalars.
class Sizes {
public:
  /*implicit*/ Sizes(Tensor vector) : vector(vector) {}
  /*implicit*/ Sizes(std::initializer_list<Operand> items) : items(items) {}
  template <typename List,
            typename = decltype(std::declval<const List &>().begin())>
  /*implicit*/ Sizes(const List &list) : items(list.begin(), list.end()) {}

  Tensor build(GraphBuilder &builder) const;

private:
  std::optional<Tensor> vector;
  mlir::SmallVector<Operand> items;
};

Tensor shape(Tensor x, mlir::Type integerType);
/// The whole shape, and one size, in i64. Inference follows arithmetic on them.
Tensor shapeOf(Tensor x);
Tensor sizeOf(Tensor x, int64_t axis);
Tensors sizesOf(Tensor x);

/// These go from tensors to values of type `index`, and back. `dims` makes a
/// vector, or if `isScalar` a scalar.
Tensor dim(Tensor x, int64_t axis);
Tensor extract(Tensor x, int64_t position);
Tensor toIndex(GraphBuilder &builder, Operand scalar);
Tensor dims(GraphBuilder &builder, mlir::ArrayRef<Operand> sizes,
            mlir::Type integerType, bool isScalar = false);

//===----------------------------------------------------------------------===//
// Other shapes for the same elements
//===----------------------------------------------------------------------===//

/// `late.set_shape`. Without `sizes` it states nothing, and only copies `x`.
Tensor setShape(Tensor x,
                const std::optional<mlir::SmallVector<int64_t>> &sizes);
Tensor reshape(Tensor x, const Sizes &shape);
Tensor broadcastTo(Tensor x, const Sizes &shape);
Tensor expandDims(Tensor x, int64_t axis);
Tensor squeeze(Tensor x, const Axes &axes);
Tensor transpose(Tensor x, const Axes &permutation);

//===----------------------------------------------------------------------===//
// Making, joining and picking
//===----------------------------------------------------------------------===//

Tensor fill(Tensor value, const Sizes &shape);
Tensor grow(Tensor x, const Sizes &shape, bool early = false);
/// One of the three must be a tensor.
Tensor range(Operand start, Operand limit, Operand delta = 1);
Tensor random(Tensor key, const Sizes &shape, mlir::Type elementType);
/// `amounts` is `[rank, 2]`.
Tensor pad(Tensor x, Tensor amounts, Operand value = 0);
Tensor concat(mlir::ArrayRef<Tensor> inputs, int64_t axis);
Tensor stack(mlir::ArrayRef<Tensor> inputs, int64_t axis);
Tensor gather(Tensor table, Tensor indices, int64_t axis = 0,
              int64_t batchDims = 0);
Tensor scatter(Tensor base, Tensor indices, Tensor updates,
               std::optional<late::Reduction> kind = std::nullopt);
/// The first `depth` dims of `base` count as one.
Tensor scatterMerged(Tensor base, int64_t depth, Tensor indices, Tensor updates,
                     std::optional<late::Reduction> kind = std::nullopt);

/// One item between the brackets of a Python slice.
struct Slice {
  using Bound = std::optional<Operand>;

  static Slice at(Operand index) {
    return {late::SubscriptKind::Index, index, {}, 1};
  }
  static Slice range(Bound begin, Bound end, int64_t step = 1) {
    return {late::SubscriptKind::Range, begin, end, step};
  }
  static Slice all() { return range({}, {}); }
  static Slice newAxis() { return {late::SubscriptKind::NewAxis, {}, {}, 1}; }
  static Slice ellipsis() { return {late::SubscriptKind::Ellipsis, {}, {}, 1}; }

  late::SubscriptKind kind;
  Bound begin, end;
  int64_t step;
};

Tensor slice(Tensor x, mlir::ArrayRef<Slice> items);
/// Applies `item` to one axis, which may be negative.
Tensor sliceAxis(Tensor x, int64_t axis, const Slice &item);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_MOVEMENT_H
