//===- Compile.cpp - Compiles a model to a library ------------------------===//

#include "latebind/Driver/Compile.h"

#include "Precision/Narrow.h"
#include "Variants.h"
#include "latebind/Codegen/Limits.h"
#include "latebind/Dialect/Late/IR/Describe.h"
#include "latebind/Dialect/Late/IR/LateOps.h"
#include "latebind/Dialect/Late/Transforms/Precision.h"
#include "latebind/Driver/CodegenPipeline.h"
#include "latebind/Support/OutputFiles.h"
#include "latebind/Support/WeightsFile.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Threading.h"

using namespace latebind;
using namespace mlir;

namespace {
class Compilation {
public:
  Compilation(ModuleOp module, const CompileOptions &options)
      : module(module), options(options) {}

  FailureOr<CompileResult> run();
  std::shared_ptr<const latebind_model> load(Caller caller);
  /// Takes a module that is made of primitives already.
  std::shared_ptr<const latebind_model>
  loadPrimitives(const ModelInterface &interface);

private:
  std::shared_ptr<const latebind_model> loadCode();
  LogicalResult readOptions();
  LogicalResult resolve();
  LogicalResult lower();
  LogicalResult lowerPrecision();
  LogicalResult lowerPrimitives();
  bool isNarrowed() const { return options.narrow.precision != Precision::F32; }
  LogicalResult generateCode(ModuleOp code, Variant &variant);
  LogicalResult lowerKernels(ModuleOp code, const CodegenOptions &codegen);
  LogicalResult writeModule();
  std::unique_ptr<llvm::Module> translate(llvm::LLVMContext &context);
  LogicalResult writeNativeCode();
  LogicalResult writeText(OutputFiles::Writer writer);

  InFlightDiagnostic emitError() {
    return mlir::emitError(UnknownLoc::get(module.getContext()));
  }

  LogicalResult check(llvm::Error error) {
    return error ? emitError() << toString(std::move(error)) : success();
  }

  ModuleOp module;
  const CompileOptions &options;
  std::vector<Variant> variants;
  LibraryFiles files;
  CompileResult result;
  bool staysInProcess = false;
  bool isWithinPass = false;
};
} // namespace

LogicalResult Compilation::readOptions() {
  if (failed(
          check(getVariants(options.triple, options.cpu).moveInto(variants))))
    return failure();
  result.cpu = formatCpus(variants);

  if (isPartOfWeights(options.output, options.model.weights) ||
      isPartOfWeights(options.output, options.model.trained))
    return emitError() << "the output '" << options.output
                       << "' is also an input";
  if (!isNarrowed() &&
      (options.narrow.calibration || !options.narrow.keep.empty()))
    return emitError() << "--calibrate and --keep-precision need a --precision";
  if (options.stage != Stage::Library)
    return success();
  if (options.output.empty())
    return emitError() << "name the library to write, as in -o libmodel.so";
  if (failed(check(LibraryFiles::get(options.output).moveInto(files))))
    return failure();
  files.sanitizer = options.sanitizer;
  return check(files.verify(variants.front().target));
}

LogicalResult Compilation::resolve() {
  llvm::StringSet<> withValues;
  for (auto global : module.getOps<late::GlobalOp>())
    if (global.getValue())
      withValues.insert(global.getVariableName());
  if (StoredTensors trained; !options.model.trained.empty()) {
    if (failed(check(readWeights(options.model.trained).moveInto(trained))))
      return failure();
    withValues.insert_range(llvm::make_first_range(trained));
  }

  ModelOptions model = options.model;
  model.nameLayers |= options.profile || isNarrowed();
  PassManager resolving(module->getName());
  buildResolvePipeline(resolving, model);
  if (failed(resolving.run(module)))
    return failure();

  // A local variable takes its initializer even where there are weights.
  for (auto global : module.getOps<late::GlobalOp>())
    if (options.model.weights.empty() && !global.getIsLocal() &&
        !withValues.contains(global.getVariableName()))
      result.initialized.emplace_back(global.getVariableName());
  return success();
}

