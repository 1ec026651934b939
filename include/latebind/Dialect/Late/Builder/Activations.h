//===- Activations.h - Activations and softmax ------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_ACTIVATIONS_H
#define LATEBIND_DIALECT_LATE_BUILDER_ACTIVATIONS_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

Tensor relu6(Tensor x);
Tensor leakyRelu(Tensor x, double alpha);
Tensor elu(Tensor x, double alpha = 1);
Tensor selu(Tensor x);
Tensor gelu(Tensor x, bool approximate = false);
Tensor silu(Tensor x);
/// `slope * x + offset`, kept within [0, 1].
Tensor hardSigmoid(Tensor x, double slope, double offset);
Tensor mish(Tensor x);
Tensor softplus(Tensor x);
Tensor softsign(Tensor x);

/// The constants of `x * (1 + tanh(scale * (x + cubic * x^3))) / 2`, which is
/// the approximate GELU.
constexpr double kGeluScale = 0.7978845608028654, kGeluCubic = 0.044715;

Tensor softmax(Tensor x, int64_t axis = -1);
Tensor logSoftmax(Tensor x, int64_t axis = -1);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_ACTIVATIONS_H
