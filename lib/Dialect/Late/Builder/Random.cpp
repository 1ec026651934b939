//===- Random.cpp - Distributions on `late.random` ------------------------===//

#include "latebind/Dialect/Late/Builder/Random.h"

#include "latebind/Dialect/Late/Builder/Math.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::randomUniform(Tensor key, const Sizes &shape, Tensor low,
                            Tensor high) {
  Type type = low.getElementType();
  if (type.isFloat())
    return random(key, shape, type) * (high - low) + low;
  Type f64 = key.getBuilder().getOpBuilder().getF64Type();
  Tensor span = convert(high, f64) - convert(low, f64);
  return convert(toI64(random(key, shape, f64) * span) + toI64(low), type);
}

Tensor graph::randomNormal(Tensor key, Tensor otherKey, const Sizes &shape,
                           Tensor mean, Tensor stddev) {
  // The Box-Muller transform.
  Type own = mean.getElementType(), type = getComputedType(own);
  Tensor radius = sqrt(-2 * log1p(-random(key, shape, type)));
  Tensor angle = 2 * llvm::numbers::pi * random(otherKey, shape, type);
  return convert(radius * cos(angle), own) * stddev + mean;
}

Tensor graph::randomTruncatedNormal(Tensor key, const Sizes &shape, Tensor mean,
                                    Tensor stddev) {
  // Newton's method inverts erf, and on this range rises to the answer.
  constexpr double firstSlope = llvm::numbers::sqrtpi / 2;
  Type own = mean.getElementType();
  Tensor target = (2 * random(key, shape, getComputedType(own)) - 1) *
                  std::erf(llvm::numbers::sqrt2);
  Tensor x = target * firstSlope;
  for (int step = 0; step < 6; ++step)
    x = x - (erf(x) - target) * firstSlope * exp(x * x);
  x = maximum(minimum(x * llvm::numbers::sqrt2, 2), -2);
  return convert(x, own) * stddev + mean;
}