LogicalResult Compilation::lower() {
  if (failed(resolve()))
    return failure();
  result.interface = describeModel(module);
  if (result.interface.entries.empty())
    return emitError() << "the model has no entry to compile";

  if (options.stage < Stage::Linalg)
    return success();
  if (isNarrowed())
    late::noteWeightNames(module);
  PassManager rewriting(module->getName());
  buildPrimitivesPipeline(
      rewriting, options.optimization == Optimization::Full || isNarrowed());
  if (failed(rewriting.run(module)) ||
      (isNarrowed() && failed(lowerPrecision())))
    return failure();
  return lowerPrimitives();
}

LogicalResult Compilation::lowerPrecision() {
  auto loadHere = [](ModuleOp trial, const ModelInterface &interface) {
    CompileOptions options;
    options.stage = Stage::LLVM;
    return Compilation(trial, options).loadPrimitives(interface);
  };
  bool multipliesBf16 = llvm::any_of(variants, [](const Variant &variant) {
    return variant.target.has(CpuFeature::AVX512BF16);
  });
  FailureOr<std::string> report = narrowModel(
      module, result.interface, options.narrow, multipliesBf16, loadHere);
  result.precisionReport = report.value_or("");
  return report;
}

LogicalResult Compilation::lowerPrimitives() {
  PassManager lowering(module->getName());
  buildLinalgPipeline(lowering, options.optimization == Optimization::Full,
                      variants.front().target.triple);
  if (failed(lowering.run(module)))
    return failure();
  if (options.stage < Stage::Tiled)
    return success();

  SmallVector<OwningOpRef<ModuleOp>> copies;
  while (copies.size() + 1 < variants.size())
    copies.push_back(module.clone());
  if (failed(generateCode(module, variants.front())))
    return failure();
  for (auto [copy, variant] : llvm::zip(copies, llvm::drop_begin(variants))) {
    if (failed(generateCode(*copy, variant)))
      return failure();
    mergeVariant(module, *copy, variant.prefix);
  }
  return success();
}

LogicalResult Compilation::generateCode(ModuleOp code, Variant &variant) {
  CodegenOptions codegen;
  codegen.target = variant.target;
  codegen.plainLoops = options.optimization == Optimization::None;
  codegen.keepFolders = staysInProcess;
  codegen.portable = variants.size() > 1;
  codegen.separateBuffers = options.sanitizer == Sanitizer::Address;
  codegen.profile = options.profile;
  codegen.small = options.small;
  if (options.small)
    code->setAttr(kSmallAttrName, UnitAttr::get(code.getContext()));

  PassManager tiling(code->getName());
  buildCodegenPipeline(tiling, codegen, Stage::Linalg, Stage::Tiled);
  if (failed(tiling.run(code)))
    return failure();
  variant.state = describeState(code);

  PassManager buffering(code->getName());
  buildCodegenPipeline(buffering, codegen, Stage::Tiled,
                       std::min(options.stage, Stage::Buffers));
  if (failed(buffering.run(code)))
    return failure();
  if (options.stage == Stage::Library)
    variant.arenas = boundArenas(code);
  return lowerKernels(code, codegen);
}

/// From here on the code is large, and nearly all in independent functions.
LogicalResult Compilation::lowerKernels(ModuleOp code,
                                        const CodegenOptions &codegen) {
  constexpr size_t kMinFunctionsForThreads = 8;
  MLIRContext *context = code.getContext();
  // No thread outlives the passes, so that the process may fork.
  bool addsThreads =
      !isWithinPass && !context->isMultithreadingEnabled() &&
      llvm::hardware_concurrency().compute_thread_count() > 1 &&
      llvm::range_size(code.getOps<func::FuncOp>()) >= kMinFunctionsForThreads;
  if (addsThreads)
    context->enableMultithreading();
  llvm::scope_exit stopThreads([&] {
    if (addsThreads)
      context->disableMultithreading();
  });

  PassManager lowering(code->getName());
  buildCodegenPipeline(lowering, codegen, Stage::Buffers, options.stage);
  lowering.enableVerifier(false);
  return success(succeeded(lowering.run(code)) && succeeded(verify(code)));
}

