//===- Sampling.cpp - Reads images between their pixels -------------------===//

#include "latebind/Dialect/Late/Builder/Sampling.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Images.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Slicing.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// That of PyTorch and OpenCV.
static constexpr double kGridCubicCoefficient = -0.75;

namespace {
/// A pixel that each point takes along one dim, or along all of them.
struct Tap {
  Tensor ids, weights;
};
using Taps = SmallVector<Tap, 4>;
} // namespace

/// Returns a weighted pixel for each way to choose one tap in each dim.
/// `owners` numbers the image of each point.
static Tensors weighTaps(Tensor images, Tensor owners,
                         ArrayRef<Taps> tapsByDim) {
  Taps whole = {{toI64(owners), Operand(1).buildLike(images)}};
  for (auto [axis, taps] : llvm::enumerate(tapsByDim)) {
    Tensor size = sizeOf(images, static_cast<int64_t>(axis) + 1);
    for (const Tap &outer : std::exchange(whole, {}))
      for (const Tap &tap : taps)
        whole.push_back(
            {outer.ids * size + minimum(maximum(toI64(tap.ids), 0), size - 1),
             outer.weights * tap.weights});
  }
  SizeList shape = Size::allOf(images);
  Tensor pixels =
      reshape(images, {productOf(ArrayRef(shape).drop_back(!shape.empty())),
                       Size::of(images, -1)});
  return llvm::map_to_vector<2>(whole, [&](const Tap &tap) {
    return mulNoNan(gather(pixels, tap.ids), expandDims(tap.weights, -1));
  });
}

static Tensor combineTaps(ArrayRef<Tensor> terms,
                          Tensor (*combine)(Operand, Operand)) {
  return std::accumulate(terms.begin() + 1, terms.end(), terms.front(),
                         combine);
}

static Taps findTaps(Tensor places, ResizeMethod method) {
  if (method == ResizeMethod::Nearest)
    return {{round(places), Operand(1).buildLike(places)}};
  Tensor lower = floor(places), fraction = places - lower;
  if (method == ResizeMethod::Linear)
    return {{lower, 1 - fraction}, {lower + 1, fraction}};
  return llvm::map_to_vector<4>(llvm::seq(-1, 3), [&](int offset) {
    return Tap{lower + offset,
               weighByKeys(abs(fraction - offset), kGridCubicCoefficient)};
  });
}

//===----------------------------------------------------------------------===//
// Grids
//===----------------------------------------------------------------------===//

/// Folds `places` back and forth into `[low, low + span]`.
static Tensor reflectInto(Tensor places, double low, Tensor span) {
  return select(span > 0,
                low + span - abs(floorMod(places - low, 2 * span) - span), 0);
}

static Taps findGridTaps(Tensor coordinates, Tensor size,
                         const GridOptions &options) {
  double low = options.alignsCorners ? 0 : -0.5;
  Tensor span = options.alignsCorners ? size - 1 : size;
  Tensor places = (coordinates + 1) / 2 * span + low;
  auto confine = [&](Tensor x) {
    return minimum(maximum(options.border == Border::Mirror
                               ? reflectInto(x, low, span)
                               : x,
                           0),
                   size - 1);
  };
  // The cubic method applies the border to each tap, and the others to a point.
  bool movesTaps = options.method == ResizeMethod::Cubic;
  Taps taps = findTaps(
      options.border == Border::Zeros || movesTaps ? places : confine(places),
      options.method);
  for (Tap &tap : taps)
    if (options.border == Border::Zeros)
      tap.weights = select((tap.ids >= 0) & (tap.ids < size), tap.weights, 0);
    else if (movesTaps)
      tap.ids = round(confine(tap.ids));
  return taps;
}

Tensor graph::sampleGrid(Tensor images, Tensor grid,
                         const GridOptions &options) {
  int64_t count = images.getRank() - 2;
  if (count < 1 || grid.getRank() < 2)
    return images.getBuilder().fail(
        BuildError::Kind::Shape,
        "an image and a grid need a batch and a dim of space", {images, grid});
  requireSizes(
      grid, {Size::of(grid, 0), Size::of(grid, -1)},
      {Size::of(images, 0), count},
      "the grid needs the batch of the images, and a coordinate for each dim");
  SmallVector<Taps, 3> taps;
  for (int64_t axis : llvm::seq(count))
    taps.push_back(findGridTaps(
        sliceAxis(grid, -1, Slice::at(count - 1 - axis)),
        convert(sizeOf(images, axis + 1), grid.getElementType()), options));
  return combineTaps(
      weighTaps(images,
                appendUnitDims(positionsAlong(images, 0), grid.getRank() - 2),
                taps),
      add);
}

