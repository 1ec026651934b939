//===- WinogradPlan.cpp - Whether Winograd's method pays, and how ---------===//
//
// Times are in cycles, for a CPU that multiplies two vectors in each. The
// filter is taken to be stored as it is, so that only time counts. The batch
// plays no part, so that an image's bits do not depend on it.
//
//===----------------------------------------------------------------------===//

#include "WinogradPlan.h"

#include "../MicroKernels/MicroKernel.h"

using namespace mlir;
using namespace latebind;
using kernel::WinogradAxisAttr;
using llvm::divideCeilSigned;

/// How fast the weights of a large model arrive from memory.
static constexpr double kWeightBytesPerCycle = 4;
/// The time for one point of a vector of inputs or of sums, which is mostly
/// that of storing it and loading it again. It is bound by the second-level
/// cache, so it grows with the vector.
static constexpr double kPointCycles = 1.5, kPointCyclesPerByte = 0.05;
/// The same for a vector of weights, which stays in the first-level cache.
static constexpr double kWeightCycles = 1.75;
/// The time to find a pixel's magnitude besides reading it, and to judge a
/// tile.
static constexpr double kPixelCycles = 3, kTileCycles = 80;
/// The time to start a product and to store its sums, in steps of its depth.
static constexpr double kProductSteps = 4;
/// Fewer sums than this leave the multipliers waiting.
static constexpr int64_t kSumsInFlight = 8;
/// A smaller gain does not repay the larger code and rounding errors.
static constexpr double kLeastGain = 1.25;
/// Rounding errors grow quickly with the points of a tile.
static constexpr int64_t kMaxTilePoints = 49;
/// With fewer channels, a pixel is too often so small that its tile is summed
/// directly.
static constexpr int64_t kLeastChannels = 3;
/// An image of unknown size is taken to be large enough to reuse its weights.
static constexpr int64_t kUnknownSide = 48;
/// Each block goes through all the weights, so it needs this many tiles.
static constexpr int64_t kLeastBlockTiles = 12, kMostBlockTiles = 96;
/// With fewer tiles, transformed weights arrive too slowly from memory.
static constexpr int64_t kLeastTilesToStore = 12;
/// The steps of the depth that a product takes at once. Weights that it has to
/// transform must stay in the first-level cache.
static constexpr int64_t kStoredBlockDepth = 256, kTransformedBlockDepth = 64;

int64_t latebind::getWinogradRows(int64_t vectors, const CpuTarget &target) {
  return std::max<int64_t>(
      1, findMicroKernel({DType::F32, DType::F32, DType::F32}, target)
             ->tile.getRows(vectors, target.vectorRegisters));
}

/// Returns the ways to treat an axis, of which the first is direct. Blocks
/// across share their inputs, and so are as long as a tile.
static SmallVector<WinogradAxisAttr>
getAxisChoices(MLIRContext *context, const ConvolutionShape::Axis &axis,
               bool isAcross) {
  SmallVector<WinogradAxisAttr> choices;
  if (axis.stride > axis.window || (axis.stride > 1 && axis.dilation > 1))
    return choices;
  for (int64_t places = 1; places <= Winograd::kMaxPlaces; ++places) {
    int64_t phase = divideCeilSigned(axis.window, places > 1 ? axis.stride : 1);
    for (int64_t taps = 1; taps <= phase; ++taps)
      if (Winograd::exists(places, taps) &&
          (!isAcross || taps == phase || taps == places))
        choices.push_back(WinogradAxisAttr::get(
            context, axis.window, places, taps, axis.stride, axis.dilation));
  }
  return choices;
}

namespace {

class ConvolutionCosts {
public:
  ConvolutionCosts(const ConvolutionShape &shape, const CpuTarget &target)
      : shape(shape), target(target),
        lanes(target.vectorBytes / int64_t(sizeof(float))) {}

  double getDirectCycles() const;
  double getCycles(const WinogradPlan &plan) const;
  int64_t chooseWidth() const;

private:
  /// Returns the time of one step of the depth for one tile and all outputs, in
  /// a product that has no more than `tiles`.
  double getStepCycles(int64_t width, int64_t tiles) const;
  double getReadingCycles() const;

  const ConvolutionShape &shape;
  const CpuTarget &target;
  int64_t lanes;
};

} // namespace

static int64_t getLikelyPlaces(const ConvolutionShape::Axis &axis) {
  return ShapedType::isDynamic(axis.places) ? kUnknownSide * axis.dilation
                                            : axis.places;
}

static int64_t countLikelyTiles(const ConvolutionShape::Axis &axis,
                                WinogradAxisAttr form) {
  return divideCeilSigned(getLikelyPlaces(axis), form.getPeriod()) *
         axis.dilation;
}

double ConvolutionCosts::getReadingCycles() const {
  return double(shape.through.window * shape.down.window * shape.across.window *
                shape.channels * shape.outputs) *
         sizeof(float) / kWeightBytesPerCycle;
}

double ConvolutionCosts::getStepCycles(int64_t width, int64_t tiles) const {
  int64_t vectors = divideCeilSigned(width, lanes);
  int64_t rows = std::min(tiles, getWinogradRows(vectors, target));
  int64_t loads = rows + vectors;
  double slots = double(std::max({rows * vectors, loads, kSumsInFlight})) +
                 double(loads) / 8;
  return double(divideCeilSigned(shape.outputs, width)) * slots /
         double(2 * rows);
}

