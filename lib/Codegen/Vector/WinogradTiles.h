//===- WinogradTiles.h - Where the tiles of an image lie --------*- C++ -*-===//
//
// The tiles of a batch are numbered line by line. The places of a dilated tile
// are as far apart as its taps, and other lines of tiles lie between them.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_WINOGRADTILES_H
#define LATEBIND_LIB_CODEGEN_VECTOR_WINOGRADTILES_H

#include "IterationSpace.h"
#include "latebind/Dialect/Kernel/Winograd.h"

namespace latebind {

class WinogradTiles {
public:
  /// The tiles of a block that lie in one line.
  struct Run {
    /// The first place of the first tile, in a plane of one of the images.
    Index batch, z, y, x;
    /// The number of the first tile in its block, and that of its first slot.
    Index first, slot;
    Index count;
  };

  /// A pixel of the image, or else of its padding.
  struct Pixel {
    Address address;
    mlir::Value exists;
  };

  /// One tile of the result.
  struct Tile {
    Point corner;
    /// How many of its places lie in the result.
    Index rows, columns;
  };

  WinogradTiles(KernelBuilder &builder, kernel::WinogradOp op);

  void forEachRun(Interval block,
                  llvm::function_ref<void(const Run &)> body) const;
  Tile getTile(const Run &run, Index number) const;
  /// Counts in taps from the first pixel that `run` reads.
  Pixel getPixel(const Run &run, IndexLike row, IndexLike column) const;

  /// Loads a vector of the filter as f32.
  mlir::Value loadFilter(Address address, int64_t lanes) const;

  /// Emits `body` for each vector of outputs in the panel at `first`.
  void forEachVector(Index first, int64_t lanes,
                     llvm::function_ref<void(Index, Lanes)> body) const;
  /// Stores a vector of one place's outputs through the epilogue.
  void store(const Tile &tile, IndexLike row, IndexLike column, Index output,
             Lanes used, mlir::Value sums) const;

  KernelBuilder &b;
  kernel::WinogradAxisAttr down, across;
  WinogradLayout layout;
  /// The channels of the image, and those of the result.
  Loop channels, outputs;
  /// The planes of the window, which a `Pixel` has at different addresses.
  Loop planes;
  /// The first element of the filter.
  Address filter;
  DType filterType;
  Index count;

private:
  IterationSpace image, result;
  mlir::Block &epilogue;
  Index top, left;
  /// The tiles of one plane along each dim, for one offset across.
  Index tilesDown, tilesAcross;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_WINOGRADTILES_H
