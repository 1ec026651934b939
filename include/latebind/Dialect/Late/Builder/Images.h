//===- Images.h - Resizing, cropping and padding ----------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_IMAGES_H
#define LATEBIND_DIALECT_LATE_BUILDER_IMAGES_H

#include "latebind/Dialect/Late/Builder/Movement.h"

namespace latebind::graph {

/// The attributes of `late.resize`, with its defaults.
struct ResizeOptions {
  late::Coordinates coordinates = late::Coordinates::HalfPixel;
  late::Rounding rounding = late::Rounding::HalfUp;
  bool antialias = false;
  double cubicCoefficient = -0.5;
  bool excludeOutside = false;
  int64_t cubicSteps = 0;
  Tensors mapping;
};

Tensor resize(late::ResizeMethod method, Tensor x, const Sizes &sizes,
              mlir::ArrayRef<int64_t> axes, const ResizeOptions &options = {});

/// The weight of a pixel at distance `x`, by Keys' cubic with coefficient `a`.
Tensor weighByKeys(Tensor x, double a);

// These take `[..., height, width, channels]`. A `box` holds four integers: its
// top, left, height and width.

Tensor cropToBox(Tensor images, Tensor box);
/// Pads with zeros to the size of the box, with the images at its top and left.
Tensor padToBox(Tensor images, Tensor box);
/// Crops or pads both sides equally, to the height and the width in `size`.
Tensor cropOrPad(Tensor images, Tensor size);

/// Returns in i32 the greatest height and width within `size` that keep the
/// aspect ratio of the images.
Tensor fitAspectRatio(Tensor images, Tensor size);

/// Leaves one channel of the three, in the same element type.
Tensor rgbToGrayscale(Tensor images);
/// Gives each image a mean of 0 and a variance of 1, in f32. A uniform image
/// becomes zeros.
Tensor standardizeImages(Tensor images);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_IMAGES_H
