//===- CodegenPipeline.cpp - The passes from linalg to LLVM ---------------===//

#include "latebind/Driver/CodegenPipeline.h"

#include "Cleanup.h"

#include "latebind/Codegen/Limits.h"
#include "latebind/Codegen/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace latebind;
using namespace mlir;

template <typename Options>
static Options getOptions(const CpuTarget &target) {
  return {target.triple.str(), target.requestedCpu};
}

static void addTiling(OpPassManager &passes, const CodegenOptions &options) {
  const CpuTarget &target = options.target;
  bool portable = options.portable;
  passes.addPass(
      createWidenInputsPass(getOptions<WidenInputsPassOptions>(target)));
  passes.addPass(createUnwrapScalarsPass());
  addCleanup(passes);
  passes.addPass(createViewStepsPass());
  passes.addPass(createFuseAttentionPass());
  passes.addPass(createFuseElementwisePass());
  addCleanup(passes);
  passes.addPass(createFormKernelsPass());
  passes.addPass(createPrepareStatePass());
  // These two need vectors, and much stack or scratch memory.
  if (!isMicrocontroller(target))
    passes.addPass(createFormSparsePass());
  // The method lays out the weights, so CPUs that share them need one choice.
  if (!options.small && !isMicrocontroller(target))
    passes.addPass(createFormWinogradPass(
        portable ? FormWinogradPassOptions{"x86_64-linux-gnu", "x86-64-v3"}
                 : getOptions<FormWinogradPassOptions>(target)));
  auto tiles = getOptions<ChooseTilesPassOptions>(target);
  tiles.portable = portable;
  passes.addPass(createChooseTilesPass(tiles));
  passes.addPass(createPackWeightsPass());
  passes.addPass(createPackStatePass());
  addCleanup(passes);
}

static void addBuffers(OpPassManager &passes, const CodegenOptions &options) {
  passes.addPass(createBufferizePass());
  passes.addNestedPass<func::FuncOp>(createEditStatePass());
  passes.addNestedPass<func::FuncOp>(createPlaceResultsPass());
  // Once equal views are one value, a copy of a slice to itself folds away.
  addCleanup(passes);
  addCleanup(passes);
  if (!options.plainLoops) {
    passes.addNestedPass<func::FuncOp>(createGroupBandsPass(
        getOptions<GroupBandsPassOptions>(options.target)));
    passes.addNestedPass<func::FuncOp>(createGroupRowsPass());
  }
  passes.addNestedPass<func::FuncOp>(
      createPlanArenaPass({options.separateBuffers}));
  // Before buffers that share a place become one value.
  if (options.profile)
    passes.addNestedPass<func::FuncOp>(createInsertProbesPass());
  addCleanup(passes);
  passes.addPass(createOutlineKernelsPass());
}

static void addVectors(OpPassManager &passes, const CpuTarget &target) {
  passes.addPass(
      createExpandBandsPass(getOptions<ExpandBandsPassOptions>(target)));
  OpPassManager &functions = passes.nest<func::FuncOp>();
  functions.addPass(
      createVectorizePass(getOptions<VectorizePassOptions>(target)));
  functions.addPass(createApproximateMathPass(
      getOptions<ApproximateMathPassOptions>(target)));
  addCleanup(functions);
}

static void addLLVM(OpPassManager &passes, const CodegenOptions &options) {
  if (!options.plainLoops && !options.small)
    passes.addPass(createSpecializeBatchPass());
  if (options.profile)
    passes.addPass(createLowerProbesPass());
  passes.addPass(createOutlineTasksPass());
  OpPassManager &functions = passes.nest<func::FuncOp>();
  functions.addPass(createConvertLinalgToLoopsPass());
  functions.addPass(memref::createExpandStridedMetadataPass());
  functions.addPass(createLowerAffinePass());
  functions.addPass(createSCFToControlFlowPass());
  passes.addPass(createLowerEntriesPass(
      {options.keepFolders, options.target.triple.isArch32Bit()}));
  passes.addPass(createLowerToLLVMPass(
      getOptions<LowerToLLVMPassOptions>(options.target)));
}

void latebind::buildCodegenPipeline(OpPassManager &passes,
                                    const CodegenOptions &options, Stage from,
                                    Stage to) {
  auto reaches = [&](Stage stage) { return from < stage && stage <= to; };
  if (reaches(Stage::Tiled) && !options.plainLoops)
    addTiling(passes, options);
  if (reaches(Stage::Buffers))
    addBuffers(passes, options);
  if (reaches(Stage::Vector) && !options.plainLoops)
    addVectors(passes, options.target);
  if (reaches(Stage::Vector))
    passes.addPass(createEmitRoutinesPass(
        getOptions<EmitRoutinesPassOptions>(options.target)));
  if (reaches(Stage::LLVMDialect))
    addLLVM(passes, options);
}

namespace {
struct CodegenFlags : PassPipelineOptions<CodegenFlags> {
  Option<std::string> triple{*this, "target",
                             llvm::cl::desc("The target triple")};
  Option<std::string> cpu{*this, "cpu", llvm::cl::desc("The CPU")};
  Option<bool> plainLoops{*this, "plain-loops",
                          llvm::cl::desc("Skip fusion, tiles and vectors")};
};
} // namespace

void latebind::registerCodegenPipeline() {
  PassPipelineRegistration<CodegenFlags>(
      "codegen-pipeline", "Lower linalg on tensors to the LLVM dialect",
      [](OpPassManager &passes, const CodegenFlags &flags) {
        // The passes look the target up by name, and report a bad one.
        CodegenOptions options;
        options.target.triple = llvm::Triple(flags.triple);
        options.target.requestedCpu = flags.cpu;
        options.plainLoops = flags.plainLoops;
        buildCodegenPipeline(passes, options);
      });
}
