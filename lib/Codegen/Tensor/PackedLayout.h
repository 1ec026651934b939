//===- PackedLayout.h - The order that a product reads weights --*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_TENSOR_PACKEDLAYOUT_H
#define LATEBIND_LIB_CODEGEN_TENSOR_PACKEDLAYOUT_H

#include "latebind/Dialect/Kernel/KernelOps.h"

namespace latebind {

/// Where the elements of a static right operand lie, and how they are to be
/// packed: as `[batch][panel][step][column][lane]`.
struct PackedLayout {
  /// The size and stride of each of some loops, outermost first.
  using Loops = llvm::SmallVector<std::pair<int64_t, int64_t>>;

  explicit PackedLayout(kernel::MatmulOp op);

  bool operator<(const PackedLayout &other) const {
    auto tie = [](const PackedLayout &x) {
      return std::tie(x.shape, x.columns, x.columnStride, x.width, x.stepDepth,
                      x.depthRun, x.batches, x.depths);
    };
    return tie(*this) < tie(other);
  }

  /// Makes `op` read `packed`, which has this layout.
  void apply(kernel::MatmulOp op, mlir::Value packed) const;

  Loops batches, depths;
  int64_t columns, columnStride, width, stepDepth, depthRun;
  /// The depth, with each run padded to a multiple of `stepDepth`.
  int64_t paddedDepth = 1;
  /// The shape of the packed operand, and the subscripts of its batch dims.
  llvm::SmallVector<int64_t> shape;
  llvm::SmallVector<mlir::AffineExpr> subscripts;
};

/// Returns the outermost loop in which `op` multiplies by the same right
/// operand again and again, if that can be packed before the loop.
mlir::Operation *findRepeatingLoop(kernel::MatmulOp op);

/// Returns the offset of each iteration of `loops`.
llvm::SmallVector<int64_t> listOffsets(const PackedLayout::Loops &loops);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_TENSOR_PACKEDLAYOUT_H
