//===- latebind-compile.cpp - Compiles a model to a library ---------------===//

#include "latebind/Driver/Compile.h"
#include "latebind/Driver/ParseModel.h"
#include "latebind/Driver/Registration.h"
#include "latebind/Export/Export.h"
#include "latebind/Import/Onnx/Import.h"
#include "latebind/Support/CommandLine.h"
#include "latebind/Support/Locations.h"
#include "latebind/Support/Progress.h"
#include "latebind/Support/WeightsFile.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace latebind;
using namespace llvm;

static cl::OptionCategory category("Compile options");
static cl::opt<std::string> model(cl::Positional, cl::Required,
                                  cl::desc("MODEL.mlir|MODEL.onnx"),
                                  cl::cat(category));
static cl::opt<std::string>
    output("o", cl::value_desc("libNAME.so"),
           cl::desc("The .so, .dll, .dylib, .wasm, .a or .o to write, with "
                    "NAME.h beside it"),
           cl::cat(category));
static cl::list<std::string>
    inputs("input", cl::value_desc("NAME[=DIMS]"),
           cl::desc("An input's shape, such as x=batch,784"),
           cl::cat(category));
static cl::list<std::string>
    outputs("output", cl::value_desc("NAME"),
            cl::desc("An output of an ONNX model, which may be any tensor"),
            cl::cat(category));
static cl::list<std::string>
    constants("set", cl::value_desc("NAME=VALUE"),
              cl::desc("Make a tensor of an ONNX model a constant"),
              cl::cat(category));
static cl::list<std::string>
    states("state", cl::value_desc("INPUT=OUTPUT"),
           cl::desc("Keep an output of an ONNX model as the next call's input"),
           cl::cat(category));
static cl::opt<int64_t>
    cacheLength("cache-length", cl::value_desc("N"),
                cl::desc("The most that such a state may grow to"),
                cl::cat(category));
static cl::opt<std::string>
    weights("weights", cl::value_desc("FILE"),
            cl::desc("Every variable's value: a .safetensors file, an index of "
                     "shards, or its folder"),
            cl::cat(category));
static cl::opt<uint64_t> seed("seed", cl::value_desc("N"),
                              cl::desc("The seed of random initializers"),
                              cl::cat(category));
static cl::list<std::string> keepVariables(
    "keep-variables", cl::ValueOptional, cl::value_desc("REGEX"),
    cl::desc("Leave all variables, or those that match, replaceable"),
    cl::cat(category));
static cl::opt<Precision> precision("precision",
                                    cl::desc("What to store float weights in"),
                                    listPrecisions(), cl::cat(category));
static cl::list<std::string>
    keepPrecision("keep-precision", cl::value_desc("REGEX"),
                  cl::desc("The layers and variables that --precision spares"),
                  cl::cat(category));
static cl::opt<std::string>
    calibration("calibrate", cl::value_desc("FILE.safetensors"),
                cl::desc("Real inputs by name, for --precision to measure on"),
                cl::cat(category));
static cl::opt<bool>
    train("train",
          cl::desc("Add the entry train(x, y) -> loss, which takes one step"),
          cl::cat(category));
static cl::opt<std::string> loss("loss", cl::value_desc("NAME[,KEY=VALUE...]"),
                                 cl::desc("By Keras's name, such as mse"),
                                 cl::cat(category));
static cl::opt<std::string> optimizer("optimizer",
                                      cl::value_desc("NAME[,KEY=VALUE...]"),
                                      cl::desc("Such as sgd,momentum=0.9"),
                                      cl::cat(category));
static cl::opt<std::string>
    learningRate("learning-rate", cl::value_desc("RATE"),
                 cl::desc("Replaces the optimizer's own"), cl::cat(category));
static cl::list<std::string>
    trainVariables("train-variables", cl::value_desc("REGEX"),
                   cl::desc("Train only those that match"), cl::cat(category));
static cl::opt<std::string>
    trained("trained", cl::value_desc("FILE.safetensors"),
            cl::desc("New values for some variables, as training has saved"),
            cl::cat(category));
static cl::list<std::string> cpus(
    "cpu", cl::value_desc("CPU[,CPU...]"),
    cl::desc("The CPUs to make code for, such as x86-64-v3 (default: this)"),
    cl::cat(category));
