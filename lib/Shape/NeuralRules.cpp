//===- NeuralRules.cpp - Shape rules of layers ----------------------------===//

#include "latebind/Shape/NeuralRules.h"

using namespace mlir;
using namespace latebind;

/// Requires that `operand`, if there is one, has the shape `wanted`.
static LogicalResult requireOperandShape(ShapeSolver &solver, StringRef name,
                                         const TensorFacts *operand,
                                         const Dims &wanted) {
  if (!operand)
    return success();
  if (!operand->hasRank()) {
    solver.learnRank(*operand, wanted.size());
    return success();
  }
  return solver.requireSameShape(*operand->dims, wanted,
                                 ShapeMessage()
                                     << name << " must have shape " << wanted
                                     << ", not " << *operand->dims);
}

/// Requires that `operand`, if there is one, broadcasts to `shape`.
static LogicalResult requireOperandFits(ShapeSolver &solver, StringRef name,
                                        const TensorFacts *operand,
                                        const Dims &shape) {
  if (!operand || !operand->hasRank())
    return success();
  ShapeMessage message;
  message << name << " of shape " << *operand->dims
          << " cannot be broadcast to " << shape;
  if (failed(solver.requireAtLeast(shape.size(), operand->getRank(), message)))
    return failure();
  for (auto [from, to] :
       llvm::zip(llvm::reverse(*operand->dims), llvm::reverse(shape)))
    if (failed(solver.requireBroadcastsTo(from, to, message)))
      return failure();
  return success();
}

//===----------------------------------------------------------------------===//
// Normalizations
//===----------------------------------------------------------------------===//

InferredFacts latebind::inferNormalization(ShapeSolver &solver,
                                           const TensorFacts &input,
                                           const TensorFacts *scale,
                                           const TensorFacts *offset,
                                           ArrayRef<int64_t> axes) {
  if (input.hasRank() &&
      (failed(normalizeAxes(solver, axes, input.getRank())) ||
       failed(requireOperandFits(solver, "a scale", scale, *input.dims)) ||
       failed(requireOperandFits(solver, "an offset", offset, *input.dims))))
    return failure();
  return input.withoutElements();
}

InferredFacts latebind::inferGroupNorm(ShapeSolver &solver,
                                       const TensorFacts &input,
                                       const TensorFacts *scale,
                                       const TensorFacts *offset,
                                       int64_t groups, int64_t axis) {
  if (!input.hasRank())
    return input.withoutElements();
  FailureOr<int64_t> place = normalizeAxis(solver, axis, input.getRank());
  if (failed(place))
    return failure();
  if (*place == 0)
    return solver.emitError() << "axis 0 is the batch, and not the channels";
  Dim channels = (*input.dims)[*place];
  if (failed(solver.requireEqual(
          solver.floorDiv(channels, groups) * groups, channels,
          ShapeMessage() << "cannot split " << channels << " channels into "
                         << groups << " groups")) ||
      failed(requireOperandShape(solver, "the scale", scale, {channels})) ||
      failed(requireOperandShape(solver, "the offset", offset, {channels})))
    return failure();
  return input.withoutElements();
}

//===----------------------------------------------------------------------===//
// Attention
//===----------------------------------------------------------------------===//

/// Gives `shared`, the keys or the values, a head for each of the queries'.
static LogicalResult repeatHeads(ShapeSolver &solver, const TensorFacts &query,
                                 TensorFacts &shared, int64_t headsPerKey) {
  if (query.getRank() < 3 || shared.getRank() < 3)
    return solver.emitError() << "heads_per_key needs operands with a dim of "
                                 "heads, so of rank 3 or more";
  const Dim &wanted = query.dims->end()[-3];
  Dim &heads = shared.dims->end()[-3];
  if (failed(solver.requireEqual(
          heads * headsPerKey, wanted,
          ShapeMessage() << wanted << " query heads cannot share " << heads
                         << " heads, " << headsPerKey << " to each")))
    return failure();
  heads = wanted;
  return success();
}

InferredFacts latebind::inferAttention(ShapeSolver &solver,
                                       const TensorFacts &query,
                                       TensorFacts key, TensorFacts value,
                                       const TensorFacts *bias,
                                       const TensorFacts *mask, bool isCausal,
                                       int64_t headsPerKey) {
  if (!query.hasRank() || !key.hasRank() || !value.hasRank())
    return TensorFacts::unranked();
  if (headsPerKey > 1 &&
      (failed(repeatHeads(solver, query, key, headsPerKey)) ||
       failed(repeatHeads(solver, query, value, headsPerKey))))
    return failure();
  InferredFacts scores = inferMatmul(solver, query, key, /*transposeLhs=*/false,
                                     /*transposeRhs=*/true);
  if (failed(scores) ||
      failed(requireOperandFits(solver, "a bias", bias, *scores->dims)) ||
      failed(requireOperandFits(solver, "a mask", mask, *scores->dims)))
    return failure();
  const Dim &queries = scores->dims->end()[-2], &keys = scores->dims->back();
  if (isCausal &&
      failed(solver.requireAtLeast(
          keys, queries,
          ShapeMessage() << "causal attention has " << queries
                         << " queries, but only " << keys << " keys")))
    return failure();
  return inferMatmul(solver, *scores, value, /*transposeLhs=*/false,
                     /*transposeRhs=*/false);
}

