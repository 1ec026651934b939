//===- WeightRounding.cpp - Weights of f32 in fewer bits ------------------===//

#include "WeightRounding.h"

#include "latebind/Support/Levels.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using namespace latebind::late;

namespace {
/// Adds up how far rounded weights are from the originals.
class Loss {
public:
  void add(double weight, double rounded) {
    energy += weight * weight;
    error += (weight - rounded) * (weight - rounded);
  }

  /// A weight that is not finite, before or after, is an infinite loss.
  double get() const {
    double share = error == 0 ? 0 : std::sqrt(error / energy);
    return std::isnan(share) ? std::numeric_limits<double>::infinity() : share;
  }

private:
  double energy = 0, error = 0;
};
} // namespace

/// Rounds to the nearest whole number in `[low, high]`, and a NaN to `low`.
static float roundWithin(float x, float low, float high) {
  // Adding this leaves no digits after the point.
  constexpr float kShifter = 0x1.8p23f;
  return std::min(x > low ? x : low, high) + kShifter - kShifter;
}

/// Calls `visit` with the number and the weights of each column in turn.
static void forEachColumn(ElementsAttr weights, const Columns &columns,
                          function_ref<void(int64_t, ArrayRef<float>)> visit) {
  const char *bytes = getBytes(weights).data();
  std::vector<float> own(columns.depth);
  for (int64_t column : llvm::seq(columns.count)) {
    for (int64_t step : llvm::seq(columns.depth))
      std::memcpy(&own[step],
                  bytes + columns.locate(column, step) * sizeof(float),
                  sizeof(float));
    visit(column, own);
  }
}

template <typename HalfType>
static Rounded roundEach(ElementsAttr weights, DType dtype) {
  Loss loss;
  std::vector<HalfType> halves;
  for (float weight : readNumbers<float>(weights))
    loss.add(weight, halves.emplace_back(weight));
  return {makeNumbers(weights.getContext(), dtype,
                      weights.getShapedType().getShape(), halves),
          nullptr, loss.get()};
}

Rounded late::roundToHalves(ElementsAttr weights, DType dtype) {
  return dtype == DType::F16 ? roundEach<Float16>(weights, dtype)
                             : roundEach<BFloat16>(weights, dtype);
}

/// Puts the levels where `layout` says. If the last dim of the depth has
/// `channels`,
/// the levels are kept small enough for sums of 16 bits.
static Rounded roundToBytes(ElementsAttr weights, const Columns &columns,
                            const Columns &layout,
                            std::optional<int64_t> channels,
                            ArrayRef<int64_t> shape,
                            ArrayRef<int64_t> scaleShape) {
  Loss loss;
  std::vector<int8_t> levels(weights.getNumElements());
  std::vector<float> scales;
  forEachColumn(weights, columns, [&](int64_t column, ArrayRef<float> own) {
    float peak = kLeastPeak;
    for (float weight : own)
      peak = std::max(peak, std::abs(weight));
    if (channels) {
      size_t steps = getMaxShortSteps(*channels);
      peak = std::max(peak, findGreatestShortSum(own, *channels, steps) *
                                getShortSumWeight(steps));
    }
    float scale = scales.emplace_back(peak / kPeakLevel);
    for (int64_t step : llvm::seq(columns.depth)) {
      float level = roundWithin(own[step] / scale, -kPeakLevel, kPeakLevel);
      levels[layout.locate(column, step)] = int8_t(level);
      loss.add(own[step], level * scale);
    }
  });
  MLIRContext *context = weights.getContext();
  return {makeNumbers(context, DType::I8, shape, levels),
          makeNumbers(context, DType::F32, scaleShape, scales), loss.get()};
}

Rounded late::roundToByteRows(ElementsAttr weights, const Columns &columns) {
  return roundToBytes(weights, columns,
                      {columns.count, columns.depth, /*areRows=*/true},
                      /*channels=*/std::nullopt, {columns.count, columns.depth},
                      {columns.count, 1});
}

Rounded late::roundInPlace(ElementsAttr weights, const Columns &columns) {
  ArrayRef<int64_t> shape = weights.getShapedType().getShape();
  if (columns.areRows)
    return roundToBytes(weights, columns, columns, shape.back(), shape,
                        {columns.count, 1});
  return roundToBytes(weights, columns, columns, shape.end()[-2], shape,
                      columns.count);
}

static constexpr float kLowestNibble = -8, kHighestNibble = 7;

/// Tries several levels for the weight that is furthest from zero. Each gives
/// the others their levels, and least squares then gives the scale.
static float chooseNibbleScale(ArrayRef<float> group) {
  float extreme = *llvm::max_element(
      group, [](float x, float y) { return std::abs(x) < std::abs(y); });
  if (!(std::abs(extreme) > kLeastPeak))
    return kLeastPeak;
  float best = extreme / kLowestNibble, greatestGain = 0;
  for (float target : {-7.0f, -7.4f, -7.7f, -8.0f, -8.3f, -8.6f, -9.0f}) {
    float factor = target / extreme, along = 0, energy = 0;
    for (float weight : group) {
      float level = roundWithin(weight * factor, kLowestNibble, kHighestNibble);
      along += level * weight;
      energy += level * level;
    }
    if (float gain = along / energy * along; gain > greatestGain) {
      greatestGain = gain;
      best = along / energy;
    }
  }
  return best;
}

Rounded late::roundToNibbleRows(ElementsAttr weights, const Columns &columns) {
  int64_t bytes = llvm::divideCeilSigned(columns.depth, 2);
  Loss loss;
  std::vector<uint8_t> pairs(columns.count * bytes);
  std::vector<BFloat16> scales;
  forEachColumn(weights, columns, [&](int64_t column, ArrayRef<float> own) {
    for (int64_t first = 0; first < columns.depth; first += kNibbleGroup) {
      ArrayRef<float> group = own.drop_front(first).take_front(kNibbleGroup);
      float scale = scales.emplace_back(chooseNibbleScale(group));
      for (auto [place, weight] : llvm::enumerate(group)) {
        float level =
            roundWithin(weight / scale, kLowestNibble, kHighestNibble);
        pairs[column * bytes + (first + place) / 2] |=
            int(level - kLowestNibble) << place % 2 * 4;
        loss.add(weight, level * scale);
      }
    }
  });
  MLIRContext *context = weights.getContext();
  return {makeNumbers(context, DType::U8, {columns.count, bytes}, pairs),
          makeNumbers(context, DType::BF16,
                      {columns.count, int64_t(scales.size()) / columns.count},
                      scales),
          loss.get()};
}
