//===- DirectSums.h - Where Winograd's method steps aside -------*- C++ -*-===//
//
// A transform mixes all of a tile's inputs, so each place gets rounding errors
// in proportion to the largest of them, and a NaN if any is not finite. A place
// whose own window holds only far smaller values is summed again, term by term.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_DIRECTSUMS_H
#define LATEBIND_LIB_CODEGEN_VECTOR_DIRECTSUMS_H

#include "WinogradTiles.h"

namespace latebind {

/// A magnitude here is the bits of a float's absolute value. As integers those
/// have the floats' order, with infinity and then the NaNs at the top.
class DirectSums {
public:
  using Run = WinogradTiles::Run;

  /// Takes room on the stack of the thread that owns `scratch`.
  DirectSums(const WinogradTiles &tiles, kernel::WinogradOp op, Address scratch,
             int64_t lanes);

  /// Notes the magnitudes of the pixels in some `columns` under `run`.
  void measure(const Run &run, Interval columns);

  /// Decides which places of `run` need direct sums, once all its pixels are
  /// measured. Returns whether any does.
  mlir::Value judge(const Run &run);

  /// Stores those places again, for some `panels` of the outputs.
  void repair(const Run &run, Interval panels, int64_t sumLanes);

private:
  /// Of some pixels' magnitudes.
  struct Extremes {
    mlir::Value least, greatest;
    /// One less than the least that is not zero.
    mlir::Value belowNonzero;
  };

  mlir::Value getMagnitude(Address pixel);
  Extremes scan(Address corner, int64_t rows, int64_t columns);
  mlir::Value judgePlaces(const WinogradTiles::Tile &tile, Address corner,
                          mlir::Value threshold);
  KernelBuilder::Values sumRow(const Run &run, Index row, Index column,
                               Address weights, int64_t sumLanes);
  mlir::Value getPlaceBits(int32_t bits, Index row, IndexLike column);
  mlir::Value hasAny(mlir::Value verdict, mlir::Value bits);
  mlir::Value isBelow(mlir::Value x, mlir::Value y);
  mlir::Value constant(int32_t value);

  const WinogradTiles &tiles;
  KernelBuilder &b;
  int64_t lanes;
  Address magnitudes;
  /// For each tile of a block, two bits for each place: whether it is stored
  /// again, and whether it then needs a sum or is just zero.
  Address verdicts;
  mlir::Value isFilterTame;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_DIRECTSUMS_H
