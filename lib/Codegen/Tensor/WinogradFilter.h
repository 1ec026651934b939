//===- WinogradFilter.h - The weights of a kernel.winograd ------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_TENSOR_WINOGRADFILTER_H
#define LATEBIND_LIB_CODEGEN_TENSOR_WINOGRADFILTER_H

#include "WinogradPlan.h"

#include "mlir/IR/Builders.h"

namespace latebind {

/// Lays out a filter as a plan needs it.
struct WinogradFilter {
  explicit WinogradFilter(const WinogradPlan &plan);

  /// `weights` are exact in `stored`, which is a type of float.
  mlir::TypedAttr packConstant(llvm::ArrayRef<float> weights,
                               DType stored) const;
  /// Builds an op that packs a filter that may be set. It transforms nothing.
  mlir::Operation *packFixed(mlir::ImplicitLocOpBuilder &outer,
                             mlir::Value filter) const;

  mlir::RankedTensorType type;
  /// From the packed dims to `(block across, plane, y, x, channel, output)`. A
  /// tap's weight is zero unless all those are below `limits`.
  mlir::AffineMap source;

private:
  void transform(llvm::MutableArrayRef<float> packed) const;

  const WinogradPlan &plan;
  llvm::SmallVector<int64_t> limits;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_TENSOR_WINOGRADFILTER_H
