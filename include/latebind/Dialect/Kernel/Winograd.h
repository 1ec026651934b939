//===- Winograd.h - Matrices and memory of Winograd's method ----*- C++ -*-===//

#ifndef LATEBIND_DIALECT_KERNEL_WINOGRAD_H
#define LATEBIND_DIALECT_KERNEL_WINOGRAD_H

#include "latebind/Dialect/Kernel/KernelOps.h"

namespace latebind {

/// Computes `places` results of a filter `g` of `taps` from `places + taps - 1`
/// inputs `d`, as `output * ((filter * g) .* (input * d))`. The points come in
/// opposite pairs, and then zero if it is among them, and then infinity.
struct Winograd {
  using Matrix = llvm::SmallVector<llvm::SmallVector<double, 8>, 8>;
  static constexpr int64_t kMaxPlaces = 4;
  /// Inputs and weights below this cannot overflow in a transform or a product.
  static constexpr float kLargest = 0x1p48F;

  static bool exists(int64_t places, int64_t taps);

  explicit Winograd(kernel::WinogradAxisAttr axis);

  Matrix input, filter, output;
};

/// The sizes of a `kernel.winograd`, and where one thread keeps a block of
/// tiles in its scratch memory. All are counted in elements.
///
/// A slot has one point of the transforms that begin at one column, as
/// `[plane][block down][phase down][phase across][channel]`. The depth of a
/// product is a slot for each block across, which neighbouring tiles share.
struct WinogradLayout {
  /// How the filter is cut up.
  struct Panel {
    /// The outputs, and the steps in a block of the depth.
    int64_t width, blockDepth;
    /// Whether the weights of each point follow those of the taps.
    bool isTransformed;
  };

  WinogradLayout(kernel::WinogradAxisAttr down, kernel::WinogradAxisAttr across,
                 int64_t planes, int64_t channels, Panel panel,
                 int64_t blockTiles);
  explicit WinogradLayout(kernel::WinogradOp op);

  /// Returns the shape of the filter without its first dim.
  llvm::SmallVector<int64_t> getPanelShape() const;

  int64_t points, taps, slot;
  /// The terms of a product.
  int64_t depth;
  Panel panel;

  /// Rows that are `stride` apart.
  struct Area {
    int64_t offset, stride;
  };
  /// As `[point][slot]`.
  Area inputs;
  /// As `[point][tile][output of a panel]`.
  Area sums;
  /// The weights of a block of the depth for a pair of points down, as
  /// `[point][tap across][step][output]`, and then for one point across too.
  Area halfWeights, weights;
  /// For each pixel under a run of tiles, as `[y][x]`.
  Area magnitudes;
  int64_t size = 0;
};

} // namespace latebind

#endif // LATEBIND_DIALECT_KERNEL_WINOGRAD_H
