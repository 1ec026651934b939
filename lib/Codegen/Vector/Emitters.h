//===- Emitters.h - Vector code for each kind of kernel ---------*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_VECTOR_EMITTERS_H
#define LATEBIND_LIB_CODEGEN_VECTOR_EMITTERS_H

#include "mlir/IR/ValueRange.h"

namespace mlir::linalg {
class LinalgOp;
} // namespace mlir::linalg

namespace latebind {
struct CpuTarget;
struct IterationSpace;
namespace kernel {
class AttentionOp;
class GroupedMatmulOp;
class MatmulOp;
class RowsOp;
class SparseMatmulOp;
class WindowOp;
class WinogradOp;
} // namespace kernel

/// The rows that the kernels of a `kernel.rows` are to compute next.
struct RowBlock {
  /// Moves the origin of `space` back by `skipped` rows in each scratch buffer.
  void placeScratch(IterationSpace &space) const;

  unsigned depth;
  mlir::Value begin, end, skipped;
  mlir::ValueRange scratch;
  /// Stack memory for a panel of each element type. The products take turns.
  llvm::DenseMap<mlir::Type, mlir::Value> panelCopies;
};

/// Returns whether `op` is an elementwise op or a reduction, on buffers.
bool canEmitLinalg(mlir::linalg::LinalgOp op);

/// Emits the loops of such an op before it, for one `block` or for all rows.
void emitLinalg(mlir::linalg::LinalgOp op, const CpuTarget &target,
                const RowBlock *block = nullptr);

/// Moves scalar loads out of the loops in `op` that do not change them. LLVM
/// cannot, since it does not know that buffers are distinct.
void hoistLoads(mlir::Operation *op);

/// Returns the elements of stack that a product needs if it is not packed.
int64_t getPanelCopySize(kernel::MatmulOp op);

/// Emits the loops of a tiled product before `op`. `target` must have a
/// micro-kernel for it.
void emitMatmul(kernel::MatmulOp op, const CpuTarget &target,
                const RowBlock *block = nullptr);

/// Emits the loops of a packed product in groups before `op`.
void emitGroupedMatmul(kernel::GroupedMatmulOp op, const CpuTarget &target);

/// Emits the loops of attention before `op`.
void emitAttention(kernel::AttentionOp op, const CpuTarget &target);

/// Emits the loops of a product with pruned weights before `op`.
void emitSparseMatmul(kernel::SparseMatmulOp op, const CpuTarget &target);

/// Emits the kernels of `op` before it, in a loop over blocks of rows.
void emitRows(kernel::RowsOp op, const CpuTarget &target);

/// Emits the loops of a depthwise convolution or a pooling before `op`.
void emitWindow(kernel::WindowOp op, const CpuTarget &target);

/// Emits the loops of a convolution by Winograd's method before `op`.
void emitWinograd(kernel::WinogradOp op, const CpuTarget &target);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_VECTOR_EMITTERS_H
