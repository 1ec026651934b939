//===- Optimizers.h - The steps of optimizers -------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_OPTIMIZERS_H
#define LATEBIND_DIALECT_LATE_BUILDER_OPTIMIZERS_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

// Each takes the value `x` of a variable, its gradient and its slots, and then
// scalars. It returns the new value, and then the new slots.

Tensors descentStep(Tensor x, Tensor gradient, Tensor rate);

Tensors momentumStep(Tensor x, Tensor gradient, Tensor velocity, Tensor rate,
                     Tensor momentum, bool isNesterov);

/// Each power is its beta raised to the number of this step, counted from 1.
Tensors adamStep(Tensor x, Tensor gradient, Tensor mean, Tensor meanSquare,
                 Tensor rate, Tensor beta1, Tensor beta2, Tensor epsilon,
                 Tensor beta1Power, Tensor beta2Power);

/// With `mean`, it divides by the deviation in place of the root mean square.
Tensors rmsPropStep(Tensor x, Tensor gradient, Tensor meanSquare,
                    Tensor velocity, std::optional<Tensor> mean, Tensor rate,
                    Tensor decay, Tensor momentum, Tensor epsilon);

Tensors adagradStep(Tensor x, Tensor gradient, Tensor sumOfSquares, Tensor rate,
                    Tensor epsilon);

Tensors adadeltaStep(Tensor x, Tensor gradient, Tensor meanSquare,
                     Tensor meanSquareStep, Tensor rate, Tensor decay,
                     Tensor epsilon);

/// A step of descent, after which the two penalties shrink `x` toward zero.
Tensors proximalDescentStep(Tensor x, Tensor gradient, Tensor rate, Tensor l1,
                            Tensor l2);

Tensors proximalAdagradStep(Tensor x, Tensor gradient, Tensor sumOfSquares,
                            Tensor rate, Tensor l1, Tensor l2);

/// Follows the regularized leader. `l2` damps the steps, while `shrinkage` is a
/// penalty on the size of `x` whose gradient stays out of `sumOfSquares`.
Tensors ftrlStep(Tensor x, Tensor gradient, Tensor sumOfSquares, Tensor linear,
                 Tensor rate, Tensor ratePower, Tensor l1, Tensor l2,
                 Tensor shrinkage, Tensor beta);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_OPTIMIZERS_H
