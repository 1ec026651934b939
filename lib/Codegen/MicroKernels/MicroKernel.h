//===- MicroKernel.h - The ways to multiply a tile --------------*- C++ -*-===//
//
// A micro-kernel is the innermost step of a matrix product, for certain types
// on CPUs with certain features. `choose-tiles` sizes a tile from its row of
// the table in MicroKernels.cpp, and `vectorize` calls the row's emitter.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_CODEGEN_MICROKERNELS_MICROKERNEL_H
#define LATEBIND_LIB_CODEGEN_MICROKERNELS_MICROKERNEL_H

#include "latebind/Dialect/Kernel/KernelOps.h"
#include "latebind/Support/DType.h"
#include "latebind/Target/CpuTarget.h"

namespace latebind {

class KernelBuilder;

struct MicroKernel {
  /// The limits on a tile, which is some rows by some vectors of sums.
  struct TileLimits {
    /// Returns how many rows of sums fit in `registers` beside a row of the
    /// panel.
    int64_t getRows(int64_t vectors, int64_t registers) const {
      return std::min(maxRows, (registers - vectors - spareRegisters) /
                                   (vectors + rowRegisters));
    }

    /// A shorter tile would read its panel faster than L2 delivers it.
    int64_t minRows;
    int64_t maxRows, maxVectors;
    /// How many independent sums keep the CPU's multipliers busy.
    int64_t sumsInFlight;
    /// The registers that a step needs besides the sums and a row of the panel.
    int64_t spareRegisters;
    /// The registers that each row needs besides its sums.
    int64_t rowRegisters = 0;
    /// How many vectors a long epilogue takes at once.
    int64_t epilogueChains = 2;
  };

  /// How weights may be laid out.
  struct Packing {
    /// The sums of a panel this wide are a whole number of vectors on any CPU.
    int64_t portablePanelBytes;
    /// Whether a narrow result may give each of its columns several lanes.
    bool hasDepthLanes;
  };

  /// Returns `sum` plus the products of two vectors of the stored types. Each
  /// has `laneDepth` elements for each lane of `sum`.
  using Emitter = mlir::Value (*)(KernelBuilder &b, mlir::Value lhs,
                                  mlir::Value rhs, mlir::Value sum);

  /// What the CPU must have.
  llvm::ArrayRef<CpuFeature> features;
  kernel::ProductTypes types;
  TileLimits tile;
  Packing packing;
  Emitter emitMultiplyAdd;
  int64_t laneDepth = 1;
  /// The steps whose products it adds in 16 bits. A product must allow as many.
  int64_t shortSteps = 0;
};

/// Returns the best micro-kernel for `types` or `op` on `target`, or null.
const MicroKernel *findMicroKernel(const kernel::ProductTypes &types,
                                   const CpuTarget &target,
                                   int64_t shortSteps = 0);
inline const MicroKernel *findMicroKernel(kernel::MatmulOp op,
                                          const CpuTarget &target) {
  return findMicroKernel(op.getProductTypes(), target, op.getShortSteps());
}

/// Returns the best one if the left operand may first be widened, or null.
const MicroKernel *findMicroKernelByWidening(const kernel::ProductTypes &types,
                                             const CpuTarget &target,
                                             int64_t shortSteps);

/// Returns whether every CPU has a micro-kernel for `types`.
bool hasPortableMicroKernel(const kernel::ProductTypes &types);

/// Reports an error at `op` unless `target` has a micro-kernel for it.
mlir::LogicalResult verifyHasMicroKernel(kernel::MatmulOp op,
                                         const CpuTarget &target);

} // namespace latebind

#endif // LATEBIND_LIB_CODEGEN_MICROKERNELS_MICROKERNEL_H
