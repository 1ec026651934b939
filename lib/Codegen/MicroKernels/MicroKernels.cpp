//===- MicroKernels.cpp - The table of micro-kernels ----------------------===//

#include "MicroKernel.h"

#include "../Math/Halves.h"
#include "Dots.h"
#include "Dsp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace latebind;

/// Takes a left operand of f32.
template <DType Rhs>
static Value emitWideningStep(KernelBuilder &b, Value lhs, Value rhs,
                              Value sum) {
  return b.multiplyAdd(lhs, convertToF32(b, rhs, Rhs), sum);
}

static Value emitFloatStep(KernelBuilder &b, Value lhs, Value rhs, Value sum) {
  return b.multiplyAdd(lhs, rhs, sum);
}

static Value emitIntegerStep(KernelBuilder &b, Value lhs, Value rhs,
                             Value sum) {
  return arith::AddIOp::create(b, arith::MulIOp::create(b, lhs, rhs), sum);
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

/// For a step that adds apart from multiplying, which takes only a cycle. One
/// more register holds a constant or a product.
static constexpr MicroKernel::TileLimits kSplitTile = {
    /*minRows=*/3, /*maxRows=*/8, /*maxVectors=*/4, /*sumsInFlight=*/4,
    /*spareRegisters=*/4};

/// For such a step that holds two rows of the panel.
static constexpr MicroKernel::TileLimits kTwoStepTile = {
    /*minRows=*/3, /*maxRows=*/8, /*maxVectors=*/2, /*sumsInFlight=*/4,
    /*spareRegisters=*/7};

/// For WebAssembly. V8 does all the loads of a step first, so every row holds
/// its left element. It keeps one register for itself, and one takes a product.
static constexpr MicroKernel::TileLimits kLoadsFirstTile = {
    /*minRows=*/2, /*maxRows=*/6, /*maxVectors=*/4,
    /*sumsInFlight=*/6, /*spareRegisters=*/2, /*rowRegisters=*/1,
    // Without FMA, a polynomial is a chain of twice the length.
    /*epilogueChains=*/4};

static constexpr MicroKernel::Packing kPanels = {/*portablePanelBytes=*/64,
                                                 /*hasDepthLanes=*/true};
static constexpr MicroKernel::Packing kDotPanels = {/*portablePanelBytes=*/64,
                                                    /*hasDepthLanes=*/false};

static constexpr CpuFeature kAvx512Vnni[] = {CpuFeature::AVX512VNNI},
                            kAvxVnni[] = {CpuFeature::AVXVNNI},
                            kAvx512Bf16[] = {CpuFeature::AVX512BF16},
                            kAvx2[] = {CpuFeature::AVX2},
                            kDotProd[] = {CpuFeature::DotProd};

static constexpr CpuFeature kDsp[] = {CpuFeature::Dsp};
static constexpr CpuFeature kSimd128[] = {CpuFeature::Simd128};

// C++17 has no `using enum`.
// NOLINTBEGIN(readability-identifier-naming)
static constexpr DType F32 = DType::F32, F64 = DType::F64, F16 = DType::F16,
                       BF16 = DType::BF16, U8 = DType::U8, I8 = DType::I8,
                       I16 = DType::I16, I32 = DType::I32, I64 = DType::I64;
// NOLINTEND(readability-identifier-naming)

/// The first row that fits is taken, so the faster of two rows comes first,
/// even if its left operand has to be widened.
// clang-format off
static constexpr MicroKernel kMicroKernels[] = {
  // Features, types, tile, packing, emitter, the depth of a lane, and short steps.
  {kSimd128,    {F32, F32, F32},   kLoadsFirstTile, kPanels,    emitFloatStep},
  {kSimd128,    {F64, F64, F64},   kLoadsFirstTile, kPanels,    emitFloatStep},
  {kSimd128,    {F32, BF16, F32},  kLoadsFirstTile, kPanels,    emitWideningStep<BF16>},
  {kSimd128,    {F32, I8, F32},    kLoadsFirstTile, kPanels,    emitWideningStep<I8>},
  {kSimd128,    {I16, I8, I32},    kLoadsFirstTile, kDotPanels, dots::addWordsOnWasm, 2},
  {kSimd128,    {I16, I16, I32},   kLoadsFirstTile, kDotPanels, dots::addWordsOnWasm, 2},
  {kSimd128,    {U8, I8, I32},     kLoadsFirstTile, kDotPanels, dots::addBytesOnWasm, 4},

  {{},          {F32, F32, F32},   kBroadcastTile, kPanels,    emitFloatStep},
  {{},          {F64, F64, F64},   kBroadcastTile, kPanels,    emitFloatStep},
  {{},          {I32, I32, I32},   kBroadcastTile, kPanels,    emitIntegerStep},
  {{},          {I64, I64, I64},   kBroadcastTile, kPanels,    emitIntegerStep},

  {kAvx512Bf16, {BF16, BF16, F32}, kBroadcastTile, kDotPanels, dots::addBrainFloats, 2},
  {{},          {F32, BF16, F32},  kBroadcastTile, kPanels,    emitWideningStep<BF16>},
  {{},          {F32, F16, F32},   kBroadcastTile, kPanels,    emitWideningStep<F16>},
  {{},          {F32, I8, F32},    kBroadcastTile, kPanels,    emitWideningStep<I8>},

  {kAvx512Vnni, {U8, I8, I32},     kBroadcastTile, kDotPanels, dots::addBytesByVnni, 4},
  {kAvxVnni,    {U8, I8, I32},     kBroadcastTile, kDotPanels, dots::addBytesByVnni, 4},
  {kDotProd,    {I8, I8, I32},     kBroadcastTile, kDotPanels, dots::addBytesOnArm, 4},
  {kDsp,        {I8, I8, I32},     kSplitTile,     kDotPanels, dsp::addBytes, 4},
  {kDsp,        {U8, I8, I32},     kSplitTile,     kDotPanels, dsp::addMixedBytes, 4},
  {kDsp,        {I16, I8, I32},    kSplitTile,     kDotPanels, dsp::addHalves, 2},
  {kDsp,        {I16, I16, I32},   kSplitTile,     kDotPanels, dsp::addHalves, 2},
  {kAvx2,       {U8, I8, I32},     kTwoStepTile,   kDotPanels, dots::addBytePairsOnX86, 4, 2},
  {kAvx2,       {U8, I8, I32},     kSplitTile,     kDotPanels, dots::addBytePairsOnX86, 4, 1},
  {kAvx2,       {I16, I8, I32},    kSplitTile,     kDotPanels, dots::addWordsOnX86, 2},
  {kAvx2,       {I16, I16, I32},   kSplitTile,     kDotPanels, dots::addWordsOnX86, 2},
  {{},          {I16, I8, I32},    kSplitTile,     kDotPanels, dots::addSigned, 2},
  {{},          {I16, I16, I32},   kSplitTile,     kDotPanels, dots::addSigned, 2},
  {{},          {U8, I8, I32},     kSplitTile,     kDotPanels, dots::addMixed, 4},
};
// clang-format on

/// Returns the first row that `target` can run, among those that take `types`
/// with a left operand of its own type or of `wider`.
static const MicroKernel *findRow(const kernel::ProductTypes &types,
                                  DType wider, const CpuTarget &target,
                                  int64_t shortSteps) {
  auto isAvailable = [&](CpuFeature feature) { return target.has(feature); };
  for (const MicroKernel &row : kMicroKernels)
    if ((row.types.lhs == types.lhs || row.types.lhs == wider) &&
        row.types.rhs == types.rhs &&
        row.types.accumulated == types.accumulated &&
        row.shortSteps <= shortSteps && llvm::all_of(row.features, isAvailable))
      return &row;
  return nullptr;
}

const MicroKernel *latebind::findMicroKernel(const kernel::ProductTypes &types,
                                             const CpuTarget &target,
                                             int64_t shortSteps) {
  return findRow(types, types.lhs, target, shortSteps);
}

const MicroKernel *
latebind::findMicroKernelByWidening(const kernel::ProductTypes &types,
                                    const CpuTarget &target,
                                    int64_t shortSteps) {
  DType wider = getByteWidth(types.lhs) == 1 ? I16
                : isHalf(types.lhs)          ? F32
                                             : types.lhs;
  return findRow(types, wider, target, shortSteps);
}

bool latebind::hasPortableMicroKernel(const kernel::ProductTypes &types) {
  return findMicroKernelByWidening(types, CpuTarget(), /*shortSteps=*/0);
}

LogicalResult latebind::verifyHasMicroKernel(kernel::MatmulOp op,
                                             const CpuTarget &target) {
  if (findMicroKernel(op, target))
    return success();
  kernel::ProductTypes types = op.getProductTypes();
  return op.emitOpError("has no micro-kernel that multiplies ")
         << getName(types.lhs) << " by " << getName(types.rhs)
         << " and accumulates in " << getName(types.accumulated);
}
