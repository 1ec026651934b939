//===- TensorBuilder.h - Builds linalg from symbolic shapes -----*- C++ -*-===//

#ifndef LATEBIND_CONVERSION_LATETOLINALG_TENSORBUILDER_H
#define LATEBIND_CONVERSION_LATETOLINALG_TENSORBUILDER_H

#include "Scalars.h"

#include "latebind/Dialect/Late/Analysis/DimBuilder.h"

#include "mlir/IR/AffineMap.h"

namespace latebind::late {

/// A lowered tensor, with what its type no longer says.
struct Tensor {
  int64_t getRank() const { return dims.size(); }

  mlir::Value value;
  Dims dims;
  DType dtype;
};

/// The few shapes of computation that every tensor op is made of.
class TensorBuilder {
public:
  /// Computes an element from those of the inputs. It must not call back into
  /// the `TensorBuilder`, whose sizes belong outside the loop.
  using Body = mlir::function_ref<mlir::Value(mlir::ImplicitLocOpBuilder &,
                                              mlir::ValueRange)>;

  TensorBuilder(mlir::Location loc, mlir::OpBuilder &builder, DimBuilder &dims)
      : builder(loc, builder), dims(dims) {}

  mlir::ImplicitLocOpBuilder &getBuilder() { return builder; }

  mlir::Value getIndex(const Dim &dim);
  mlir::SmallVector<mlir::OpFoldResult> getSizes(mlir::ArrayRef<Dim> shape);

  /// Gives `value` the static sizes of `shape`.
  Tensor wrap(mlir::Value value, Dims shape, DType dtype);

  Tensor empty(Dims shape, DType dtype);
  Tensor full(Dims shape, DType dtype, mlir::Value element);
  Tensor reshape(const Tensor &input, Dims shape);

  /// Returns `whole` with `part` written into it at `offsets`.
  Tensor insert(const Tensor &part, Tensor whole, mlir::ArrayRef<Dim> offsets);

  /// Repeats the dims of `input` that differ from `shape`, and so must be 1 at
  /// run time if they differ then.
  Tensor stretch(const Tensor &input, Dims shape);

  /// Computes each element of the result from the inputs' elements that `maps`
  /// pick for it.
  Tensor generate(mlir::ArrayRef<Tensor> inputs,
                  mlir::ArrayRef<mlir::AffineMap> maps, Dims shape, DType dtype,
                  Body body);

  /// The same for inputs that are broadcast to `shape`.
  Tensor map(mlir::ArrayRef<Tensor> inputs, Dims shape, DType dtype, Body body);

  /// Combines into each element of `init` the terms that `body` computes along
  /// the loops that `initMap` leaves out.
  Tensor accumulate(mlir::ArrayRef<Tensor> inputs,
                    mlir::ArrayRef<mlir::AffineMap> maps, Tensor init,
                    mlir::AffineMap initMap, Combiner combiner, Body body);

  /// Adds to `init` the products of two operands, each first converted to its
  /// dtype. `maps` has a map for each of the three.
  Tensor sumProducts(const Tensor &lhs, const Tensor &rhs,
                     mlir::ArrayRef<mlir::AffineMap> maps, const Tensor &init);

  /// Removes `axes`.
  Tensor reduce(const Tensor &input, mlir::ArrayRef<int64_t> axes,
                Combiner combiner);
  /// Leaves `axes` with size 1.
  Tensor reduceKeepingDims(const Tensor &input, mlir::ArrayRef<int64_t> axes,
                           Combiner combiner);
  /// Reduces everything to one element, not a tensor.
  mlir::Value reduceToScalar(const Tensor &input, Combiner combiner);

private:
  mlir::ImplicitLocOpBuilder builder;
  DimBuilder &dims;
};

} // namespace latebind::late

#endif // LATEBIND_CONVERSION_LATETOLINALG_TENSORBUILDER_H
