//===- Resize.cpp - Resizes one axis at a time ----------------------------===//
//
// The arithmetic rounds at each step as TensorFlow's does, since that decides
// which pixels count at the very edge of a kernel.
//
//===----------------------------------------------------------------------===//

#include "Decompositions.h"

#include "latebind/Dialect/Late/Builder/Images.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Size.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// With this many channels, finding a pixel costs less than reading it.
static constexpr int64_t kLongRun = 16;

//===----------------------------------------------------------------------===//
// The weight of a pixel, by its distance `x`
//===----------------------------------------------------------------------===//

static Tensor weighByLanczos(Tensor x, double radius) {
  Tensor angle = llvm::numbers::pi * x;
  Tensor ripple = radius * sin(angle) * sin(angle / radius) / (angle * angle);
  return select(x > radius, 0, select(x <= 1e-3, 1, ripple));
}

static Tensor weighByMitchell(Tensor x) {
  Tensor far =
      select(x < 2, ((-7.0 / 18 * x + 2) * x - 10.0 / 3) * x + 16.0 / 9, 0);
  return select(x < 1, (7.0 / 6 * x - 2) * x * x + 8.0 / 9, far);
}

namespace {
struct Filter {
  std::function<Tensor(Tensor)> weigh;
  /// The distance from which the weight is 0.
  double radius;
};
} // namespace

static Filter getFilter(ResizeOp op) {
  double coefficient = op.getCubicCoefficient().convertToDouble();
  switch (op.getMethod()) {
  case ResizeMethod::Linear:
    return {[](Tensor x) { return maximum(1 - x, 0); }, 1};
  case ResizeMethod::Cubic:
    return {[=](Tensor x) { return weighByKeys(x, coefficient); }, 2};
  case ResizeMethod::Lanczos3:
    return {[](Tensor x) { return weighByLanczos(x, 3); }, 3};
  case ResizeMethod::Lanczos5:
    return {[](Tensor x) { return weighByLanczos(x, 5); }, 5};
  case ResizeMethod::Gaussian:
    return {[](Tensor x) { return select(x < 1.5, exp(-2 * x * x), 0); }, 1.5};
  case ResizeMethod::MitchellCubic:
    return {weighByMitchell, 2};
  default:
    llvm_unreachable("the method has no filter");
  }
}

//===----------------------------------------------------------------------===//
// The methods
//===----------------------------------------------------------------------===//

namespace {

struct NewAxis {
  int64_t axis;
  Size size;
  /// Its place in the op's list of axes.
  size_t item;
};

/// Takes one axis of `x` from `oldSize` pixels to `newSize`. The pixels that it
/// takes go through `finish`, which may resize later axes.
class AxisResizer {
public:
  AxisResizer(ResizeOp op, Tensor x, const NewAxis &to,
              function_ref<Tensor(Tensor)> finish = {})
      : op(op), b(x.getBuilder()), x(x), axis(to.axis), item(to.item),
        finish(finish), real(op.getMethod() == ResizeMethod::Nearest
                                 ? b.getOpBuilder().getF32Type()
                                 : x.getElementType()),
        oldSize(Size::of(x, axis)), newSize(to.size) {}

  Tensor resize() {
    if (op.isFilter())
      return applyFilter(getFilter(op));
    switch (op.getMethod()) {
    case ResizeMethod::Nearest:
      return takeNearest();
    case ResizeMethod::Linear:
      return interpolateLinearly();
    case ResizeMethod::Cubic:
      return interpolateCubically();
    default:
      return averageAreas();
    }
  }

private:
  Tensor toReal(const Size &size) {
    return convert(size.toScalar(b, 32), real);
  }
  Tensor countTo(const Size &size) {
    return convert(range(0, size.toScalar(b, 32)), real);
  }
  static Tensor toColumn(Tensor row) {
    return slice(row, {Slice::all(), Slice::newAxis()});
  }

  bool isMapped() { return !op.getMapping().empty(); }

  /// Returns the factor that the axis grows by.
  Tensor getGrowth() {
    if (!isMapped())
      return toReal(newSize) / toReal(oldSize);
    return convert(slice(b.wrap(op.getMapping().back()), Slice::at(item)),
                   real);
  }