static cl::opt<std::string> triple(
    "target", cl::value_desc("TRIPLE"),
    cl::desc("Such as aarch64-linux-gnu or wasm32-wasip1 (default: this)"),
    cl::cat(category));
static cl::opt<bool> small(
    "small",
    cl::desc("Favour size over speed, and leave out the text of messages"),
    cl::cat(category));
static cl::opt<bool>
    plainLoops("plain-loops",
               cl::desc("Skip all tuning, for a slow reference to check it by"),
               cl::cat(category));
static cl::opt<Sanitizer> sanitizer(
    "sanitize", cl::desc("Instrument the library, for a host with -fsanitize"),
    cl::values(clEnumValN(Sanitizer::Address, "address", "AddressSanitizer"),
               clEnumValN(Sanitizer::Thread, "thread", "ThreadSanitizer")),
    cl::cat(category));
static cl::opt<bool>
    profile("profile",
            cl::desc("Let latebind-run --profile time the library by layer"),
            cl::cat(category));
static cl::opt<Stage> stage(
    "emit", cl::init(Stage::Library), cl::value_desc("STAGE"),
    cl::desc("Stop early, and write the model as text"),
    cl::values(
        clEnumValN(Stage::Late, "late", "with shapes and variables resolved"),
        clEnumValN(Stage::Linalg, "linalg", "as linalg on tensors"),
        clEnumValN(Stage::Tiled, "tiled", "fused and packed, with tile sizes"),
        clEnumValN(Stage::Buffers, "buffers", "as kernels on buffers"),
        clEnumValN(Stage::Vector, "vector", "as loops of vector code"),
        clEnumValN(Stage::LLVMDialect, "llvm-dialect",
                   "in MLIR's LLVM dialect"),
        clEnumValN(Stage::LLVM, "llvm", "as optimized LLVM IR"),
        clEnumValN(Stage::Assembly, "asm", "as assembly")),
    cl::cat(category));

static LogicalResult verifyFlags() {
  // An unset shell variable must not give a model with random weights.
  for (const cl::opt<std::string> *file : {&weights, &trained}) {
    if (file->getNumOccurrences() && file->empty()) {
      WithColor::error() << "--" << file->ArgStr
                         << " needs the name of a file\n";
      return failure();
    }
  }
  if (train || (loss.empty() && optimizer.empty() && learningRate.empty() &&
                trainVariables.empty()))
    return success();
  WithColor::error() << "--loss, --optimizer, --learning-rate and "
                        "--train-variables need --train\n";
  return failure();
}

static CompileOptions getOptions() {
  CompileOptions options;
  options.model.weights = weights;
  options.model.trained = trained;
  if (train)
    options.model.training = {loss, optimizer, learningRate, trainVariables};
  options.model.seed = seed;
  for (const std::string &regex : keepVariables)
    options.model.keepVariables.push_back(regex.empty() ? ".*" : regex);
  options.narrow.precision = precision;
  options.narrow.keep = keepPrecision;
  options.triple = triple;
  options.cpu = join(cpus, ",");
  options.small = small;
  if (plainLoops)
    options.optimization = Optimization::None;
  options.sanitizer = sanitizer;
  options.profile = profile;
  options.stage = stage;
  options.output = output;
  return options;
}

/// Prints an error that has no place in a file, without MLIR's "<unknown>:0".
static LogicalResult printIfUnlocated(mlir::Diagnostic &diagnostic) {
  if (getSourceLine(diagnostic.getLocation()) ||
      diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error ||
      any_of(diagnostic.getNotes(), [](const mlir::Diagnostic &note) {
        return getSourceLine(note.getLocation());
      }))
    return failure();
  auto print = [](raw_ostream &os, const mlir::Diagnostic &part) {
    std::string layer = getLayerName(part.getLocation());
    os << layer << (layer.empty() ? "" : ": ") << part << '\n';
  };
  print(WithColor::error(), diagnostic);
  for (const mlir::Diagnostic &note : diagnostic.getNotes())
    print(WithColor::note(), note);
  return success();
}

