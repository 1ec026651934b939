//===- RegisterPasses.cpp - The passes and pipelines of the tools ---------===//

#include "latebind/Driver/Registration.h"

#include "latebind/Codegen/Passes.h"
#include "latebind/Conversion/LateToLinalg/Passes.h"
#include "latebind/Dialect/Late/Autodiff/Passes.h"
#include "latebind/Dialect/Late/Decompose/Passes.h"
#include "latebind/Dialect/Late/Training/Passes.h"
#include "latebind/Dialect/Late/Transforms/Passes.h"
#include "latebind/Driver/CodegenPipeline.h"
#include "latebind/Driver/LatePipeline.h"
#include "latebind/Driver/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

void latebind::registerPasses() {
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  mlir::registerLinalgGeneralizeNamedOpsPass();
  mlir::registerSymbolDCEPass();
  mlir::registerConvertLinalgToLoopsPass();
  mlir::memref::registerExpandStridedMetadataPass();
  mlir::registerPass(mlir::createLowerAffinePass);
  mlir::registerPass([] { return mlir::createSCFToControlFlowPass(); });
  late::registerLateTransformsPasses();
  late::registerLateDecomposePasses();
  late::registerLateAutodiffPasses();
  late::registerLateTrainingPasses();
  late::registerLateConversionPasses();
  registerDriverPasses();
  registerLatePipelines();
  registerCodegenPasses();
  registerCodegenPipeline();
}
