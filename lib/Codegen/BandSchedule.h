//===- BandSchedule.h - Which rows each kernel of a chain adds --*- C++ -*-===//
//
// Everything is counted from the rows of the chain's last kernel. To give that
// kernel the rows `[begin, end)`, another must have computed
// `[scale * begin - lag, scale * end + lead)`, as far as those exist.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_CODEGEN_BANDSCHEDULE_H
#define LATEBIND_LIB_CODEGEN_BANDSCHEDULE_H

#include "BandKernel.h"
#include "Vector/KernelBuilder.h"
#include "latebind/Dialect/Kernel/KernelOps.h"

#include "llvm/ADT/MapVector.h"

namespace latebind {

/// Returns the buffer that `operand` is a subview of, or else `operand`.
mlir::Value getWholeImage(mlir::Value operand);

/// Returns a size of an operand of a kernel in a `kernel.bands`, as a value
/// that is valid outside it.
Index getImageSize(KernelBuilder &b, mlir::Value buffer, unsigned dim);

/// Returns the rough number of operations of all the kernels in `op`.
Index countBandOperations(KernelBuilder &b, kernel::BandsOp op);

struct BandSchedule {
  struct Stage {
    mlir::Operation *kernel;
    BandForm form;
    int64_t scale;
    Index lag, lead;
  };

  /// An image that one kernel of the chain hands to another.
  struct Image {
    /// Returns the rows that a band of `height` needs room for.
    Index getCapacity(Index height) const {
      return height * scale + (filled - kept);
    }

    int64_t scale;
    Index lag;
    /// As a band begins at row `y`, the rows from `scale * y + kept` up to
    /// `scale * y + filled` have been computed and are still needed.
    Index kept, filled;
  };

  /// An estimate takes any padding or offset that is not constant as zero.
  enum class Use : uint8_t { Code, Estimate };

  /// Emits the arithmetic for `kernels`, which are in order. Each but the last
  /// must write an image that later ones read. Fails if its readers move at
  /// different rates.
  static std::optional<BandSchedule>
  build(KernelBuilder &b, llvm::ArrayRef<mlir::Operation *> kernels, Use use);

  /// Rounds `rows` up to a multiple of `granule`.
  Index roundUp(Index rows) const { return ceilDiv(rows, granule) * granule; }

  llvm::SmallVector<Stage, 4> stages;
  llvm::MapVector<mlir::Value, Image> images;
  /// Every band begins at a multiple of this.
  int64_t granule = 1;
  /// How far above its first row a thread begins, to fill the images.
  Index runUp;
};

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_BANDSCHEDULE_H