//===----------------------------------------------------------------------===//
// Losses
//===----------------------------------------------------------------------===//

InferredFacts latebind::inferSparseLoss(ShapeSolver &solver,
                                        const TensorFacts &logits,
                                        const TensorFacts &labels) {
  if (!logits.hasRank()) {
    if (labels.hasRank())
      solver.learnRank(logits, labels.getRank() + 1);
    return labels.withoutElements();
  }
  if (failed(inferAlongAxis(solver, logits, -1)))
    return failure();
  Dims batch(ArrayRef(*logits.dims).drop_back());
  if (failed(requireOperandShape(solver, "the labels", &labels, batch)))
    return failure();
  return TensorFacts::ranked(batch);
}

InferredFacts latebind::inferBinaryLoss(ShapeSolver &solver,
                                        const TensorFacts &logits,
                                        const TensorFacts &labels) {
  if (logits.hasRank() &&
      failed(requireOperandShape(solver, "the labels", &labels, *logits.dims)))
    return failure();
  return logits.withoutElements();
}

//===----------------------------------------------------------------------===//
// Recurrent layers
//===----------------------------------------------------------------------===//

/// Returns the dims of `operand`, which must have rank `rank`. Those of an
/// unranked one are new symbols.
static FailureOr<Dims> getDimsOfRank(ShapeSolver &solver, StringRef name,
                                     const TensorFacts &operand, int64_t rank) {
  if (failed(requireOperandShape(solver, name, &operand,
                                 Dims(rank, Dim::unknown()))))
    return failure();
  if (operand.hasRank())
    return *operand.dims;
  return llvm::map_to_vector<2>(llvm::seq(rank),
                                [&](int64_t) { return solver.addOpaque(); });
}

FailureOr<Dims> latebind::inferRecurrent(ShapeSolver &solver,
                                         const RecurrentFacts &layer,
                                         int64_t gates) {
  FailureOr<Dims> input = getDimsOfRank(solver, "the input", layer.input, 3);
  if (failed(input))
    return failure();
  FailureOr<Dims> recurrent =
      getDimsOfRank(solver, "the recurrent kernel", layer.recurrentKernel, 2);
  if (failed(recurrent))
    return failure();

  Dim time = (*input)[0], batch = (*input)[1], features = (*input)[2];
  Dim units = recurrent->front(), width = units * gates;
  std::tuple<StringRef, const TensorFacts *, Dims> needs[] = {
      {"the recurrent kernel", &layer.recurrentKernel, {units, width}},
      {"the kernel", &layer.kernel, {features, width}},
      {"the bias", layer.bias, {width}},
      {"the recurrent bias", layer.recurrentBias, {width}},
      {"the lengths", layer.lengths, {batch}},
      {"the hidden state", layer.hidden, {batch, units}},
      {"the cell state", layer.cell, {batch, units}},
      {"the peepholes", layer.peepholes, {Dim(3), units}}};
  for (const auto &[name, operand, shape] : needs)
    if (failed(requireOperandShape(solver, name, operand, shape)))
      return failure();
  return Dims{time, batch, units};
}

//===----------------------------------------------------------------------===//
// Quantized layers
//===----------------------------------------------------------------------===//

InferredFacts latebind::inferGroupedMatmul(
    ShapeSolver &solver, const TensorFacts &input, const TensorFacts &weights,
    const TensorFacts &scales, int64_t group, int64_t levelsPerByte) {
  if (!input.hasRank() || !weights.hasRank())
    return TensorFacts::unranked();
  if (input.getRank() == 0 || weights.getRank() != 2)
    return solver.emitError()
           << "needs an input of rank 1 or more, and a matrix of weights";
  Dims shape = *input.dims;
  Dim depth = std::exchange(shape.back(), weights.dims->front());
  auto countParts = [&](int64_t size) {
    return solver.floorDiv(depth + (size - 1), size);
  };
  bool sharesScale =
      scales.hasRank() && scales.getRank() == 2 && scales.dims->back() == 1;
  if (failed(requireOperandShape(solver, "the weights", &weights,
                                 {shape.back(), countParts(levelsPerByte)})) ||
      failed(requireOperandShape(
          solver, "the scales", &scales,
          {shape.back(), sharesScale ? Dim(1) : countParts(group)})))
    return failure();
  return TensorFacts::ranked(shape);
}
