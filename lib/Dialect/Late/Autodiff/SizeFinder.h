//===- SizeFinder.h - Reads symbolic sizes from tensors ---------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_AUTODIFF_SIZEFINDER_H
#define LATEBIND_LIB_DIALECT_LATE_AUTODIFF_SIZEFINDER_H

#include "latebind/Dialect/Late/Analysis/ShapeAnalysis.h"
#include "latebind/Dialect/Late/Builder/Size.h"

#include <map>

namespace latebind::autodiff {

/// Builds a symbolic size from the dims of tensors that are at hand. Inference
/// then knows it for the same size, as it would not a number that was saved.
class SizeFinder {
public:
  SizeFinder(mlir::func::FuncOp entry, late::ShapeAnalysis &analysis,
             graph::GraphBuilder &builder);

  /// Whether the sizes of `value` can be read before `op`.
  bool canFind(mlir::Value value, mlir::Operation *op) const;
  /// Builds them at the builder's insertion point.
  graph::SizeList find(mlir::Value value, mlir::Operation *op) const;

private:
  using Source = std::pair<mlir::Value, int64_t>;

  std::optional<Source> findSource(const Dim &dim, mlir::Operation *op) const;
  bool canFind(const Dim &dim, mlir::Operation *op) const;
  graph::Size find(const Dim &dim, mlir::Operation *op) const;
  Dims getDims(mlir::Value value) const;

  graph::GraphBuilder &builder;
  llvm::DenseMap<mlir::Value, Dims> shapes;
  std::map<Dim, mlir::SmallVector<Source, 1>> sources;
};

} // namespace latebind::autodiff

#endif // LATEBIND_LIB_DIALECT_LATE_AUTODIFF_SIZEFINDER_H
