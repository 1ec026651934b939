//===- Losses.h - Losses ----------------------------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_LOSSES_H
#define LATEBIND_DIALECT_LATE_BUILDER_LOSSES_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

Tensor softmaxCrossEntropy(Tensor logits, Tensor labels, int64_t axis = -1);
Tensor sparseSoftmaxCrossEntropy(Tensor logits, Tensor labels);
Tensor sigmoidCrossEntropy(Tensor logits, Tensor labels);
Tensor weightedCrossEntropy(Tensor logits, Tensor labels,
                            Tensor positiveWeight);
Tensor logPoissonLoss(Tensor logits, Tensor counts, bool isFull = false);

/// Half the square of an error up to `delta`, and a straight line from there.
Tensor huberLoss(Tensor predictions, Tensor labels, Tensor delta);
/// The labels are 0 or 1.
Tensor hingeLoss(Tensor logits, Tensor labels);
/// The cross entropy of probabilities, which `epsilon` keeps finite.
Tensor logLoss(Tensor predictions, Tensor labels, Tensor epsilon);

/// Half the sum of the squares of all the elements.
Tensor l2Loss(Tensor x);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_LOSSES_H
