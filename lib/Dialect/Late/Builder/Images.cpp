//===- Images.cpp - Resizing, cropping and padding ------------------------===//

#include "latebind/Dialect/Late/Builder/Images.h"

#include "latebind/Dialect/Late/Builder/Casts.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Matrices.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Size.h"
#include "latebind/Dialect/Late/Builder/Statistics.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::resize(ResizeMethod method, Tensor x, const Sizes &sizes,
                     ArrayRef<int64_t> axes, const ResizeOptions &options) {
  GraphBuilder &b = x.getBuilder();
  return b.create<ResizeOp>(x.getElementType(), method, x, sizes.build(b),
                            options.mapping, axes, options.coordinates,
                            options.rounding, options.antialias,
                            APFloat(options.cubicCoefficient),
                            options.excludeOutside, options.cubicSteps);
}

Tensor graph::weighByKeys(Tensor x, double a) {
  Tensor far = select(x < 2, ((a * x - 5 * a) * x + 8 * a) * x - 4 * a, 0);
  return select(x < 1, ((a + 2) * x - (a + 3)) * x * x + 1, far);
}

/// Returns the height and the width.
static SizeList getImageSize(Tensor images) {
  return {Size::of(images, -3), Size::of(images, -2)};
}

/// Returns the room before and after a box of size `inner` within `outer`, for
/// each dim. The box must fit.
static SizeList getMargins(Tensor images, ArrayRef<Size> offsets,
                           ArrayRef<Size> inner, ArrayRef<Size> outer) {
  SizeList margins;
  for (auto [offset, part, whole] : llvm::zip_equal(offsets, inner, outer)) {
    margins.append({offset, whole - offset - part});
    for (const Size &size : {offset, margins.back(), part - 1})
      requireAtLeast(images, size, 0, "the box does not fit");
  }
  return margins;
}

static Tensor cropImages(Tensor images, ArrayRef<Size> offsets,
                         ArrayRef<Size> size) {
  getMargins(images, offsets, size, getImageSize(images));
  return crop(images, images.getRank() - 3, offsets, size);
}

static Tensor padImages(Tensor images, ArrayRef<Size> offsets,
                        ArrayRef<Size> size) {
  SizeList margins = getMargins(images, offsets, getImageSize(images), size);
  SizeList batch(2 * std::max<int64_t>(images.getRank() - 3, 0), 0);
  return padBy(images, join({batch, margins, SizeList(2, 0)}));
}

Tensor graph::cropToBox(Tensor images, Tensor box) {
  SizeList items = Size::itemsOf(box, 4);
  return cropImages(images, {items[0], items[1]}, {items[2], items[3]});
}

Tensor graph::padToBox(Tensor images, Tensor box) {
  SizeList items = Size::itemsOf(box, 4);
  return padImages(images, {items[0], items[1]}, {items[2], items[3]});
}

Tensor graph::cropOrPad(Tensor images, Tensor size) {
  SizeList wanted = Size::itemsOf(size, 2), given = getImageSize(images);
  SizeList cut, kept, added;
  for (auto [from, to] : llvm::zip_equal(given, wanted)) {
    Size excess = (from - to).atLeast(0);
    cut.push_back(excess / 2);
    kept.push_back(from - excess);
    added.push_back((to - from).atLeast(0) / 2);
  }
  return padImages(cropImages(images, cut, kept), added, wanted);
}

static Tensor toF32(Tensor x) {
  return convert(x, x.getBuilder().getOpBuilder().getF32Type());
}

Tensor graph::fitAspectRatio(Tensor images, Tensor size) {
  Tensor given = toF32(Sizes(getImageSize(images)).build(images.getBuilder()));
  Tensor factor = reduce(Reduction::Min, toF32(size) / given, std::nullopt);
  return toI32(round(factor * given));
}

Tensor graph::rgbToGrayscale(Tensor images) {
  GraphBuilder &builder = images.getBuilder();
  Type type = builder.getOpBuilder().getF32Type();
  Tensor weights = floats(builder, type, {3, 1}, {0.2989, 0.587, 0.114});
  Tensor gray = tensordot(convertIntensities(images, type), weights, -1, -2);
  return convertIntensities(gray, images.getElementType());
}

Tensor graph::standardizeImages(Tensor images) {
  Axes axes = {{-3, -2, -1}};
  Tensor x = toF32(images), shape = slice(shapeOf(x), Slice::range(-3, {}));
  Tensor count = toF32(reduce(Reduction::Prod, shape, std::nullopt));
  Tensor deviation = sqrt(variance(x, axes, /*keepDims=*/true));
  return (x - reduce(Reduction::Mean, x, axes, /*keepDims=*/true)) /
         maximum(deviation, rsqrt(count));
}
