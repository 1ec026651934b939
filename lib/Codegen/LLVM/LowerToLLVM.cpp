//===- LowerToLLVM.cpp - Convert to the LLVM dialect, for a CPU -----------===//

#include "../Math/Halves.h"
#include "../PassTarget.h"
#include "NarrowIndices.h"
#include "latebind/Codegen/Passes.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Threading.h"

namespace latebind {
#define GEN_PASS_DEF_LOWERTOLLVMPASS
#include "latebind/Codegen/Passes.h.inc"
} // namespace latebind

using namespace mlir;
using namespace latebind;

/// Converts the ops of `module` that are among `Ops`, and no others.
template <typename... Ops>
static LogicalResult convertOnly(ModuleOp module, RewritePatternSet patterns) {
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  target.addIllegalOp<Ops...>();
  auto isWanted = [](Operation *op) {
    return WalkResult(failure(isa<Ops...>(op)));
  };
  if (!module.walk(isWanted).wasInterrupted())
    return success();
  return applyPartialConversion(module, target, std::move(patterns));
}

/// Calls libm for what LLVM lacks, or MLIR would expand with a loss of digits.
static LogicalResult callLibm(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateMathToLibmConversionPatterns(patterns);
  return convertOnly<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp,
                     math::ErfOp, math::ErfcOp, math::ExpM1Op, math::Log1pOp>(
      module, std::move(patterns));
}

/// Converts the ops that change the module's symbols, or look them up.
static LogicalResult convertSymbols(ModuleOp module,
                                    const LLVMTypeConverter &converter) {
  SymbolTableCollection symbols;
  RewritePatternSet patterns(module.getContext());
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns, &symbols);
  populateFuncToLLVMConversionPatterns(converter, patterns, &symbols);
  return convertOnly<func::FuncOp, func::CallOp, func::ConstantOp,
                     func::ReturnOp, memref::GlobalOp>(module,
                                                       std::move(patterns));
}

/// Converts the rest, one function at a time.
static LogicalResult convertBodies(ModuleOp module,
                                   const LLVMTypeConverter &converter) {
  MLIRContext *context = module.getContext();
  RewritePatternSet patterns(context);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  FrozenRewritePatternSet frozen(std::move(patterns));
  LLVMConversionTarget target(*context);
  ConversionConfig config;
  config.allowPatternRollback = false;

  auto ops = llvm::to_vector(llvm::make_pointer_range(module.getOps()));
  return failableParallelForEach(context, ops, [&](Operation *op) {
    if (failed(applyFullConversion(op, target, frozen, config)))
      return failure();
    SmallVector<UnrealizedConversionCastOp> casts;
    op->walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
    reconcileUnrealizedCasts(casts);
    return success();
  });
}

namespace {
struct LowerToLLVMPass
    : TargetPass<latebind::impl::LowerToLLVMPassBase<LowerToLLVMPass>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    expandHalves(module, target);
    if (target.triple.isArch32Bit())
      for (auto function : module.getOps<func::FuncOp>())
        if (function.isPrivate())
          narrowIndices(function);
    LLVMTypeConverter converter(&getContext());
    if (failed(callLibm(module)) || failed(convertSymbols(module, converter)) ||
        failed(convertBodies(module, converter)))
      return signalPassFailure();

    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      if (function.isExternal())
        continue;
      function.setTargetCpu(target.baselineCpu);
      function.setTuneCpu(target.tuneCpu);
      if (!target.features.empty())
        function.setTargetFeaturesAttr(LLVM::TargetFeaturesAttr::get(
            &getContext(), target.getFeatureString()));
      function.setNoUnwind(true);
      if (function.isPrivate()) {
        function.setLinkage(LLVM::Linkage::Internal);
        function.setNoInline(true);
      }
    }
  }
};
} // namespace
