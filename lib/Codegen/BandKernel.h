//===- BandKernel.h - What fusion by bands asks of an op --------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_BANDKERNEL_H
#define LATEBIND_LIB_CODEGEN_BANDKERNEL_H

#include "mlir/IR/OpDefinition.h"

namespace latebind {

/// How a band of an op's result lies in one of its operands. Row `y` touches
/// `reach` rows from `y * stride - padding`.
struct BandAccess {
  /// Returns whether the operand's first two dims are the batch and the rows.
  bool isImage() const { return batchDim == 0U && rowDim == 1U; }

  mlir::OpOperand *operand;
  std::optional<unsigned> batchDim, rowDim;
  int64_t stride = 1, reach = 1;
  /// The operand that gives the padding, if there is any.
  mlir::OpOperand *padding = nullptr;
};

struct BandForm {
  /// For the operands that follow the batch or the rows. The result is last.
  llvm::SmallVector<BandAccess> accesses;
  /// A band begins at a multiple of this many rows.
  int64_t granule = 1;
  /// A band of fewer places would slow the op down.
  int64_t leastPlaces = 1;
  /// The rough number of operations for each element of the result.
  int64_t operations = 1;
  /// The memory that every band goes through again, such as weights.
  int64_t fixedBytes = 0;
  /// An operand that has a row for each thread, if there is one.
  mlir::OpOperand *scratch = nullptr;
};

/// Gives the interface to the `kernel` ops and to linalg's structured ops.
void registerBandKernelModels(mlir::DialectRegistry &registry);

} // namespace latebind

#include "latebind/Codegen/BandKernel.h.inc"

#endif // LATEBIND_LIB_CODEGEN_BANDKERNEL_H
