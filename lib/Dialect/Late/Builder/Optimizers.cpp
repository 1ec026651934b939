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

/// Moves `x` toward zero by `amount`, but not past it.
static Tensor shrink(Tensor x, Tensor amount) {
  return x - maximum(minimum(x, amount), -amount);
}

Tensors graph::proximalDescentStep(Tensor x, Tensor gradient, Tensor rate,
                                   Tensor l1, Tensor l2) {
  Tensor moved = descentStep(x, gradient, rate).front();
  Tensor shrunk = shrink(moved, rate * l1);
  return {shrunk / (1 + rate * l2)};
}

Tensors graph::proximalAdagradStep(Tensor x, Tensor gradient,
                                   Tensor sumOfSquares, Tensor rate, Tensor l1,
                                   Tensor l2) {
  sumOfSquares = sumOfSquares + gradient * gradient;
  rate = rate * rsqrt(sumOfSquares);
  return {proximalDescentStep(x, gradient, rate, l1, l2).front(), sumOfSquares};
}

Tensors graph::ftrlStep(Tensor x, Tensor gradient, Tensor sumOfSquares,
                        Tensor linear, Tensor rate, Tensor ratePower, Tensor l1,
                        Tensor l2, Tensor shrinkage, Tensor beta) {
  Tensor before = pow(sumOfSquares, -ratePower);
  sumOfSquares = sumOfSquares + gradient * gradient;
  Tensor after = pow(sumOfSquares, -ratePower);
  Tensor pull = 2 * shrinkage - (after - before) / rate;
  linear = linear + (gradient + pull * x);
  Tensor curvature = (after + beta) / rate + 2 * l2;
  // Where no gradient has come yet, the curvature may be zero.
  Tensor leader = shrink(-linear, l1) / curvature;
  return {select(abs(linear) > l1, leader, 0), sumOfSquares, linear};
}
