//===- Optimizers.cpp - The steps of optimizers ---------------------------===//

#include "latebind/Dialect/Late/Builder/Optimizers.h"

#include "latebind/Dialect/Late/Builder/Elementwise.h"

using namespace latebind;
using namespace latebind::graph;

/// Moves a running average toward `sample`.
static Tensor blend(Tensor average, Tensor sample, Tensor decay) {
  return average + (sample - average) * (1 - decay);
}

Tensors graph::descentStep(Tensor x, Tensor gradient, Tensor rate) {
  return {x - gradient * rate};
}

Tensors graph::momentumStep(Tensor x, Tensor gradient, Tensor velocity,
                            Tensor rate, Tensor momentum, bool isNesterov) {
  velocity = velocity * momentum + gradient;
  Tensor direction = isNesterov ? velocity * momentum + gradient : velocity;
  return {x - direction * rate, velocity};
}

Tensors graph::adamStep(Tensor x, Tensor gradient, Tensor mean,
                        Tensor meanSquare, Tensor rate, Tensor beta1,
                        Tensor beta2, Tensor epsilon, Tensor beta1Power,
                        Tensor beta2Power) {
  rate = rate * sqrt(1 - beta2Power) / (1 - beta1Power);
  mean = blend(mean, gradient, beta1);
  meanSquare = blend(meanSquare, gradient * gradient, beta2);
  return {x - mean * rate / (sqrt(meanSquare) + epsilon), mean, meanSquare};
}

Tensors graph::rmsPropStep(Tensor x, Tensor gradient, Tensor meanSquare,
                           Tensor velocity, std::optional<Tensor> mean,
                           Tensor rate, Tensor decay, Tensor momentum,
                           Tensor epsilon) {
  meanSquare = blend(meanSquare, gradient * gradient, decay);
  if (mean)
    mean = blend(*mean, gradient, decay);
  Tensor spread = mean ? meanSquare - *mean * *mean : meanSquare;
  velocity = velocity * momentum + gradient * rate * rsqrt(spread + epsilon);
  Tensors next = {x - velocity, meanSquare, velocity};
  if (mean)
    next.push_back(*mean);
  return next;
}

Tensors graph::adagradStep(Tensor x, Tensor gradient, Tensor sumOfSquares,
                           Tensor rate, Tensor epsilon) {
  sumOfSquares = sumOfSquares + gradient * gradient;
  return {x - gradient * rate * rsqrt(sumOfSquares + epsilon), sumOfSquares};
}

Tensors graph::adadeltaStep(Tensor x, Tensor gradient, Tensor meanSquare,
                            Tensor meanSquareStep, Tensor rate, Tensor decay,
                            Tensor epsilon) {
  meanSquare = blend(meanSquare, gradient * gradient, decay);
  Tensor step =
      sqrt(meanSquareStep + epsilon) * rsqrt(meanSquare + epsilon) * gradient;
  return {x - step * rate, meanSquare,
          blend(meanSquareStep, step * step, decay)};
}
