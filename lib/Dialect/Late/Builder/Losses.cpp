//===- Losses.cpp - Losses ------------------------------------------------===//

#include "latebind/Dialect/Late/Builder/Losses.h"

#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::softmaxCrossEntropy(Tensor logits, Tensor labels, int64_t axis) {
  return logits.getBuilder().create<SoftmaxCrossEntropyOp>(
      logits.getElementType(), logits, labels, axis);
}

Tensor graph::sparseSoftmaxCrossEntropy(Tensor logits, Tensor labels) {
  return logits.getBuilder().create<SparseSoftmaxCrossEntropyOp>(
      logits.getElementType(), logits, labels);
}

Tensor graph::sigmoidCrossEntropy(Tensor logits, Tensor labels) {
  return logits.getBuilder().create<SigmoidCrossEntropyOp>(
      logits.getElementType(), logits, labels);
}

Tensor graph::weightedCrossEntropy(Tensor logits, Tensor labels,
                                   Tensor positiveWeight) {
  return logits.getBuilder().create<WeightedCrossEntropyOp>(
      logits.getElementType(), logits, labels, positiveWeight);
}

Tensor graph::logPoissonLoss(Tensor logits, Tensor counts, bool isFull) {
  return logits.getBuilder().create<LogPoissonLossOp>(logits.getElementType(),
                                                      logits, counts, isFull);
}

Tensor graph::huberLoss(Tensor predictions, Tensor labels, Tensor delta) {
  Tensor error = abs(predictions - labels);
  Tensor near = minimum(error, delta);
  Tensor curve = 0.5 * (near * near);
  return curve + delta * (error - near);
}

Tensor graph::hingeLoss(Tensor logits, Tensor labels) {
  return relu(1 - (2 * labels - 1) * logits);
}

Tensor graph::logLoss(Tensor predictions, Tensor labels, Tensor epsilon) {
  Tensor ifTrue = labels * log(predictions + epsilon);
  Tensor logOfFalse = log(1 - predictions + epsilon);
  Tensor ifFalse = (1 - labels) * logOfFalse;
  return -ifTrue - ifFalse;
}

Tensor graph::l2Loss(Tensor x) {
  return reduce(Reduction::Sum, x * x, /*axes=*/std::nullopt) / 2;
}
