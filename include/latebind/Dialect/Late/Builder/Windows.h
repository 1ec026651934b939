//===- Windows.h - Variants of convolution and pooling ----------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_WINDOWS_H
#define LATEBIND_DIALECT_LATE_BUILDER_WINDOWS_H

#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Size.h"

namespace latebind::graph {

/// `shape` is the result's, and `filter` is `[window..., outputs, channels]`.
Tensor convTranspose(Tensor x, Tensor filter, const Sizes &shape,
                     const WindowOptions &window = {});
/// The same, with `crops` in place of a shape and of padding. It has two sizes
/// for each dim of space, to cut from all that the windows reach. The second
/// may be negative. With `groups`, the filter has the outputs of one group.
Tensor croppedConvTranspose(Tensor x, Tensor filter, mlir::ArrayRef<Size> crops,
                            const WindowOptions &window, int64_t groups = 1);
/// These two turn a transposed convolution into a plain one. The first puts
/// `stride - 1` zeros after each element along `axis`.
Tensor spreadAxis(Tensor x, int64_t axis, int64_t stride);
Tensor flipFilter(Tensor filter, int64_t groups);

/// `filter` is `[window..., channels, outputs of each channel]`. The number of
/// channels must be known.
Tensor depthwiseConv(Tensor x, Tensor filter, const WindowOptions &window = {});

Tensor channelPool(late::Reduction kind, Tensor x, int64_t size);

/// Replaces an axis, which may be negative, with two: the windows that fit
/// along it, and the elements of each.
Tensor takeWindows(Tensor x, int64_t axis, int64_t size, int64_t stride,
                   int64_t dilation = 1);
/// Returns the windows that `late.conv` would see, as
/// `[batch, space..., elements of a window * channels]`.
Tensor extractPatches(Tensor x, mlir::ArrayRef<int64_t> sizes,
                      const WindowOptions &window = {});

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_WINDOWS_H
