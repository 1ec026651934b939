//===- ScalarTiles.h - Tiles with one sum in each register ------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_SCALARTILES_H
#define LATEBIND_LIB_CODEGEN_VECTOR_SCALARTILES_H

#include "../MicroKernels/MicroKernel.h"
#include "Nest.h"

namespace latebind {

/// Emits a product whose tiling has one lane, for a CPU with no vectors and no
/// cache to plan for. A tile takes the whole depth, and reads both operands
/// where they lie. At an edge it reads the last row or column again, so one
/// form of tile serves every size.
struct ScalarTiles {
  /// Emits the rows in `range` of the matrix at `origin`.
  void emit(const Point &origin, Interval range) const;

  kernel::MatmulOp op;
  const MicroKernel &microKernel;
  const IterationSpace &space;
  const Nest &rows;
  /// Its iterations are the tiling's steps.
  const Nest &depth;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_SCALARTILES_H
