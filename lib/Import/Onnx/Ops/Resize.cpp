//===- Resize.cpp - Translates Resize and Upsample ------------------------===//
//
// The arithmetic on places is in f32 and in ONNX Runtime's order, since that
// decides which pixel is the nearest.
//
//===----------------------------------------------------------------------===//

#include "Resize.h"

#include "../Known.h"
#include "Conventions.h"

#include "latebind/Dialect/Late/Builder/Images.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

namespace {

enum class Mapping : uint8_t {
  HalfPixel,
  Symmetric,
  PyTorch,
  AlignCorners,
  Asymmetric,
  Centers,
  Crop
};

struct ResizedAxis {
  int64_t axis;
  Size size;
  /// The factor that it grows by, which need not be the ratio of the sizes.
  Tensor growth;
  /// The fractions at which a crop starts and ends.
  double start = 0, end = 1;
};

class ResizeTranslation {
public:
  explicit ResizeTranslation(Node &n);
  Tensor finish();

private:
  Tensor toReal(const Size &size) {
    return convert(size.toScalar(b, 64), getF32(n));
  }
  Size scaleSize(const Size &size, float factor);
  void readScales(ArrayRef<double> scales);
  void readSizes(ArrayRef<Size> sizes);
  Tensor getPlaces(const ResizedAxis &to);
  Tensor repeatEdges(const ResizedAxis &to);

  Node &n;
  GraphBuilder &b;
  Tensor x;
  Integers axes;
  Mapping mapping = Mapping::Asymmetric;
  SmallVector<ResizedAxis, 2> resized;
};

} // namespace

static bool hasElements(Node &n, size_t input) {
  return n.has(input) && n[input].getStaticSize(0) != 0;
}

/// Keeps the size a formula of the old one, where that is exact.
Size ResizeTranslation::scaleSize(const Size &size, float factor) {
  constexpr float kMaxFactor = 0x1p30;
  if (!n.require(factor > 1 / kMaxFactor && factor < kMaxFactor,
                 "a scale must be positive, and below 2^30"))
    return size;
  if (std::optional<int64_t> known = size.getStatic();
      known && llvm::isInt<32>(*known))
    return static_cast<int64_t>(static_cast<float>(*known) * factor);
  if (factor == std::floor(factor))
    return size * static_cast<int64_t>(factor);
  if (auto divisor = static_cast<int64_t>(1 / factor);
      llvm::isPowerOf2_64(divisor) && factor * static_cast<float>(divisor) == 1)
    return size / divisor;
  return Size(toI64(toReal(size) * factor));
}

void ResizeTranslation::readScales(ArrayRef<double> scales) {
  n.require(scales.size() == axes.size(), "it needs a scale for each axis");
  for (auto [axis, scale] : llvm::zip(axes, scales))
    resized.push_back({axis,
                       scaleSize(Size::of(x, axis), static_cast<float>(scale)),
                       floats(b, getF32(n), {}, scale)});
}

void ResizeTranslation::readSizes(ArrayRef<Size> sizes) {
  n.require(sizes.size() == axes.size(), "it needs a size for each axis");
  for (auto [axis, size] : llvm::zip(axes, sizes))
    resized.push_back({axis, size, toReal(size) / toReal(Size::of(x, axis))});
  using Pick = Tensor (*)(Operand, Operand);
  Pick pick =
      n.choose<Pick>("keep_aspect_ratio_policy", {{"stretch", nullptr},
                                                  {"not_larger", minimum},
                                                  {"not_smaller", maximum}});
  if (!pick || resized.empty())
    return;
  Tensor growth = resized.front().growth;
  for (const ResizedAxis &to : resized)
    growth = pick(growth, to.growth);
  for (ResizedAxis &to : resized)
    to = {to.axis, Size(toI64(growth * toReal(Size::of(x, to.axis)) + 0.5)),
          growth};
}

ResizeTranslation::ResizeTranslation(Node &n)
    : n(n), b(n.getBuilder()), x(n[0]) {
  axes = n.findInts("axes").value_or(getAxesFrom(x, 0));
  for (int64_t &axis : axes)
    axis = n.wrapAxis(axis, x.getRank());
  if (const auto *scales = n.findAttribute("scales", AttributeProto::FLOATS)) {
    readScales(
        SmallVector<double>(scales->floats().begin(), scales->floats().end()));
    return;
  }
  if (n.getOpset() < 11) {
    readScales(n.getKnownFloats(1));
    return;
  }

  mapping = n.choose<Mapping>("coordinate_transformation_mode",
                              {{"half_pixel", Mapping::HalfPixel},
                               {"half_pixel_symmetric", Mapping::Symmetric},
                               {"pytorch_half_pixel", Mapping::PyTorch},
                               {"align_corners", Mapping::AlignCorners},
                               {"asymmetric", Mapping::Asymmetric},
                               {"tf_half_pixel_for_nn", Mapping::Centers},
                               {"tf_crop_and_resize", Mapping::Crop}});
  if (hasElements(n, 3)) {
    readSizes(getSizes(n, 3));
  } else {
    n.ignore({"keep_aspect_ratio_policy"});
    readScales(n.getKnownFloats(2));
  }
  if (mapping != Mapping::Crop)
    return;
  SmallVector<double> region = n.getKnownFloats(1);
  if (n.require(region.size() == 2 * resized.size(),
                "roi needs two numbers for each axis"))
    for (auto [item, to] : llvm::enumerate(resized))
      std::tie(to.start, to.end) =
          std::pair(region[item], region[item + resized.size()]);
}