LogicalResult Compilation::writeText(OutputFiles::Writer writer) {
  if (options.output.empty() || options.output == "-")
    return check(writer(llvm::outs()));
  OutputFiles outputs;
  result.files = {options.output};
  if (failed(check(outputs.write(options.output, writer))))
    return failure();
  return check(outputs.commit());
}

LogicalResult Compilation::writeModule() {
  // Weights would drown the rest.
  constexpr int64_t kMaxPrintedElements = 64, kMaxPrintedBytes = 1024;
  OpPrintingFlags flags;
  if (options.output.empty())
    flags.elideLargeElementsAttrs(kMaxPrintedElements)
        .elideLargeResourceString(kMaxPrintedBytes);
  return writeText([&](raw_ostream &os) {
    module.print(os, flags);
    return llvm::Error::success();
  });
}

std::unique_ptr<llvm::Module>
Compilation::translate(llvm::LLVMContext &context) {
  context.setDiscardValueNames(staysInProcess ||
                               options.stage == Stage::Library);
  registerBuiltinDialectTranslation(*module.getContext());
  registerLLVMDialectTranslation(*module.getContext());
  return translateModuleToLLVMIR(module, context);
}

/// Makes the large constants of `module` declarations, and returns their data.
static Weights takeWeights(ModuleOp module) {
  constexpr size_t kMinBytes = 4096;
  Weights weights;
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    auto value =
        dyn_cast_if_present<DenseResourceElementsAttr>(global.getValueOrNull());
    if (!value || value.getData().size() < kMinBytes)
      continue;
    weights[global.getSymName()] = value.getData();
    global.removeValueAttr();
    global.setLinkage(LLVM::Linkage::External);
  }
  return weights;
}

LogicalResult Compilation::writeNativeCode() {
  Weights weights =
      options.stage == Stage::Library ? takeWeights(module) : Weights();
  llvm::LLVMContext context;
  files.sanitizer = options.sanitizer;
  files.isProfiled = options.profile;
  files.isSmall = options.small;
  std::unique_ptr<llvm::Module> code = translate(context);
  if (!code)
    return failure();
  if (options.stage == Stage::Library) {
    result.files = files.getPaths();
    return check(
        writeLibrary(*code, weights, result.interface, variants, files));
  }

  if (failed(check(completeLibrary(*code, result.interface, variants, files))))
    return failure();
  return writeText([&](llvm::raw_pwrite_stream &os) -> llvm::Error {
    if (options.stage == Stage::Assembly)
      return writeAssembly(*code, variants.front().target, os);
    os << *code;
    return llvm::Error::success();
  });
}

FailureOr<CompileResult> Compilation::run() {
  if (failed(readOptions()) || failed(lower()) ||
      failed(options.stage < Stage::LLVM ? writeModule() : writeNativeCode()))
    return failure();
  return std::move(result);
}

std::shared_ptr<const latebind_model> Compilation::load(Caller caller) {
  staysInProcess = true;
  isWithinPass = caller == Caller::Pass;
  return succeeded(readOptions()) && succeeded(lower()) ? loadCode() : nullptr;
}

std::shared_ptr<const latebind_model>
Compilation::loadPrimitives(const ModelInterface &interface) {
  staysInProcess = true;
  result.interface = interface;
  return succeeded(readOptions()) && succeeded(lowerPrimitives()) ? loadCode()
                                                                  : nullptr;
}

std::shared_ptr<const latebind_model> Compilation::loadCode() {
  Weights weights = takeWeights(module);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = translate(context);
  std::shared_ptr<const latebind_model> model;
  if (!code || failed(check(loadIntoProcess(*code, weights, result.interface,
                                            variants.front())
                                .moveInto(model))))
    return nullptr;
  return model;
}

std::shared_ptr<const latebind_model>
latebind::compileInProcess(ModuleOp module, StringRef cpu, Caller caller) {
  CompileOptions options;
  options.cpu = cpu;
  options.optimization = Optimization::Kernels;
  options.stage = Stage::LLVM;
  return Compilation(module, options).load(caller);
}

FailureOr<CompileResult> latebind::compile(ModuleOp module,
                                           const CompileOptions &options) {
  return Compilation(module, options).run();
}
