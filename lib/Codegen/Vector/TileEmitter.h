//===- TileEmitter.h - One register tile of a matrix product ----*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_TILEEMITTER_H
#define LATEBIND_LIB_CODEGEN_VECTOR_TILEEMITTER_H

#include "../MicroKernels/MicroKernel.h"
#include "Nest.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

namespace latebind {

/// The part of the right operand that a tile reads.
struct Panels {
  llvm::SmallVector<Address> starts;
  Index stepStride;
};

/// A block of depth and a range of columns, shared by a column of tiles.
struct Strip {
  /// Row 0, at the first column and the start of the block.
  Point start;
  Nest depth;
  Index columns;
  /// Whether the block is the first or the last of the whole depth.
  mlir::Value isFirst, isLast;
  Panels panels;
};

/// A few rows of a strip.
struct Tile {
  Index row, height;
  /// The weights that it prefetches for the next strip, `pace` in each step.
  std::optional<Address> ahead;
  Index pace;
};

/// Stores the `sums` of one block of depth, each at its point and along `n`.
/// Unless the block is the first they are added to what is there, and after the
/// last they go through the epilogue.
void storeBlockSums(const IterationSpace &space, mlir::Block &epilogue,
                    const Loop &n, mlir::Value isFirst, mlir::Value isLast,
                    llvm::ArrayRef<Point> points, KernelBuilder::Values sums,
                    llvm::ArrayRef<Lanes> used);

/// Multiplies a tile in registers, and stores it through the epilogue.
class TileEmitter {
public:
  /// The positions of the op's operands.
  static constexpr unsigned kLhs = 0, kRhs = 1;

  /// Returns the columns of a panel's sums, which fill whole vectors.
  static int64_t getWidth(kernel::TilingAttr tiling) {
    return llvm::alignTo(tiling.getPanelWidth(), tiling.getLanes());
  }

  /// Takes room on the stack of the thread that `space` is being built for.
  TileEmitter(kernel::MatmulOp op, const MicroKernel &microKernel,
              const IterationSpace &space, const Nest &rows);

  /// Emits a tile whose height is one of `heights`, tallest first.
  void emit(const Strip &strip, const Tile &tile,
            llvm::ArrayRef<int64_t> heights);

private:
  using Values = KernelBuilder::Values;

  Values multiply(const Strip &strip, const Tile &tile,
                  llvm::ArrayRef<Point> starts);
  Values multiplyStep(const Strip &strip, const Tile &tile,
                      llvm::ArrayRef<Point> starts, Index offset, Index step,
                      Lanes used, mlir::ValueRange sums);
  Values multiplyTwoSteps(const Strip &strip, const Tile &tile,
                          llvm::ArrayRef<Point> starts, Index offset,
                          Index step, mlir::ValueRange sums);
  Values multiplyNonzeros(const Strip &strip, const Tile &tile,
                          const Point &start, mlir::ValueRange zeros);
  mlir::Value findNonzeros(Address row, Index first, Index size);
  void prefetchStep(const Strip &strip, Index step, int64_t ahead);
  Values loadRhs(const Strip &strip, Index step);
  mlir::Value loadLhs(Address address, Lanes used);
  Values addDepthLanes(mlir::ValueRange sums);
  void prefetchResults(llvm::ArrayRef<Point> starts, int64_t columns);
  void finish(const Strip &strip, llvm::ArrayRef<Point> points, Values sums,
              llvm::ArrayRef<Lanes> used) {
    storeBlockSums(space, *op.getBody(), n, strip.isFirst, strip.isLast, points,
                   std::move(sums), used);
  }

  kernel::MatmulOp op;
  const MicroKernel &microKernel;
  kernel::TilingAttr tiling;
  KernelBuilder &b;
  const IterationSpace &space;
  const Nest &rows;
  const Loop &n;
  mlir::Type accumulated;
  int64_t lanes, width;
  unsigned output;
  bool hasSmallEpilogue;
  /// Stack memory for a tile's sums.
  Address spill;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_TILEEMITTER_H