static mlir::OwningOpRef<mlir::ModuleOp> refuseOverwriting() {
  WithColor::error() << "the output '" << output << "' is also an input\n";
  return nullptr;
}

// These two complete `options`. They spare the model's own weights even where
// --weights replaces them.

static mlir::OwningOpRef<mlir::ModuleOp> openMlir(mlir::MLIRContext &context,
                                                  SourceMgr &sources,
                                                  ModelOptions &options) {
  if (!outputs.empty() || !constants.empty() || !states.empty() ||
      cacheLength) {
    WithColor::error() << "--output, --set, --state and --cache-length are "
                          "only for an ONNX model\n";
    return nullptr;
  }
  mlir::OwningOpRef<mlir::ModuleOp> module =
      parseModel(model, sources, context);
  if (!module)
    return nullptr;
  std::string own = getOwnWeights(*module, model);
  if (isPartOfWeights(output, own))
    return refuseOverwriting();
  options.inputs = inputs;
  if (options.weights.empty())
    options.weights = own;
  return module;
}

static mlir::OwningOpRef<mlir::ModuleOp> openOnnx(mlir::MLIRContext &context,
                                                  ModelOptions &options) {
  FailureOr<onnx::ImportedModel> imported = onnx::importModel(
      model, {inputs, outputs, constants, states, cacheLength}, context);
  if (failed(imported))
    return nullptr;
  if (sys::fs::exists(output) &&
      any_of(onnx::listExternalFiles(model),
             [](StringRef file) { return sys::fs::equivalent(output, file); }))
    return refuseOverwriting();
  if (options.weights.empty()) {
    options.weights = model;
    options.weightsContents = imported->weights;
  }
  return std::move(imported->module);
}

static LogicalResult readCalibration(PrecisionOptions &options) {
  if (!calibration.getNumOccurrences())
    return success();
  if (sys::fs::equivalent(output, calibration)) {
    refuseOverwriting();
    return failure();
  }
  Expected<StoredTensors> arrays =
      StringRef(calibration).ends_with(".npz")
          ? createStringError("only `latebind compile` reads a .npz file; save "
                              "the inputs as .safetensors")
          : readWeights(calibration);
  if (!arrays) {
    WithColor::error() << toString(arrays.takeError()) << '\n';
    return failure();
  }
  options.calibration = std::make_shared<StoredTensors>(std::move(*arrays));
  options.calibrationPath = calibration;
  return success();
}

static void printSummary(const CompileResult &result) {
  for (const EntryInfo &entry : result.interface.entries)
    outs() << formatSignature(entry) << '\n';
  if (onnx::isModelPath(model))
    outs()
        << "Not checked against ONNX Runtime: `latebind compile` does that\n";
  outs() << result.precisionReport << "Wrote "
         << join(drop_end(result.files), ", ") << " and " << result.files.back()
         << " for " << result.cpu << '\n';
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  parseCommandLine(argc, argv, category,
                   "Compiles a model to a native library and a C header\n");
  if (failed(verifyFlags()))
    return 1;

  mlir::DialectRegistry registry;
  registerDialects(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  SourceMgr sources;
  mlir::SourceMgrDiagnosticHandler located(sources, &context);
  mlir::ScopedDiagnosticHandler unlocated(&context, printIfUnlocated);

  CompileOptions options = getOptions();
  if (failed(readCalibration(options.narrow)))
    return 1;
  mlir::OwningOpRef<mlir::ModuleOp> module =
      sys::fs::equivalent(output, model) ? refuseOverwriting()
      : onnx::isModelPath(model) ? openOnnx(context, options.model)
                                 : openMlir(context, sources, options.model);
  if (!module)
    return 1;
  Progress progress("Compiling");
  mlir::ScopedDiagnosticHandler interrupter(&context, [&](mlir::Diagnostic &) {
    progress.stop();
    return failure();
  });
  if (stage != Stage::Library)
    progress.stop();
  FailureOr<CompileResult> result = compile(*module, options);
  progress.stop();
  if (failed(result))
    return 1;
  if (!result->initialized.empty())
    WithColor::note() << describeInitialized(result->initialized) << '\n';
  if (stage == Stage::Library)
    printSummary(*result);
  return 0;
}
