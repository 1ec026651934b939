//===- Rules.h - The shape rules --------------------------------*- C++ -*-===//
//
// Each rule takes what is known of an op's operands and returns what follows
// for its result. It states what it needs of their sizes to the solver, and
// fails, after an error, if that cannot hold. The verifiers, the passes and the
// front ends all call these.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_SHAPE_RULES_H
#define LATEBIND_SHAPE_RULES_H

#include "latebind/Shape/ShapeSolver.h"

namespace latebind {

using InferredFacts = mlir::FailureOr<TensorFacts>;

/// Maps a negative axis to its place from the end, and checks its range.
mlir::FailureOr<int64_t> normalizeAxis(ShapeSolver &solver, int64_t axis,
                                       int64_t rank);
/// The same for several axes, which must differ. Keeps their order.
mlir::FailureOr<mlir::SmallVector<int64_t>>
normalizeAxes(ShapeSolver &solver, mlir::ArrayRef<int64_t> axes, int64_t rank);

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

InferredFacts inferBroadcast(ShapeSolver &solver,
                             mlir::ArrayRef<TensorFacts> operands);

/// The operations that are followed on the elements of small integer tensors.
enum class IntegerOp { Add, Sub, Mul, FloorDiv, FloorMod, Min, Max };

InferredFacts inferArithmetic(ShapeSolver &solver, IntegerOp op,
                              const TensorFacts &lhs, const TensorFacts &rhs);
InferredFacts inferNegation(ShapeSolver &solver, const TensorFacts &input);

InferredFacts inferMatmul(ShapeSolver &solver, const TensorFacts &lhs,
                          const TensorFacts &rhs, bool transposeLhs,
                          bool transposeRhs);

/// Without `axes`, reduces all of them.
InferredFacts inferReduce(ShapeSolver &solver, const TensorFacts &input,
                          std::optional<mlir::ArrayRef<int64_t>> axes,
                          bool keepDims, std::optional<IntegerOp> combiner);

/// These two give positions, as integers of `width` bits.
InferredFacts inferArgReduce(ShapeSolver &solver, const TensorFacts &input,
                             int64_t axis, unsigned width);
InferredFacts inferTopK(ShapeSolver &solver, const TensorFacts &input,
                        const TensorFacts &k, unsigned width);

/// For an op that works along `axis` and keeps the shape.
InferredFacts inferAlongAxis(ShapeSolver &solver, const TensorFacts &input,
                             int64_t axis);

//===----------------------------------------------------------------------===//
// Shapes as values
//===----------------------------------------------------------------------===//

/// Requires that an integer of `width` bits can hold each of `sizes`.
mlir::LogicalResult requireSizesFit(ShapeSolver &solver,
                                    mlir::ArrayRef<Dim> sizes, unsigned width);

InferredFacts inferShapeOf(ShapeSolver &solver, const TensorFacts &input,
                           unsigned width);

InferredFacts inferDim(ShapeSolver &solver, const TensorFacts &input,
                       int64_t axis);

InferredFacts inferExtract(ShapeSolver &solver, const TensorFacts &input,
                           int64_t position);

/// Merges `input` with a stated shape, whose unknown dims say nothing.
InferredFacts inferSetShape(ShapeSolver &solver, const TensorFacts &input,
                            const Dims &stated);

InferredFacts inferReshape(ShapeSolver &solver, const TensorFacts &input,
                           const TensorFacts &shape);

InferredFacts inferBroadcastTo(ShapeSolver &solver, const TensorFacts &input,
                               const TensorFacts &shape);

InferredFacts inferFill(ShapeSolver &solver, const TensorFacts &value,
                        const TensorFacts &shape);

InferredFacts inferGrow(ShapeSolver &solver, const TensorFacts &input,
                        const TensorFacts &shape);

/// Returns the one element of an integer tensor that must be a scalar.
mlir::FailureOr<Dim> getScalar(ShapeSolver &solver, const TensorFacts &tensor);

InferredFacts inferRange(ShapeSolver &solver, const TensorFacts &start,
                         const TensorFacts &limit, const TensorFacts &delta);

//===----------------------------------------------------------------------===//
// Data movement
//===----------------------------------------------------------------------===//

/// Without a `permutation`, reverses the dims.
InferredFacts
inferTranspose(ShapeSolver &solver, const TensorFacts &input,
               std::optional<mlir::ArrayRef<int64_t>> permutation);

InferredFacts inferExpandDims(ShapeSolver &solver, const TensorFacts &input,
                              int64_t axis);

/// Without `axes`, removes every dim of size 1.
InferredFacts inferSqueeze(ShapeSolver &solver, const TensorFacts &input,
                           std::optional<mlir::ArrayRef<int64_t>> axes);

InferredFacts inferConcat(ShapeSolver &solver,
                          mlir::ArrayRef<TensorFacts> inputs, int64_t axis);

InferredFacts inferStack(ShapeSolver &solver,
                         mlir::ArrayRef<TensorFacts> inputs, int64_t axis);

InferredFacts inferGather(ShapeSolver &solver, const TensorFacts &table,
                          const TensorFacts &indices, int64_t axis,
                          int64_t batchDims);

InferredFacts inferScatter(ShapeSolver &solver, const TensorFacts &base,
                           const TensorFacts &indices,
                           const TensorFacts &updates, int64_t depth);

/// One item between the brackets of a Python slice.
struct Subscript {
  enum class Kind { Index, Range, NewAxis, Ellipsis };

