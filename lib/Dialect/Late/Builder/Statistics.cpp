//===- Statistics.cpp - Reductions of several steps -----------------------===//

#include "latebind/Dialect/Late/Builder/Statistics.h"

#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Gradients.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::variance(Tensor x, const Axes &axes, bool keepDims) {
  Tensor deviation = x - reduce(Reduction::Mean, x, axes, /*keepDims=*/true);
  return reduce(Reduction::Mean, deviation * deviation, axes, keepDims);
}

Tensor graph::logSumExp(Tensor x, const Axes &axes, bool keepDims) {
  Tensor peak = reduce(Reduction::Max, x, axes, /*keepDims=*/true);
  peak = stopGradient(select(isFinite(peak), peak, 0));
  Tensor total =
      log(reduce(Reduction::Sum, exp(x - peak), axes, /*keepDims=*/true)) +
      peak;
  return keepDims ? total : reduce(Reduction::Sum, total, axes);
}

Tensor graph::euclideanNorm(Tensor x, const Axes &axes, bool keepDims) {
  // The selection stops the infinite gradient of the root at 0.
  Tensor squares = reduce(Reduction::Sum, x * x, axes, keepDims);
  return sqrt(select(equal(squares, 0), 0, squares));
}

Tensor graph::vectorNorm(Tensor x, double order, const Axes &axes,
                         bool keepDims) {
  if (std::isinf(order))
    return reduce(Reduction::Max, abs(x), axes, keepDims);
  if (order == 1)
    return reduce(Reduction::Sum, abs(x), axes, keepDims);
  return pow(reduce(Reduction::Sum, pow(abs(x), order), axes, keepDims),
             1 / order);
}

Tensor graph::matrixNorm(Tensor x, int64_t sumAxis, int64_t maxAxis,
                         bool keepDims) {
  return reduce(Reduction::Max, sumAlong(abs(x), sumAxis), {{sumAxis, maxAxis}},
                keepDims);
}

Tensor graph::l2Normalize(Tensor x, const Axes &axes, Operand epsilon) {
  Tensor squares = reduce(Reduction::Sum, x * x, axes, /*keepDims=*/true);
  return rsqrt(maximum(squares, epsilon)) * x;
}

Tensor graph::clipByNorm(Tensor x, const Axes &axes, Operand limit) {
  return x * limit / maximum(euclideanNorm(x, axes, /*keepDims=*/true), limit);
}

Tensor graph::accumulate(Reduction kind, Tensor x, int64_t axis,
                         bool isExclusive, bool isReversed) {
  return x.getBuilder().create<ScanOp>(x.getElementType(), kind, x, axis,
                                       isExclusive, isReversed);
}

Tensor graph::accumulateLogSumExp(Tensor x, int64_t axis) {
  // No one maximum suits every prefix, so each turn doubles the span of a sum.
  auto isShort = [&](ArrayRef<Tensor> now) {
    return Tensors{now[0] < sizeOf(x, axis)};
  };
  auto widen = [&](ArrayRef<Tensor> now) {
    Tensor sums = now[1], places = range(0, sizeOf(x, axis)) - now[0];
    Tensor earlier = gather(sums, maximum(places, 0), axis);
    Tensor gap = select(equal(sums, earlier), 0, -abs(sums - earlier));
    Tensor isReached = appendUnitDims(places >= 0, x.getRank() - 1 - axis);
    return Tensors{
        now[0] * 2,
        select(isReached, maximum(sums, earlier) + log1p(exp(gap)), sums)};
  };
  return reshape(
      whileLoop({Size(1).toScalar(x.getBuilder(), 64), x}, isShort, widen)[1],
      shapeOf(x));
}

Tensor graph::areFinite(Tensor x, const Axes &axes) {
  // A sum of floats fills its vectors, which one of booleans would not.
  return equal(reduce(Reduction::Sum, x * 0, axes), 0);
}

Tensor graph::countNonzero(Tensor x, const Axes &axes, bool keepDims) {
  Tensor flags = convert(x, x.getBuilder().getOpBuilder().getI1Type());
  return reduce(Reduction::Sum, toI64(flags), axes, keepDims);
}

Tensor graph::globalNorm(ArrayRef<Tensor> tensors) {
  auto sumSquares = [](Tensor x) {
    return reduce(Reduction::Sum, x * x, std::nullopt);
  };
  Tensor total = sumSquares(tensors.front());
  for (Tensor x : tensors.drop_front())
    total = total + sumSquares(x);
  return sqrt(total);
}

Tensors graph::clipByGlobalNorm(ArrayRef<Tensor> tensors, Tensor norm,
                                Operand limit) {
  Tensor nanIfInfinite = sub(norm, norm);
  Tensor scale = limit / maximum(norm, limit) + nanIfInfinite;
  return llvm::map_to_vector<2>(tensors, [&](Tensor x) { return scale * x; });
}
