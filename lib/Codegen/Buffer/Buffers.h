//===- Buffers.h - Sizing buffers and placing them in memory ----*- C++ -*-===//

#ifndef LATEBIND_LIB_CODEGEN_BUFFER_BUFFERS_H
#define LATEBIND_LIB_CODEGEN_BUFFER_BUFFERS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace latebind {

/// Counts of bytes saturate here: more than any allocator grants, and small
/// enough that two can be added.
constexpr int64_t kMaxBytes = int64_t(1) << 61;

/// Returns the type of untyped memory.
mlir::MemRefType getMemoryType(mlir::MLIRContext *context);

/// Returns the product of the element size and the static sizes, saturated.
int64_t getStaticBytes(mlir::MemRefType type);

/// Computes the size of `alloc` in bytes, saturated.
mlir::Value createByteCount(mlir::ImplicitLocOpBuilder &builder,
                            mlir::memref::AllocOp alloc);

/// Replaces `alloc` by a view of `memory`, from the byte at `offset` or the
/// first.
void placeAlloc(mlir::memref::AllocOp alloc, mlir::Value memory,
                mlir::Value offset = {});

/// Returns whether the elements of `type` are known to have no gaps.
bool isContiguous(mlir::MemRefType type);

/// Copies `buffer` to a new, contiguous one.
mlir::memref::AllocOp createCopy(mlir::ImplicitLocOpBuilder &builder,
                                 mlir::Value buffer);

/// Returns `buffer` as it was before any `memref.cast`.
mlir::Value skipCasts(mlir::Value buffer);

/// Returns the buffer that `value` is a view of, or else `value` itself.
mlir::Value getViewRoot(mlir::Value value);

/// Returns whether `op` gives a buffer that no earlier one shares memory with.
/// It may be null.
bool makesBuffer(mlir::Operation *op);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_BUFFER_BUFFERS_H
