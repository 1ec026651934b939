//===- TiedLookups.h - Lookups in a matrix that is packed -------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_TENSOR_TIEDLOOKUPS_H
#define LATEBIND_LIB_CODEGEN_TENSOR_TIEDLOOKUPS_H

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace latebind {

/// Lets a matrix that is both multiplied and looked up in, as a tied embedding
/// is, be stored only in its packed form.
class TiedLookups {
public:
  /// A matrix that lies as `[panel][step][column][element of the step]`.
  struct Panels {
    /// The dim of the matrix that has the columns.
    unsigned columnDim;
    int64_t width, depth, stepDepth;
    /// The bits that packing has flipped in each element.
    int64_t flippedBits = 0;
  };

  explicit TiedLookups(mlir::Operation *root);

  /// If all that still reads `matrix` looks elements up, has it find them in
  /// `packed`.
  bool redirect(mlir::ElementsAttr matrix, mlir::TypedAttr packed,
                const Panels &panels);

private:
  llvm::DenseMap<mlir::Attribute, llvm::SmallVector<mlir::arith::ConstantOp>>
      constants;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_TENSOR_TIEDLOOKUPS_H