Tensor ResizeTranslation::getPlaces(const ResizedAxis &to) {
  Tensor before = toReal(Size::of(x, to.axis)), after = toReal(to.size);
  Tensor steps = convert(range(0, to.size.toScalar(b, 32)), getF32(n));
  Tensor centers = (steps + 0.5) / to.growth;
  switch (mapping) {
  case Mapping::HalfPixel:
    return centers - 0.5;
  case Mapping::Symmetric:
    return before / 2 * (1 - after / (to.growth * before)) + centers - 0.5;
  case Mapping::PyTorch:
    return select(after > 1, centers - 0.5, 0);
  case Mapping::AlignCorners:
    return steps * (before - 1) / maximum(after - 1, 1);
  case Mapping::Asymmetric:
    return steps / to.growth;
  case Mapping::Centers:
    return centers;
  case Mapping::Crop:
    return select(after > 1,
                  to.start * (before - 1) +
                      steps * (to.end - to.start) * (before - 1) / (after - 1),
                  (to.start + to.end) / 2 * (before - 1));
  }
  llvm_unreachable("unknown mapping");
}

/// A filter leaves out what is past an edge, where ONNX repeats the edge.
/// Returns how far that moves the pixels.
Tensor ResizeTranslation::repeatEdges(const ResizedAxis &to) {
  Size size = Size::of(x, to.axis),
       margin = (size / to.size.atLeast(1) + 2) * 2;
  Tensor places = range((Size(0) - margin).toScalar(b, 32),
                        (size + margin).toScalar(b, 32));
  x = gather(x, minimum(maximum(places, 0), (size - 1).toScalar(b, 32)),
             to.axis);
  return toReal(margin);
}

Tensor ResizeTranslation::finish() {
  auto method =
      n.choose<ResizeMethod>("mode", {{"nearest", ResizeMethod::Nearest},
                                      {"linear", ResizeMethod::Linear},
                                      {"bilinear", ResizeMethod::Linear},
                                      {"cubic", ResizeMethod::Cubic}});
  ResizeOptions options;
  options.rounding =
      n.getOpset() < 11
          ? Rounding::Floor
          : n.choose<Rounding>("nearest_mode",
                               {{"round_prefer_floor", Rounding::HalfDown},
                                {"round_prefer_ceil", Rounding::HalfUp},
                                {"floor", Rounding::Floor},
                                {"ceil", Rounding::Ceil}});
  options.antialias = n.getFlag("antialias") && method != ResizeMethod::Nearest;
  options.cubicCoefficient = n.getFloat("cubic_coeff_a", -0.75);
  options.excludeOutside = n.getFlag("exclude_outside");
  double outside = n.getFloat("extrapolation_value", 0);
  if (b.hasError())
    return x;

  Dims before = *x.getFacts().dims;
  llvm::erase_if(resized, [&](const ResizedAxis &to) {
    const std::optional<Dims> &size =
        to.size.toScalar(b, 64).getFacts().elements;
    std::optional<SmallVector<double>> growth = findFloats(to.growth);
    return size && size->front() == before[to.axis] &&
           (!growth || growth->front() == 1) && to.start == 0 && to.end == 1;
  });
  if (resized.empty())
    return x;
  llvm::sort(resized, [](const ResizedAxis &first, const ResizedAxis &second) {
    return first.axis < second.axis;
  });

  Integers changed;
  SizeList sizes;
  Tensors growths, areOutside;
  for (const ResizedAxis &to : resized) {
    Tensor places = getPlaces(to);
    if (mapping == Mapping::Crop)
      areOutside.push_back(appendUnitDims(
          (places < 0) | (places > toReal(Size::of(x, to.axis)) - 1),
          x.getRank() - 1 - to.axis));
    options.mapping.push_back(options.antialias && !options.excludeOutside
                                  ? places + repeatEdges(to)
                                  : places);
    changed.push_back(to.axis);
    sizes.push_back(to.size);
    growths.push_back(to.growth);
  }
  options.mapping.push_back(stack(growths, 0));
  // ONNX Runtime interpolates integers as floats, and drops the fractions.
  Type type = x.getElementType();
  bool truncates =
      !type.isFloat() && method == ResizeMethod::Linear && !options.antialias;
  Tensor result = convert(resize(method, truncates ? convert(x, getF32(n)) : x,
                                 sizes, changed, options),
                          type);
  for (Tensor isOutside : areOutside)
    result = select(isOutside, outside, result);
  return result;
}

Tensor latebind::onnx::translateResize(Node &n) {
  return ResizeTranslation(n).finish();
}
