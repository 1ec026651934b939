//===- Normalizations.cpp - Normalizations --------------------------------===//

#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Normalizations.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Statistics.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

static double getEpsilon(Node &n) { return n.getFloat("epsilon", 1e-5F); }

static Data translateBatchNorm(Node &n) {
  n.require(n.getFlag("spatial", true),
            "statistics for each position are not implemented");
  Tensor given = n.getRanked(0, 2), x = toChannelsLast(given), mean = n[3],
         variance = n[4];
  double epsilon = getEpsilon(n), share = 1 - n.getFloat("momentum", 0.9F);
  if (!n.getFlag("training_mode"))
    return toChannelsFirst(batchNorm(x, mean, variance, n[1], n[2], epsilon));
  Tensors own = moments(
      x, llvm::to_vector(llvm::seq(std::max<int64_t>(x.getRank() - 1, 0))));
  return {toChannelsFirst(batchNorm(x, own[0], own[1], n[1], n[2], epsilon)),
          movingAverage(mean, own[0], share),
          movingAverage(variance, own[1], share)};
}

static Tensor translateInstanceNorm(Node &n) {
  Tensor x = n.getRanked(0, 3);
  return layerNorm(x, alongChannels(n[1], x), alongChannels(n[2], x),
                   getAxesFrom(x, 2), getEpsilon(n));
}

/// No op computes in less than the f32 that `stash_type` asks for by default.
static Integers getNormalizedAxes(Node &n, Tensor x) {
  n.require(!n.getType("stash_type", getF32(n)).isF64() ||
                x.getElementType().isF64(),
            "a wider stash_type is not implemented");
  return getAxesFrom(x, n.getAxis(x.getRank(), -1));
}

static Data translateLayerNorm(Node &n) {
  Tensor x = n[0];
  Integers axes = getNormalizedAxes(n, x);
  Tensor y = layerNorm(x, n[1], n.find(2), axes, getEpsilon(n));
  if (n.countOutputs() == 1)
    return y;
  Tensors own = moments(x, axes,
                        /*keepDims=*/true);
  Type stashed = n.getType("stash_type", getF32(n));
  return {y, convert(own[0], stashed),
          convert(rsqrt(own[1] + getEpsilon(n)), stashed)};
}

static Tensor translateRmsNorm(Node &n) {
  Tensor x = n[0];
  return rmsNorm(x, n[1], std::nullopt, getNormalizedAxes(n, x), getEpsilon(n));
}

/// Before opset 21, the scale and the bias have an element for each group.
static Tensor translateGroupNorm(Node &n) {
  n.ignore({"stash_type"});
  Tensor x = n.getRanked(0, 2);
  int64_t groups = n.getPositiveInt("num_groups");
  auto spread = [&](Tensor vector) {
    if (n.getOpset() >= 21)
      return vector;
    return reshape(
        broadcastTo(expandDims(vector, 1), {groups, Size::of(x, 1) / groups}),
        {-1});
  };
  return groupNorm(x, spread(n[1]), spread(n[2]), groups, /*axis=*/1,
                   getEpsilon(n));
}

static Tensor translateLpNorm(Node &n) {
  Tensor x = n[0];
  int64_t order = n.getInt("p", 2);
  n.require(order == 1 || order == 2, "p must be 1 or 2");
  return divNoNan(x, vectorNorm(x, static_cast<double>(order),
                                {{n.getInt("axis", -1)}}, /*keepDims=*/true));
}

static Tensor translateLrn(Node &n) {
  constexpr int64_t kMaxSize = 1023;
  int64_t size = n.getPositiveInt("size");
  if (!n.require(size % 2 == 1 && size <= kMaxSize,
                 "size must be odd, and at most " + Twine(kMaxSize)))
    return n[0];
  return toChannelsFirst(localResponseNorm(
      toChannelsLast(n.getRanked(0, 3)), size / 2, n.getFloat("bias", 1),
      n.getFloat("alpha", 1e-4F) / static_cast<double>(size),
      n.getFloat("beta", 0.75)));
}

static Tensor translateMeanVarianceNorm(Node &n) {
  Tensor x = n[0];
  Integers axes = n.findInts("axes").value_or(Integers{0, 2, 3});
  Tensors own = moments(x, axes.empty() ? Axes() : axes, /*keepDims=*/true);
  return (x - own[0]) / (sqrt(own[1]) + n.getFloat("epsilon", 1e-9F));
}

void latebind::onnx::addNormalizationOps(OpTable &ops) {
  ops.addFormula("BatchNormalization", translateBatchNorm, {0, 3, 4});
  ops.addFormula("GroupNormalization", translateGroupNorm);
  ops.addFormula("InstanceNormalization", translateInstanceNorm);
  ops.addFormula("LRN", translateLrn);
  ops.addFormula("LayerNormalization", translateLayerNorm,
                 {0, kKeepsType, kKeepsType});
  ops.addFormula("LpNormalization", translateLpNorm);
  ops.addFormula("MeanVarianceNormalization", translateMeanVarianceNorm);
  ops.addFormula("RMSNormalization", translateRmsNorm, {1});
  // ONNX Runtime's optimizer writes this one, in ONNX's own domain.
  ops.addFormula("SimplifiedLayerNormalization", translateRmsNorm, {1});
}
