//===- Reducer.h - Combines the terms of a reduction ------------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_REDUCER_H
#define LATEBIND_LIB_CODEGEN_VECTOR_REDUCER_H

#include "IterationSpace.h"

namespace latebind {

/// Applies the combiner of a reduction to vectors, over loops and across lanes.
class Reducer {
public:
  Reducer(KernelBuilder &builder, mlir::Operation *combiner);

  mlir::Value getNeutral(int64_t lanes);
  /// Takes scalars or vectors. `total` must have come from this class.
  mlir::Value combine(mlir::Value total, mlir::Value term);

  /// Combines a vector of `lanes` for every `step` in `[0, size)`.
  mlir::Value reduceLoop(Index size, int64_t step, int64_t lanes,
                         llvm::function_ref<mlir::Value(Index)> getTerm);
  /// The same for each iteration of `nest`.
  mlir::Value
  reduceNest(llvm::ArrayRef<Loop> nest, const Point &start, int64_t lanes,
             llvm::function_ref<mlir::Value(const Point &)> getTerm);

  /// Combines the halves of `total` until it has only `lanes`.
  mlir::Value narrow(mlir::Value total, int64_t lanes);
  /// Takes as many `totals` as each has lanes. Returns a vector whose lanes
  /// have the same bits as if each had been narrowed to one.
  mlir::Value narrowEach(KernelBuilder::Values totals);

private:
  mlir::Value reduceBlocks(Index begin, Index end,
                           llvm::ArrayRef<int64_t> steps, int64_t lanes,
                           llvm::function_ref<mlir::Value(Index)> getTerm);

  KernelBuilder &b;
  mlir::Operation *combiner;
  mlir::TypedAttr neutral;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_REDUCER_H