  Tensor getScale() {
    if (op.getCoordinates() != Coordinates::AlignCorners)
      return toReal(oldSize) / toReal(newSize);
    Tensor ends = convert(newSize.toScalar(b, 32) > 1, real);
    return (toReal(oldSize) - ends) / (toReal(newSize) - ends);
  }

  /// Returns where each new pixel lies among the old ones, plus `shift`.
  Tensor getPlaces(double shift = 0) {
    if (isMapped())
      return convert(b.wrap(op.getMapping()[item]), real) + shift;
    Tensor steps = countTo(newSize);
    if (op.getCoordinates() == Coordinates::HalfPixel) {
      steps = steps + 0.5;
      shift -= 0.5;
    }
    Tensor scaled = steps * getScale();
    return shift == 0 ? scaled : scaled + shift;
  }

  /// Past an edge, gives the pixel at the edge.
  Tensor toIds(Tensor places) {
    Tensor ids = convert(places, b.getOpBuilder().getI32Type());
    return maximum(minimum(ids, (oldSize - 1).toScalar(b, 32)), 0);
  }

  Tensor take(Tensor places) {
    Tensor pixels = gather(x, toIds(places), axis);
    return finish ? finish(pixels) : pixels;
  }

  /// Makes `weights` broadcast along the dims after the axis.
  Tensor spread(Tensor weights) {
    SmallVector<Slice, 4> items = {Slice::ellipsis()};
    for ([[maybe_unused]] int64_t later : llvm::seq(axis + 1, x.getRank()))
      items.push_back(Slice::newAxis());
    return slice(weights, items);
  }

  /// Returns a column for each start, with the old pixels that `length` new
  /// ones could overlap from there.
  Tensor getSpans(Tensor starts, int64_t length) {
    Size mostScale = oldSize / (newSize - 1).atLeast(1) + 1;
    return floor(starts) + toColumn(countTo(length * mostScale + 1));
  }

  Tensor resample(Tensor ids, Tensor weights) {
    return b.create<ResampleOp>(real, x, ids, weights, axis);
  }

  /// A pixel of no weight takes no part, even if it is NaN.
  Tensor mix(Tensor spans, Tensor weights) {
    return resample(select(equal(weights, 0), -1, toIds(spans)), weights);
  }

  Tensor takeNearest() {
    // `take` rounds down what is not past the edge.
    switch (op.getRounding()) {
    case Rounding::HalfUp:
      return take(getPlaces(0.5));
    case Rounding::HalfDown:
      return take(ceil(getPlaces(-0.5)));
    case Rounding::Floor:
      return take(getPlaces());
    case Rounding::Ceil:
      return take(ceil(getPlaces()));
    }
    llvm_unreachable("unknown rounding");
  }

  Tensor interpolateLinearly() {
    Tensor places = getPlaces(), lower = floor(places);
    Tensor first = take(lower), second = take(ceil(places));
    return first + (second - first) * spread(places - lower);
  }

  Tensor interpolateCubically() {
    Tensor places = getPlaces(), lower = floor(places);
    Tensor offsets = floats(b, real, {4, 1}, {-1, 0, 1, 2});
    Tensor taps = lower + offsets, fraction = places - lower;
    if (int64_t steps = op.getCubicSteps())
      fraction = round(fraction * steps) / steps;
    Tensor weights = getFilter(op).weigh(abs(fraction - offsets));
    if (op.getExcludeOutside()) {
      weights = select((taps >= 0) & (taps < toReal(oldSize)), weights, 0);
      weights =
          weights / reduce(Reduction::Sum, weights, SmallVector<int64_t>{0});
    }
    return resample(toIds(taps), weights);
  }

  Tensor averageAreas() {
    Tensor steps = countTo(newSize), scale = getScale();
    Tensor starts = steps * scale, ends = (steps + 1) * scale;
    Tensor pixels = getSpans(starts, 1);
    Tensor covered = minimum(pixels + 1, ends) - maximum(pixels, starts);
    return mix(pixels, maximum(covered, 0) / scale);
  }

