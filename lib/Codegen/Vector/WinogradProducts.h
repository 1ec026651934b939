//===- WinogradProducts.h - The middle step of Winograd's method *- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_WINOGRADPRODUCTS_H
#define LATEBIND_LIB_CODEGEN_VECTOR_WINOGRADPRODUCTS_H

#include "WinogradTiles.h"
#include "latebind/Target/CpuTarget.h"

namespace latebind {

/// Multiplies each point of a block's tiles by the weights for that point.
///
/// Unless the filter has those weights, they are made a few at a time. They are
/// the values of a polynomial whose coefficients are the taps. A loop of its
/// own evaluates it down, and the first few tiles evaluate it across as they
/// go.
class WinogradProducts {
public:
  /// Takes room on the stack of the thread that owns `scratch`.
  WinogradProducts(const WinogradTiles &tiles, Address scratch,
                   int64_t blockTiles, const CpuTarget &target);

  /// Notes where the inputs of `run` are.
  void addRun(const WinogradTiles::Run &run);

  /// Computes the sums of a block of `count` tiles, for one panel.
  void emit(Index count, Index panel);

  /// The lanes of a vector of sums, and the most tiles that share the weights.
  const int64_t lanes, rows;

private:
  /// A block of the depth, for one point.
  struct Pass {
    Address inputs, weights, sums;
    Index steps;
    mlir::Value isFirst;
    /// The part of the filter that is fetched meanwhile.
    std::optional<Address> ahead;
  };

  /// The taps across, and the point at which to evaluate them.
  struct Polynomial {
    Address taps;
    mlir::Value point;
  };

  /// Some tiles, in groups of nearly equal height.
  struct Groups {
    Index first, count, leastHeight, tallerGroups;
  };

  Groups divide(Index first, Index end) const;
  void multiplyGroups(const Pass &pass, const Groups &groups);
  void multiplyAnyHeight(const Pass &pass, Index first, Index height,
                         int64_t tallest, const Polynomial *source);
  void multiply(const Pass &pass, Index first, int64_t height,
                const Polynomial *source);
  mlir::Value loadWeights(const Pass &pass, Index offset,
                          const Polynomial *source);
  Address transformDown(Index row, Address taps);
  mlir::Value getPoint(kernel::WinogradAxisAttr axis, Index number);
  Address locate(WinogradLayout::Area area, IndexLike row) const {
    return scratch + (b.index(row) * area.stride + area.offset);
  }

  const WinogradTiles &tiles;
  KernelBuilder &b;
  const WinogradLayout &layout;
  Address scratch;
  /// The elements of one tap or point, in a block of the depth.
  int64_t tapWeights;
  /// The elements of the filter to prefetch in each step, if any.
  int64_t pace = 0;
  /// Where each tile's inputs begin, if the tiles are not evenly spaced.
  std::optional<Address> starts;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_WINOGRADPRODUCTS_H
