//===- NeuralRules.h - Shape rules of layers --------------------*- C++ -*-===//

#ifndef LATEBIND_SHAPE_NEURALRULES_H
#define LATEBIND_SHAPE_NEURALRULES_H

#include "latebind/Shape/Rules.h"

namespace latebind {

// An operand that is a pointer is null if the op leaves it out.

/// For layer and RMS normalization.
InferredFacts inferNormalization(ShapeSolver &solver, const TensorFacts &input,
                                 const TensorFacts *scale,
                                 const TensorFacts *offset,
                                 mlir::ArrayRef<int64_t> axes);

InferredFacts inferGroupNorm(ShapeSolver &solver, const TensorFacts &input,
                             const TensorFacts *scale,
                             const TensorFacts *offset, int64_t groups,
                             int64_t axis);

InferredFacts inferAttention(ShapeSolver &solver, const TensorFacts &query,
                             TensorFacts key, TensorFacts value,
                             const TensorFacts *bias, const TensorFacts *mask,
                             bool isCausal, int64_t headsPerKey);

InferredFacts inferGroupedMatmul(ShapeSolver &solver, const TensorFacts &input,
                                 const TensorFacts &weights,
                                 const TensorFacts &scales, int64_t group,
                                 int64_t levelsPerByte);

InferredFacts inferSparseLoss(ShapeSolver &solver, const TensorFacts &logits,
                              const TensorFacts &labels);
InferredFacts inferBinaryLoss(ShapeSolver &solver, const TensorFacts &logits,
                              const TensorFacts &labels);

struct RecurrentFacts {
  const TensorFacts &input, &kernel, &recurrentKernel;
  const TensorFacts *bias, *recurrentBias, *lengths, *hidden;
  const TensorFacts *cell = nullptr, *peepholes = nullptr;
};

/// Returns the shape of the outputs, `[time, batch, units]`.
mlir::FailureOr<Dims>
inferRecurrent(ShapeSolver &solver, const RecurrentFacts &layer, int64_t gates);

} // namespace latebind

#endif // LATEBIND_SHAPE_NEURALRULES_H
