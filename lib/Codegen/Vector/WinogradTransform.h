//===- WinogradTransform.h - Constant matrices times vectors ----*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_WINOGRADTRANSFORM_H
#define LATEBIND_LIB_CODEGEN_VECTOR_WINOGRADTRANSFORM_H

#include "KernelBuilder.h"
#include "latebind/Dialect/Kernel/Winograd.h"

namespace latebind {

/// Multiplies vectors by one of Winograd's matrices.
class WinogradTransform {
public:
  using Values = KernelBuilder::Values;

  WinogradTransform(KernelBuilder &builder, kernel::WinogradAxisAttr axis,
                    Winograd::Matrix Winograd::*which);

  Values multiply(const Values &vectors) const;

  /// Multiplies a square of vectors by this matrix on the left, and by `across`
  /// on the right. Loads by `getColumn`, and gives the first `rows` of the
  /// result to `putRow`.
  void
  multiplySquare(const WinogradTransform &across, int64_t lanes,
                 llvm::function_ref<Values(Index)> getColumn, Index rows,
                 llvm::function_ref<void(Index, const Values &)> putRow) const;

private:
  /// A vector that is still to be multiplied by `factor`.
  struct Term {
    mlir::Value vector;
    double factor;
  };

  Term add(llvm::ArrayRef<Term> terms) const;
  mlir::Value getFactor(double value, mlir::Value like) const;

  KernelBuilder &b;
  Winograd::Matrix matrix;
  /// A number for each column. Rows have equal sums over a group of columns,
  /// but for a factor, and then share them.
  llvm::SmallVector<size_t> groups;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_WINOGRADTRANSFORM_H
