//===- LatePipeline.cpp - From a model to linalg --------------------------===//

#include "latebind/Driver/LatePipeline.h"

#include "Cleanup.h"

#include "latebind/Conversion/LateToLinalg/Passes.h"
#include "latebind/Dialect/Late/Autodiff/Passes.h"
#include "latebind/Dialect/Late/Decompose/Passes.h"
#include "latebind/Dialect/Late/Training/Passes.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Driver/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

static void addTraining(OpPassManager &pm,
                        const latebind::TrainingOptions &options) {
  pm.addPass(latebind::late::createAddTrainingPass(
      {options.loss, options.optimizer, options.learningRate,
       llvm::to_vector(options.variables)}));
}

void latebind::buildShapesPipeline(OpPassManager &pm,
                                   const ModelOptions &options) {
  pm.addPass(late::createVerifySourcePass());
  pm.addPass(late::createInstantiateModulesPass({options.nameLayers}));
  pm.addPass(late::createResolveScopesPass({options.nameLayers}));
  pm.addPass(late::createBindInputsPass({llvm::to_vector(options.inputs)}));
  if (!options.weights.empty())
    pm.addPass(late::createLoadWeightsPass({options.weights},
                                           options.weightsContents));
  if (!options.trained.empty())
    pm.addPass(late::createLoadTrainedPass({options.trained}));
  pm.addPass(late::createShapeListsPass());
  pm.addPass(late::createInferShapesPass());
  if (!options.training)
    return;
  addTraining(pm, *options.training);
  // Only now are there slots for the file to fill.
  if (!options.trained.empty())
    pm.addPass(late::createLoadTrainedPass({options.trained}));
}

void latebind::buildResolvePipeline(OpPassManager &pm,
                                    const ModelOptions &options) {
  buildShapesPipeline(pm, options);
  pm.addPass(late::createDifferentiatePass());
  pm.addPass(late::createMaterializeVariablesPass(
      {options.seed, llvm::to_vector(options.keepVariables)}));
}

static void addRewritesOfComposites(OpPassManager &pm) {
  using namespace latebind;
  pm.addPass(late::createPropagateLayoutsPass());
  addCleanup(pm);
  pm.addPass(late::createSimplifyPass());
  pm.addPass(late::createRaiseCompositesPass());
  pm.addPass(late::createFoldIntoWeightsPass());
}

static void addRewritesOfPieces(OpPassManager &pm) {
  using namespace latebind;
  pm.addPass(late::createSimplifyPass());
  pm.addPass(late::createSinkDecodingPass());
  // This compiles a model of its own, so it waits until all constants show.
  pm.addPass(createFoldConstantsPass({/*keepNarrow=*/true}));
  // Weights and scales that had to be computed are constants only now.
  pm.addPass(late::createFoldIntoWeightsPass());
  pm.addPass(late::createHoistProjectionsPass());
  pm.addPass(late::createHoistStridesPass());
}

void latebind::buildPrimitivesPipeline(OpPassManager &pm, bool rewrite) {
  pm.addPass(late::createFoldMatmulReshapesPass());
  // No op may be removed before this: an unused one still constrains shapes.
  pm.addPass(late::createInsertShapeChecksPass());
  pm.addPass(late::createLiftStatePass());
  if (rewrite) {
    addCleanup(pm);
    addRewritesOfComposites(pm);
  }
  pm.addPass(late::createWidenHalvesPass());
  pm.addPass(late::createDecomposePass(
      {/*keepKernels=*/rewrite, /*awaitFolding=*/rewrite}));
  addCleanup(pm);
  if (rewrite)
    addRewritesOfPieces(pm);
}

void latebind::buildLinalgPipeline(OpPassManager &pm, bool rewrite,
                                   const llvm::Triple &triple) {
  // Lowering the precision brings composites of its own.
  pm.addPass(late::createDecomposePass({/*keepKernels=*/rewrite}));
  if (rewrite) {
    addCleanup(pm);
    pm.addPass(late::createFormNarrowProductsPass(
        {/*signedInputs=*/triple.isAArch64() || triple.isThumb(),
         /*keepLevels=*/triple.isThumb()}));
    pm.addPass(createFoldConstantsPass());
  }
  pm.addPass(late::createConvertLateToLinalgPass());
  pm.addPass(createCanonicalizerPass());
}

namespace {

struct ResolveOptions : PassPipelineOptions<ResolveOptions> {
  ListOption<std::string> inputs{*this, "inputs",
                                 llvm::cl::desc("NAME or NAME=DIMS")};
  Option<std::string> weights{*this, "weights",
                              llvm::cl::desc("A safetensors file")};
  Option<uint64_t> seed{*this, "seed",
                        llvm::cl::desc("The seed of random initializers")};
  ListOption<std::string> keep{
      *this, "keep", llvm::cl::desc("Regexes for the variables not to freeze")};
};

} // namespace

void latebind::registerLatePipelines() {
  PassPipelineRegistration<ResolveOptions>(
      "late-resolve", "Resolves modules, scopes, shapes and variables",
      [](OpPassManager &pm, const ResolveOptions &given) {
        ModelOptions options;
        options.inputs = late::rejoinInputs(given.inputs);
        options.weights = given.weights;
        options.seed = given.seed;
        llvm::append_range(options.keepVariables, given.keep);
        buildResolvePipeline(pm, options);
      });
  PassPipelineRegistration<>(
      "late-lower", "Lowers a resolved model to linalg", [](OpPassManager &pm) {
        buildPrimitivesPipeline(pm, /*rewrite=*/true);
        buildLinalgPipeline(pm, /*rewrite=*/true, llvm::Triple());
      });
}