double ConvolutionCosts::getDirectCycles() const {
  double places = double(getLikelyPlaces(shape.through)) *
                  double(getLikelyPlaces(shape.down)) *
                  double(getLikelyPlaces(shape.across));
  double steps = double(shape.through.window * shape.down.window *
                        shape.across.window * shape.channels);
  // Few outputs share the lanes among the steps.
  double stepCycles = getStepCycles(chooseWidth(), kMostBlockTiles) *
                      std::min(1.0, double(shape.outputs) / double(lanes));
  return std::max(places * steps * stepCycles, getReadingCycles());
}

double ConvolutionCosts::getCycles(const WinogradPlan &plan) const {
  int64_t lines = getLikelyPlaces(shape.through) *
                  countLikelyTiles(shape.down, plan.down),
          length = countLikelyTiles(shape.across, plan.across),
          tiles = lines * length;
  int64_t slots =
      lines * ((length - 1) * plan.across.getPitch() + plan.across.getBlocks());
  WinogradLayout layout = plan.getLayout();
  auto points = double(layout.points), depth = double(layout.depth);
  auto inputVectors = double(divideCeilSigned(shape.channels, lanes));
  auto outputVectors = double(
      divideCeilSigned(llvm::alignTo(shape.outputs, plan.panel.width), lanes));
  double pointCycles =
      kPointCycles + kPointCyclesPerByte * double(target.vectorBytes);

  int64_t transforms = layout.slot / shape.channels;
  int64_t pixels = shape.through.window * plan.down.getSpan() *
                   plan.across.getPlaces() * plan.across.getPhases();
  double input = points * double(transforms) * inputVectors * pointCycles +
                 double(pixels) * (kPixelCycles + inputVectors / 2);
  double product =
      points * (depth + kProductSteps) * getStepCycles(plan.panel.width, tiles);
  double output = points * outputVectors * pointCycles + kTileCycles;
  double weights = points * depth * outputVectors * kWeightCycles;
  return std::max(double(slots) * input + double(tiles) * (product + output) +
                      double(divideCeilSigned(tiles, plan.blockTiles)) *
                          weights,
                  getReadingCycles());
}

int64_t ConvolutionCosts::chooseWidth() const {
  if (shape.outputs < lanes)
    return int64_t(llvm::PowerOf2Ceil(shape.outputs));
  int64_t best = lanes;
  for (int64_t width = 2 * lanes; width <= 4 * lanes; width += lanes)
    if (getStepCycles(width, kMostBlockTiles) <
        getStepCycles(best, kMostBlockTiles))
      best = width;
  return best;
}

/// A block shares the second-level cache with the weights, if that leaves it
/// enough tiles and the weights need no work. Otherwise it may as well be
/// large.
void WinogradPlan::setStorage(bool isTransformed, const CpuTarget &target) {
  WinogradLayout layout = getLayout();
  int64_t blocks = divideCeilSigned(
      layout.depth, isTransformed ? kStoredBlockDepth : kTransformedBlockDepth);
  panel = {panel.width, divideCeilSigned(layout.depth, blocks), isTransformed};
  int64_t tileBytes = layout.points *
                      (layout.slot * across.getPitch() + panel.width) *
                      int64_t(sizeof(float));
  int64_t fitting =
      target.l2Bytes / 3 / tileBytes / kLeastBlockTiles * kLeastBlockTiles;
  blockTiles = isTransformed && fitting > 0 ? std::min(fitting, kMostBlockTiles)
                                            : kMostBlockTiles;
}

std::optional<int64_t> WinogradPlan::getBytesWorthStoring() const {
  if (getLikelyPlaces(shape.through) * countLikelyTiles(shape.down, down) *
          countLikelyTiles(shape.across, across) <
      kLeastTilesToStore)
    return std::nullopt;
  WinogradLayout layout = getLayout();
  return layout.points * layout.depth * shape.outputs * int64_t(sizeof(float));
}

std::optional<WinogradPlan> WinogradPlan::choose(MLIRContext *context,
                                                 const ConvolutionShape &shape,
                                                 const CpuTarget &target) {
  if (shape.channels < kLeastChannels || shape.outputs == 0 ||
      shape.through.places == 0 || shape.through.window == 0 ||
      shape.down.places == 0 || shape.across.places == 0)
    return std::nullopt;
  ConvolutionCosts costs(shape, target);
  std::optional<WinogradPlan> best;
  double least = costs.getDirectCycles() / kLeastGain;
  for (WinogradAxisAttr down :
       getAxisChoices(context, shape.down, /*isAcross=*/false)) {
    for (WinogradAxisAttr across :
         getAxisChoices(context, shape.across, /*isAcross=*/true)) {
      int64_t points = down.getPoints() * across.getPoints();
      if (points == 1 || points > kMaxTilePoints)
        continue;
      WinogradPlan plan{shape, down, across, {costs.chooseWidth(), 1, false}};
      plan.setStorage(/*isTransformed=*/false, target);
      if (double cycles = costs.getCycles(plan); cycles < least) {
        best = plan;
        least = cycles;
      }
    }
  }
  return best;
}