Tensor graph::makeAffineGrid(Tensor transforms, ArrayRef<Size> sizes,
                             bool alignsCorners) {
  GraphBuilder &builder = transforms.getBuilder();
  Type type = transforms.getElementType();
  auto count = static_cast<int64_t>(sizes.size());
  transforms = setShape(transforms, {{ShapedType::kDynamic, count, count + 1}});
  auto getColumn = [&](int64_t column) {
    return reshape(
        sliceAxis(transforms, 2, Slice::at(column)),
        join({Size::of(transforms, 0), SizeList(count, 1), Size(count)}));
  };
  Tensor grid = getColumn(count);
  for (int64_t axis : llvm::seq(count)) {
    Tensor length = sizes[axis].toScalar(builder, 32);
    Tensor steps = convert(range(0, length), type),
           size = convert(length, type);
    Tensor places = alignsCorners ? 2 * steps / maximum(size - 1, 1) - 1
                                  : (2 * steps + 1) / size - 1;
    grid = grid +
           appendUnitDims(places, count - axis) * getColumn(count - 1 - axis);
  }
  return grid;
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

namespace {
/// The points of each region along one dim, as `[regions, bins, samples]`.
struct RegionAxis {
  Taps taps;
  Tensor isUsed, samples;
};
} // namespace

static RegionAxis sampleRegionAxis(Tensor start, Tensor end, Tensor size,
                                   int64_t bins, const RegionOptions &options) {
  Type type = start.getElementType();
  Tensor length = options.isHalfPixel ? end - start : maximum(end - start, 1);
  Tensor bin = length / bins;
  Tensor samples =
      options.samples ? Operand(options.samples).buildLike(bin) : ceil(bin);
  Tensor most =
      options.samples
          ? integers(start.getBuilder(),
                     start.getBuilder().getOpBuilder().getI32Type(), {},
                     options.samples)
          : maximum(toI32(reduce(Reduction::Max, samples, std::nullopt)), 1);
  Tensor steps = convert(range(0, most), type);
  Tensor firsts =
      expandDims(convert(range(0, Operand(bins).buildLike(most)), type), 1);
  Tensor places = start - (options.isHalfPixel ? 0.5 : 0) + firsts * bin +
                  (steps + 0.5) * bin / maximum(samples, 1);
  Tensor isUsed = broadcastTo(steps < samples, shapeOf(places));
  Taps taps =
      findTaps(minimum(maximum(places, 0), size - 1), ResizeMethod::Linear);
  for (Tap &tap : taps)
    tap.weights =
        select(isUsed & (places >= -1) & (places <= size), tap.weights, 0);
  return {taps, isUsed, maximum(samples, 1)};
}

Tensor graph::poolRegions(Tensor images, Tensor regions, Tensor owners,
                          const RegionOptions &options) {
  images = withRank(images, 4);
  Tensors edges = unstack(appendUnitDims(withRank(regions, 2), 2), 1, 4);
  auto getSize = [&](int64_t axis) {
    return convert(sizeOf(images, axis), images.getElementType());
  };
  RegionAxis rows =
      sampleRegionAxis(edges[1], edges[3], getSize(1), options.height, options);
  RegionAxis columns =
      sampleRegionAxis(edges[0], edges[2], getSize(2), options.width, options);

  // The points are `[regions, rows, samples, columns, samples]`.
  auto down = [](Tensor x) { return appendUnitDims(x, 2); };
  auto across = [](Tensor x) { return expandDims(expandDims(x, 1), 1); };
  for (auto [row, column] : llvm::zip_equal(rows.taps, columns.taps)) {
    row = {down(row.ids), down(row.weights)};
    column = {across(column.ids), across(column.weights)};
  }
  Tensors terms = weighTaps(images, appendUnitDims(withRank(owners, 1), 4),
                            {rows.taps, columns.taps});
  if (!options.takesMaxima)
    return reduce(Reduction::Sum, combineTaps(terms, add), {{2, 4}}) /
           expandDims(rows.samples * columns.samples, -1);
  constexpr double kUnused = -std::numeric_limits<double>::infinity();
  Tensor isUsed = expandDims(down(rows.isUsed) & across(columns.isUsed), -1);
  Tensor maxima =
      reduce(Reduction::Max,
             select(isUsed, combineTaps(terms, maximum), kUnused), {{2, 4}});
  return select(equal(maxima, kUnused), 0, maxima);
}
