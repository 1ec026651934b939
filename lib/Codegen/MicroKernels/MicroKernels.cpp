//===- MicroKernels.cpp - The table of micro-kernels ----------------------===//

#include "MicroKernel.h"

#include "../Vector/KernelBuilder.h"
#include "latebind/Support/MlirTypes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace latebind;

static Value emitFloatStep(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  return b.multiplyAdd(lhs, rhs, sum);
}

static Value emitIntegerStep(KernelBuilder &b, Value lhs, Value rhs,
                             Value sum) {
  return arith::AddIOp::create(b, arith::MulIOp::create(b, lhs, rhs), sum);
}

static constexpr MicroKernel::Types allOf(DType dtype) {
  return {dtype, dtype, dtype, dtype};
}

/// For a step that repeats an element of the left operand in every lane.
static constexpr MicroKernel::TileLimits kBroadcastTile = {
    /*minRows=*/5,
    // Each row takes a general register for its address.
    /*maxRows=*/8,
    /*maxVectors=*/5,
    // There are two units, with a latency of four cycles.
    /*sumsInFlight=*/8,
    // One holds the left element. The other holds a product if there is no FMA,
    // and otherwise keeps the register allocator from spilling a sum.
    /*spareRegisters=*/2};

static constexpr MicroKernel::Packing kPanels = {/*portablePanelBytes=*/64,
                                                 /*hasDepthLanes=*/true};

/// The first row that fits is taken, so a row that needs features comes before
/// the portable one for the same types.
static constexpr MicroKernel kMicroKernels[] = {
    // Features, types, tile, packing and emitter.
    {{}, allOf(DType::F32), kBroadcastTile, kPanels, emitFloatStep},
    {{}, allOf(DType::F64), kBroadcastTile, kPanels, emitFloatStep},
    {{}, allOf(DType::I32), kBroadcastTile, kPanels, emitIntegerStep},
    {{}, allOf(DType::I64), kBroadcastTile, kPanels, emitIntegerStep},
};

static bool isForTypes(const MicroKernel &row,
                       const kernel::ProductTypes &types) {
  auto matches = [](DType dtype, Type type) {
    return type == getStorageType(type.getContext(), dtype);
  };
  return matches(row.types.storedLhs, types.storedLhs) &&
         matches(row.types.storedRhs, types.storedRhs) &&
         matches(row.types.multiplied, types.multiplied) &&
         matches(row.types.accumulated, types.accumulated);
}

bool latebind::hasPortableMicroKernel(const kernel::ProductTypes &types) {
  return llvm::any_of(kMicroKernels, [&](const MicroKernel &row) {
    return row.features.empty() && isForTypes(row, types);
  });
}

const MicroKernel *latebind::findMicroKernel(const kernel::ProductTypes &types,
                                             const CpuTarget &target) {
  auto isAvailable = [&](CpuFeature feature) { return target.has(feature); };
  for (const MicroKernel &row : kMicroKernels)
    if (isForTypes(row, types) && llvm::all_of(row.features, isAvailable))
      return &row;
  return nullptr;
}

LogicalResult latebind::verifyHasMicroKernel(kernel::MatmulOp op,
                                             const CpuTarget &target) {
  if (findMicroKernel(op, target))
    return success();
  kernel::ProductTypes types = op.getProductTypes();
  return op.emitOpError("has no micro-kernel that reads ")
         << types.storedLhs << " and " << types.storedRhs << ", multiplies in "
         << types.multiplied << " and accumulates in " << types.accumulated;
}
