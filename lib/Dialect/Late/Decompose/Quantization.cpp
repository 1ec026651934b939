//===- Quantization.cpp - What a grouped product means --------------------===//

#include "Decompositions.h"

#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Size.h"
#include "latebind/Support/Levels.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// Replaces the last `count` dims of `x` by `sizes`.
static Tensor reshapeLast(Tensor x, int64_t count, ArrayRef<Size> sizes) {
  SizeList shape = Size::allOf(x);
  return reshape(x, join({ArrayRef(shape).drop_back(count), sizes}));
}

/// Replaces the last dim by two: the groups, and the elements of each.
static Tensor splitIntoGroups(Tensor x, int64_t group) {
  Size depth = Size::of(x, -1), groups = (depth + (group - 1)) / group;
  return reshapeLast(padEnd(x, -1, groups * group - depth), 1, {groups, group});
}

static Tensor joinLastTwo(Tensor x) {
  return reshapeLast(x, 2, Size::of(x, -2) * Size::of(x, -1));
}

/// Returns the most that the elements of one sign add up to in each group,
/// among those whose products share 16 bits. The kernel adds them in the same
/// order.
static Tensor findGreatestShortSums(Tensor x, int64_t group) {
  static_assert(kGroupedShortSteps == 4);
  Tensor sums = relu(concat({x, -x}, -1));
  sums = reshapeLast(sums, 1, {group / 8, 2, 2, 2, 2});
  for (int64_t axis : {-4, -3, -1}) {
    Tensor first = sliceAxis(sums, axis, Slice::at(0));
    sums = first + sliceAxis(sums, axis, Slice::at(1));
  }
  return maxAlong(joinLastTwo(sums), -1);
}

/// Returns the values that the levels of each group of `x` stand for.
static Tensor roundGroups(Tensor x, int64_t group, bool boundsSums) {
  Tensor peak = maxAlong(abs(x), -1);
  if (boundsSums)
    peak = maximum(peak, findGreatestShortSums(x, group) *
                             getShortSumWeight(kGroupedShortSteps));
  peak = maximum(peak, kLeastPeak);
  Tensor levels = round(x * (kPeakLevel / peak));
  return levels * (peak * (1 / kPeakLevel));
}

static Tensor decomposeGroupedMatmul(GraphBuilder &b, GroupedMatmulOp op) {
  Tensor x = b.wrap(op.getInput());
  Type f32 = x.getElementType();
  int64_t group = op.getGroup();
  Tensor levels = convert(b.wrap(op.getWeights()), f32);
  if (op.getLevelsPerByte() == 2) {
    Tensor high = floor(levels / 16), low = levels - high * 16;
    levels = joinLastTwo(stack({low, high}, -1)) - 8;
  }
  Tensor scales = expandDims(convert(b.wrap(op.getScales()), f32), -1);
  Tensor weights = joinLastTwo(splitIntoGroups(levels, group) * scales);

  x = splitIntoGroups(x, group);
  if (op.getRoundsInput())
    x = roundGroups(x, group, /*boundsSums=*/op.getLevelsPerByte() == 1);
  Tensor rows = expandDims(joinLastTwo(x), 0);
  return squeeze(matmul(rows, weights, false, /*transposeRhs=*/true), {{0}});
}

void late::attachQuantization(MLIRContext &context) {
  attachDecompositions<decomposeGroupedMatmul>(context);
}
