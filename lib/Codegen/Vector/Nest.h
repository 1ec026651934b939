//===- Nest.h - Nested loops, numbered as one -------------------*- C++ -*-===//

#ifndef LATEBIND_CODEGEN_VECTOR_NEST_H
#define LATEBIND_CODEGEN_VECTOR_NEST_H

#include "IterationSpace.h"

namespace latebind {

/// Loops whose iterations are numbered in order, so that tiles and threads can
/// cut across them even where they are not contiguous in memory.
class Nest {
public:
  Nest() = default;
  /// `loops` come outermost first.
  Nest(KernelBuilder &builder, llvm::ArrayRef<Loop> loops);

  /// Returns the point that is `position` iterations after `start`.
  Point at(const Point &start, Index position) const;

  /// Returns the addresses of `count` iterations from `first`, which takes no
  /// more divisions than one does.
  llvm::SmallVector<Point> getRun(const Point &start, Index first,
                                  int64_t count) const;

  /// Emits the iterations that fall to `share`.
  void forEach(const Point &start, Share share,
               llvm::function_ref<void(const Point &)> body) const;
  void forEach(const Point &start, Interval range,
               llvm::function_ref<void(const Point &)> body) const;
  /// Covers `range` with runs of the innermost loop, of which there must be
  /// one. `body` is given the start and the length of each.
  void forEachRun(const Point &start, Interval range,
                  llvm::function_ref<void(const Point &, Index)> body) const;

  llvm::SmallVector<Loop, 2> loops;
  Index size;

private:
  llvm::SmallVector<Index> getCoordinates(Index position) const;
};

} // namespace latebind

#endif // LATEBIND_CODEGEN_VECTOR_NEST_H
