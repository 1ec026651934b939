//===- Winograd.cpp - Matrices and memory of Winograd's method ------------===//

#include "latebind/Dialect/Kernel/Winograd.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>

using namespace latebind;
using llvm::ArrayRef;
using llvm::divideCeilSigned;
using llvm::SmallVector;
using Numbers = SmallVector<double, 8>;

static constexpr int64_t kLeastPoints = 4, kMostPoints = 8;
static constexpr int64_t kFloatsPerLine = 16;

/// Returns all of `count` points but infinity. Opposite points share half their
/// work. These keep rounding errors small, and the input's matrix exact.
static Numbers getFinitePoints(int64_t count) {
  switch (count) {
  case 4:
    return {1, -1, 0};
  case 5:
    return {0.375, -0.375, 1.25, -1.25};
  case 6:
    return {0.625, -0.625, 1.5, -1.5, 0};
  case 7:
    return {0.25, -0.25, 0.875, -0.875, 1.75, -1.75};
  case 8:
    return {0.5, -0.5, 1, -1, 2, -2, 0};
  default:
    return {};
  }
}

/// Returns `count` coefficients, lowest first, of the monic polynomial that has
/// `roots`.
static Numbers expand(ArrayRef<double> roots, size_t count) {
  Numbers coefficients(count);
  coefficients[0] = 1;
  for (double root : roots)
    for (size_t power : llvm::reverse(llvm::seq(count)))
      coefficients[power] =
          (power ? coefficients[power - 1] : 0) - root * coefficients[power];
  return coefficients;
}

bool Winograd::exists(int64_t places, int64_t taps) {
  if (places == 1 || taps == 1)
    return places == taps;
  int64_t points = places + taps - 1;
  return places <= kMaxPlaces && kLeastPoints <= points &&
         points <= kMostPoints;
}

/// This is Toom-Cook multiplication, transposed. The divisions of Lagrange's
/// formula go into the output's matrix, which is applied least often.
Winograd::Winograd(kernel::WinogradAxisAttr axis) : output(axis.getPlaces()) {
  Numbers points = getFinitePoints(axis.getPoints());
  for (double point : points) {
    Numbers others(points);
    llvm::erase(others, point);
    double divisor = 1;
    for (double other : others)
      divisor *= point - other;
    input.push_back(expand(others, points.size() + 1));
    filter.push_back(
        llvm::map_to_vector<8>(llvm::seq(axis.getTaps()), [&](int64_t power) {
          return std::pow(point, power);
        }));
    for (auto [power, row] : llvm::enumerate(output))
      row.push_back(std::pow(point, power) / divisor);
  }
  input.push_back(expand(points, points.size() + 1));
  filter.emplace_back(axis.getTaps()).back() = 1;
  for (Numbers &row : output)
    row.push_back(&row == &output.back() ? 1 : 0);
}

WinogradLayout::WinogradLayout(kernel::WinogradAxisAttr down,
                               kernel::WinogradAxisAttr across, int64_t planes,
                               int64_t channels, Panel panel,
                               int64_t blockTiles)
    : points(down.getPoints() * across.getPoints()),
      taps(down.getTaps() * across.getTaps()),
      slot(planes * down.getBlocks() * down.getPhases() * across.getPhases() *
           channels),
      depth(across.getBlocks() * slot), panel(panel) {
  // Rows that are an odd number of lines apart use different sets of a cache.
  auto take = [&](int64_t rows, int64_t length) {
    Area area{size,
              (divideCeilSigned(length, kFloatsPerLine) | 1) * kFloatsPerLine};
    size += rows * area.stride;
    return area;
  };
  inputs = take(points, blockTiles * depth);
  sums = take(points, blockTiles * panel.width);
  halfWeights = take(2, across.getTaps() * panel.blockDepth * panel.width);
  weights = take(1, panel.blockDepth * panel.width);
  magnitudes = take(down.getSpan(),
                    blockTiles * across.getPlaces() * across.getStride() +
                        across.getSpan());
}

static WinogradLayout::Panel describePanel(kernel::WinogradOp op) {
  ArrayRef<int64_t> shape = op.getFilter().getType().getShape();
  return {shape[4], shape[3],
          shape[2] > op.getDown().getTaps() * op.getAcross().getTaps()};
}

WinogradLayout::WinogradLayout(kernel::WinogradOp op)
    : WinogradLayout(op.getDown(), op.getAcross(), int64_t(op.getPlanes()),
                     op.getImage().getType().getShape().back(),
                     describePanel(op), int64_t(op.getBlockTiles())) {}

SmallVector<int64_t> WinogradLayout::getPanelShape() const {
  return {divideCeilSigned(depth, panel.blockDepth),
          taps + (panel.isTransformed ? points : 0), panel.blockDepth,
          panel.width};
}