  Kind kind = Kind::Range;
  /// An `Index` has only a `begin`.
  std::optional<Dim> begin, end;
  int64_t step = 1;
};

/// The elements that a slice takes along one dim of its input.
struct SliceRange {
  Dim offset, size;
  int64_t step;
  /// The dim of the result that runs along it. An index has none.
  std::optional<int64_t> resultAxis;
};

using SlicePlan = mlir::SmallVector<SliceRange, 2>;

/// Returns the elements of `input` that `ranges` select, if they are known.
/// Each range is along the dim that is at its place in `axes`.
std::optional<Dims> selectElements(const TensorFacts &input,
                                   mlir::ArrayRef<int64_t> axes,
                                   mlir::ArrayRef<SliceRange> ranges);

/// The result's `plan` is a `SlicePlan`, with a range for each dim of `input`.
InferredFacts inferSlice(ShapeSolver &solver, const TensorFacts &input,
                         mlir::ArrayRef<Subscript> subscripts);

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

struct Padding {
  Dim before, after;
};

using PadPlan = mlir::SmallVector<Padding, 0>;

/// The result's `plan` is a `PadPlan`.
InferredFacts inferPad(ShapeSolver &solver, const TensorFacts &input,
                       const TensorFacts &amounts, const TensorFacts &value);

/// How a window moves over [batch, space..., channels], as `late.conv` says it.
struct Window {
  std::optional<mlir::ArrayRef<int64_t>> strides, dilations, padding;
  bool isSame;
};

/// The same for one dim of space, with the padding worked out.
struct WindowDim {
  Dim size;
  int64_t stride, dilation;
  Padding padding;
};

using WindowPlan = mlir::SmallVector<WindowDim, 0>;

/// The result's `plan` is a `WindowPlan`, for all three of these.
InferredFacts inferConv(ShapeSolver &solver, const TensorFacts &input,
                        const TensorFacts &filter, const Window &window,
                        int64_t groups);
/// Gives the filter that convolves `input` to the shape of `output`.
InferredFacts inferConvFilter(ShapeSolver &solver, const TensorFacts &input,
                              const TensorFacts &output,
                              mlir::ArrayRef<int64_t> sizes,
                              const Window &window, int64_t groups);
InferredFacts inferPool(ShapeSolver &solver, const TensorFacts &input,
                        mlir::ArrayRef<int64_t> sizes, const Window &window);

InferredFacts inferConvTranspose(ShapeSolver &solver, const TensorFacts &input,
                                 const TensorFacts &filter,
                                 const TensorFacts &shape,
                                 const Window &window);
InferredFacts inferChannelPool(ShapeSolver &solver, const TensorFacts &input,
                               int64_t size);
InferredFacts inferResize(ShapeSolver &solver, const TensorFacts &input,
                          const TensorFacts &sizes,
                          mlir::ArrayRef<int64_t> axes, bool mayBeEmpty);

} // namespace latebind

#endif // LATEBIND_SHAPE_RULES_H
