//===- WinogradPlan.h - Whether Winograd's method pays, and how -*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_TENSOR_WINOGRADPLAN_H
#define LATEBIND_LIB_CODEGEN_TENSOR_WINOGRADPLAN_H

#include "latebind/Dialect/Kernel/Winograd.h"
#include "latebind/Target/CpuTarget.h"

namespace latebind {

/// The sizes of a convolution over one image. A 1-D image has one row.
struct ConvolutionShape {
  struct Axis {
    /// The size of the result, which may be dynamic.
    int64_t places = 1;
    int64_t window = 1, stride = 1, dilation = 1;
  };

  /// Only a 3-D convolution goes `through` more than one plane.
  Axis through, down, across;
  int64_t channels, outputs;
};

struct WinogradPlan {
  /// Returns the fastest plan, unless a plain convolution is about as fast.
  static std::optional<WinogradPlan> choose(mlir::MLIRContext *context,
                                            const ConvolutionShape &shape,
                                            const CpuTarget &target);

  /// Decides whether the filter is also stored transformed, and sizes the
  /// blocks to suit.
  void setStorage(bool isTransformed, const CpuTarget &target);

  WinogradLayout getLayout() const {
    return {down,           across, shape.through.window,
            shape.channels, panel,  blockTiles};
  }

  /// Returns the bytes of the transformed filter, if an image is large enough
  /// that reading them is faster than making them.
  std::optional<int64_t> getBytesWorthStoring() const;

  ConvolutionShape shape;
  kernel::WinogradAxisAttr down, across;
  WinogradLayout::Panel panel;
  int64_t blockTiles = 1;
};

/// Returns how many tiles a product takes at once, with `vectors` of sums each.
int64_t getWinogradRows(int64_t vectors, const CpuTarget &target);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_TENSOR_WINOGRADPLAN_H