  Tensor applyFilter(const Filter &filter) {
    Tensor scale = 1 / getGrowth();
    Tensor centers =
        isMapped() ? getPlaces(0.5) : (countTo(newSize) + 0.5) * scale;
    Tensor width =
        op.getAntialias() ? maximum(scale, 1) : Operand(1).buildLike(scale);
    Tensor reach = filter.radius * width;
    Tensor first = ceil(centers - reach - 0.5);
    Tensor last = minimum(centers + reach - 0.5, toReal(oldSize) - 1);
    Tensor pixels = getSpans(first, 2 * filter.radius);
    Tensor weights = filter.weigh(abs(pixels + 0.5 - centers) * (1 / width));
    weights = select((pixels >= 0) & (pixels <= last), weights, 0);
    return mix(pixels, weights / sumAlong(weights, 0));
  }

  ResizeOp op;
  GraphBuilder &b;
  Tensor x;
  int64_t axis;
  size_t item;
  function_ref<Tensor(Tensor)> finish;
  /// The type of places and weights.
  Type real;
  Size oldSize, newSize;
};

} // namespace

//===----------------------------------------------------------------------===//
// The order of the axes
//===----------------------------------------------------------------------===//

/// Computes each new pixel straight from the old ones, with no image between.
static Tensor resizeAtOnce(ResizeOp op, Tensor x, ArrayRef<NewAxis> axes) {
  if (axes.empty())
    return x;
  auto finish = [&](Tensor pixels) {
    return resizeAtOnce(op, pixels, axes.drop_front());
  };
  return AxisResizer(op, x, axes.front(), finish).resize();
}

/// Resizes one axis, with all later ones as a single run that fills vectors.
static Tensor resizeAxis(ResizeOp op, Tensor x, const NewAxis &to) {
  SizeList shape = Size::allOf(x);
  if (x.getBuilder().hasError())
    return x;
  SizeList merged(ArrayRef(shape).take_front(to.axis + 1));
  Size run = productOf(ArrayRef(shape).drop_front(to.axis + 1));
  if (run.getStatic() != 1)
    merged.push_back(run);
  shape[to.axis] = to.size;
  return reshape(AxisResizer(op, reshape(x, merged), to).resize(), shape);
}

/// Taking an image of any size to a fixed one usually shrinks it, and a size
/// that is computed is usually a multiple of the old.
static bool isLikelyToShrink(Tensor x, const NewAxis &to) {
  std::optional<int64_t> size = to.size.getStatic();
  return size && *size < x.getStaticSize(to.axis).value_or(INT64_MAX);
}

static Tensor decomposeResize(GraphBuilder &b, ResizeOp op) {
  Tensor x = b.wrap(op.getInput()), result = b.wrap(op.getResult());
  int64_t rank = std::min(x.getRank(), result.getRank());
  if (b.hasError())
    return x;
  SmallVector<NewAxis> axes;
  for (auto [item, given] : llvm::enumerate(op.getAxes())) {
    int64_t axis = (given + rank) % rank;
    std::optional<int64_t> known = result.getStaticSize(axis);
    axes.push_back({axis,
                    known ? *known : Size(extract(b.wrap(op.getSizes()), item)),
                    item});
  }

  // A pass along a later axis has shorter runs, and so should be the one that
  // works on the smaller image.
  bool shrinks = isLikelyToShrink(x, axes.front());
  bool hasFewTaps = op.getMethod() == ResizeMethod::Nearest ||
                    (op.getMethod() == ResizeMethod::Linear && !op.isFilter());
  bool hasLongRuns = axes.back().axis < rank - 1 &&
                     x.getStaticSize(-1).value_or(0) >= kLongRun;
  if (hasFewTaps && axes.size() == 2 && (shrinks || hasLongRuns))
    return resizeAtOnce(op, x, axes);
  if (!shrinks)
    std::reverse(axes.begin(), axes.end());
  for (const NewAxis &to : axes)
    x = resizeAxis(op, x, to);
  return x;
}

void late::attachResize(MLIRContext &context) {
  attachDecompositions<decomposeResize>(context);
}
