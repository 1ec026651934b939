//===- Sampling.h - Reads images between their pixels -----------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_SAMPLING_H
#define LATEBIND_DIALECT_LATE_BUILDER_SAMPLING_H

#include "latebind/Dialect/Late/Builder/Size.h"

namespace latebind::graph {

// Images are `[batch, space..., channels]`.

/// What lies past the edge of an image.
enum class Border : uint8_t { Zeros, Edge, Mirror };

struct GridOptions {
  /// `Nearest`, `Linear` or `Cubic`.
  late::ResizeMethod method = late::ResizeMethod::Linear;
  Border border = Border::Zeros;
  /// Whether -1 and 1 are the centres of the outermost pixels, or their edges.
  bool alignsCorners = false;
};

/// `grid` is `[batch, points..., dims of space]`. It has a coordinate from -1
/// to 1 for each dim, the last dim first. Returns `[batch, points...,
/// channels]`.
Tensor sampleGrid(Tensor images, Tensor grid, const GridOptions &options = {});
/// Returns the grid of these `sizes` after each of the affine `transforms`,
/// which are `[batch, dims, dims + 1]`.
Tensor makeAffineGrid(Tensor transforms, mlir::ArrayRef<Size> sizes,
                      bool alignsCorners);

struct RegionOptions {
  int64_t height = 1, width = 1;
  /// The points along each side of a bin, or 0 for about one in each pixel.
  int64_t samples = 0;
  /// Takes the greatest weighted pixel of a bin, in place of the mean.
  bool takesMaxima = false;
  /// Whether a whole coordinate is the edge of a pixel, or else its centre.
  bool isHalfPixel = true;
};

/// Each region is its left, top, right and bottom, in the image that `owners`
/// names. Returns `[regions, height, width, channels]`.
Tensor poolRegions(Tensor images, Tensor regions, Tensor owners,
                   const RegionOptions &options);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_SAMPLING_H
