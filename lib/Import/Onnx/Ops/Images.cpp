//===- Images.cpp - Sampling, blocks and boxes ----------------------------===//

#include "Conventions.h"
#include "OpTable.h"
#include "Resize.h"

#include "latebind/Dialect/Late/Builder/Blocks.h"
#include "latebind/Dialect/Late/Builder/Boxes.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Masking.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Sampling.h"
#include "latebind/Dialect/Late/Builder/Slicing.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

/// In the order "CRD", the pixels of a block come after the channel.
static bool hasChannelBeforeBlock(Node &n) {
  return n.choose<bool>("mode", {{"DCR", false}, {"CRD", true}});
}

/// Takes the last dim as `[first, second]`, and makes it `[second, first]`.
static Tensor swapChannelFactors(Tensor x, const Size &first,
                                 const Size &second) {
  SizeList pixels = {Size::of(x, 0), Size::of(x, 1), Size::of(x, 2)};
  return reshape(swapAxes(reshape(x, join({pixels, first, second})), -2, -1),
                 shapeOf(x));
}

static Tensor translateDepthToSpace(Node &n) {
  Tensor x = toChannelsLast(n.getRanked(0, 4, 4));
  int64_t block = n.getPositiveInt("blocksize");
  if (hasChannelBeforeBlock(n))
    x = swapChannelFactors(x, Size::of(x, 3) / (block * block), block * block);
  return toChannelsFirst(block == 1 ? x : depthToSpace(x, block));
}

static Tensor translateSpaceToDepth(Node &n) {
  Tensor x = toChannelsLast(n.getRanked(0, 4, 4));
  int64_t block = n.getPositiveInt("blocksize");
  Tensor y = block == 1 ? x : spaceToDepth(x, block);
  return toChannelsFirst(
      hasChannelBeforeBlock(n)
          ? swapChannelFactors(y, block * block, Size::of(x, 3))
          : y);
}

static Tensor translateGridSample(Node &n) {
  Tensor x = n.getRanked(0, 3, 5);
  GridOptions options;
  options.method =
      n.choose<ResizeMethod>("mode", {{"linear", ResizeMethod::Linear},
                                      {"bilinear", ResizeMethod::Linear},
                                      {"nearest", ResizeMethod::Nearest},
                                      {"cubic", ResizeMethod::Cubic},
                                      {"bicubic", ResizeMethod::Cubic}});
  options.border =
      n.choose<Border>("padding_mode", {{"zeros", Border::Zeros},
                                        {"border", Border::Edge},
                                        {"reflection", Border::Mirror}});
  options.alignsCorners = n.getFlag("align_corners");
  return toChannelsFirst(sampleGrid(
      toChannelsLast(x), n.getRanked(1, x.getRank(), x.getRank()), options));
}

static Tensor translateAffineGrid(Node &n) {
  SizeList sizes = getSizes(n, 1);
  bool alignsCorners = n.getFlag("align_corners");
  if (!n.require(sizes.size() > 2,
                 "size needs a batch, channels and a dim of space"))
    return n[0];
  return makeAffineGrid(n.getRanked(0, 3, 3), ArrayRef(sizes).drop_front(2),
                        alignsCorners);
}

static Tensor translateRoiAlign(Node &n) {
  RegionOptions options;
  options.height = n.getPositiveInt("output_height", 1);
  options.width = n.getPositiveInt("output_width", 1);
  options.samples = n.getInt("sampling_ratio", 0) > 0
                        ? n.getPositiveInt("sampling_ratio")
                        : 0;
  options.takesMaxima = n.choose<bool>("mode", {{"avg", false}, {"max", true}});
  options.isHalfPixel =
      n.getOpset() >= 16 &&
      n.choose<bool>("coordinate_transformation_mode",
                     {{"half_pixel", true}, {"output_half_pixel", false}});
  return toChannelsFirst(poolRegions(toChannelsLast(n.getRanked(0, 4, 4)),
                                     n[1] * n.getFloat("spatial_scale", 1),
                                     n[2], options));
}

static Tensor translateNonMaxSuppression(Node &n) {
  Tensor boxes = n.getRanked(0, 3, 3), scores = n.getRanked(1, 3, 3);
  if (n.getFlag("center_point_box")) {
    Tensors halves = splitEvenly(boxes, 2, 2);
    boxes = concat({halves[0] - halves[1] / 2, halves[0] + halves[1] / 2}, 2);
  }
  Tensor limit =
      n.has(2) ? n.getScalar(2) : integers(n.getBuilder(), getI64(n), {}, 0);
  Suppression suppression{
      toI32(minimum(maximum(limit, 0), INT32_MAX)),
      n.has(3) ? n.getScalar(3) : Operand(0).buildLike(boxes), std::nullopt};
  if (n.has(4))
    suppression.minScore = n.getScalar(4);
  Tensor chosen = suppressInRows(boxes, scores, suppression);
  Tensor places = trueIndices(chosen >= 0);
  return concat({sliceAxis(places, 1, Slice::range({}, 2)),
                 expandDims(toI64(gatherNd(chosen, places, 3)), 1)},
                1);
}

void latebind::onnx::addImageOps(OpTable &ops) {
  ops.addFormula("AffineGrid", translateAffineGrid);
  ops.addMovement("DepthToSpace", translateDepthToSpace);
  ops.addFormula("GridSample", translateGridSample);
  ops.add("NonMaxSuppression", translateNonMaxSuppression);
  ops.addFormula("Resize", translateResize);
  ops.addFormula("RoiAlign", translateRoiAlign);
  ops.addMovement("SpaceToDepth", translateSpaceToDepth);
  ops.addFormula("Upsample", translateResize);
}
