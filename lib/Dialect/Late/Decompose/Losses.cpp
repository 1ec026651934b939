//===- Losses.cpp - What the losses mean ----------------------------------===//

#include "Decompositions.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

static Tensor decomposeSoftmaxLoss(GraphBuilder &b, SoftmaxCrossEntropyOp op) {
  Tensor scores = logSoftmax(b.wrap(op.getLogits()), op.getAxis());
  return -reduce(Reduction::Sum, b.wrap(op.getLabels()) * scores,
                 {{op.getAxis()}});
}

static Tensor decomposeSparseLoss(GraphBuilder &b,
                                  SparseSoftmaxCrossEntropyOp op) {
  Tensor labels = b.wrap(op.getLabels());
  int64_t batchDims = labels.getRank();
  return -gather(logSoftmax(b.wrap(op.getLogits())), labels, /*axis=*/batchDims,
                 batchDims);
}

static Tensor decomposeSigmoidLoss(GraphBuilder &b, SigmoidCrossEntropyOp op) {
  Tensor x = b.wrap(op.getLogits());
  Tensor positive = relu(x);
  Tensor linear = positive - x * b.wrap(op.getLabels());
  return linear + log1p(exp(-abs(x)));
}

static Tensor decomposeWeightedLoss(GraphBuilder &b,
                                    WeightedCrossEntropyOp op) {
  Tensor x = b.wrap(op.getLogits()), labels = b.wrap(op.getLabels());
  Tensor linear = (1 - labels) * x;
  Tensor weight = 1 + labels * (b.wrap(op.getPositiveWeight()) - 1);
  // This is softplus(-x), with the slope at 0 that TensorFlow gives it here.
  Tensor rest = log1p(exp(-abs(x)));
  return linear + weight * (rest + relu(-x));
}

static Tensor decomposePoissonLoss(GraphBuilder &b, LogPoissonLossOp op) {
  Tensor x = b.wrap(op.getLogits()), n = b.wrap(op.getCounts());
  Tensor loss = exp(x) - x * n;
  if (!op.getFull())
    return loss;
  Tensor stirling = n * log(n) - n + 0.5 * log(2 * llvm::numbers::pi * n);
  return loss + select((n >= 0) & (n <= 1), 0, stirling);
}

void late::attachLosses(MLIRContext &context) {
  attachDecompositions<decomposeSoftmaxLoss, decomposeSparseLoss,
                       decomposeSigmoidLoss, decomposeWeightedLoss,
                       decomposePoissonLoss>(context);
}
