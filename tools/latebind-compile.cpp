//===- latebind-compile.cpp - Compiles a model to a library ---------------===//

#include "latebind/Driver/Compile.h"
#include "latebind/Driver/ParseModel.h"
#include "latebind/Driver/Registration.h"
#include "latebind/Export/Export.h"
#include "latebind/Support/CommandLine.h"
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
                                  cl::desc("MODEL.mlir"), cl::cat(category));
static cl::opt<std::string>
    output("o", cl::value_desc("libNAME.so"),
           cl::desc("The .so, .a or .o to write, with NAME.h beside it"),
           cl::cat(category));
static cl::list<std::string>
    inputs("input", cl::value_desc("NAME[=DIMS]"),
           cl::desc("An input's shape, such as x=batch,784"),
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
static cl::list<std::string> cpus(
    "cpu", cl::value_desc("CPU[,CPU...]"),
    cl::desc("The CPUs to make code for, such as x86-64-v3 (default: this)"),
    cl::cat(category));
static cl::opt<std::string>
    triple("target", cl::value_desc("TRIPLE"),
           cl::desc("x86_64-linux-gnu or aarch64-linux-gnu (default: this)"),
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

static CompileOptions getOptions(mlir::ModuleOp module) {
  CompileOptions options;
  options.model.inputs = inputs;
  options.model.weights =
      weights.empty() ? getOwnWeights(module, model) : weights.getValue();
  options.model.seed = seed;
  for (const std::string &regex : keepVariables)
    options.model.keepVariables.push_back(regex.empty() ? ".*" : regex);
  options.triple = triple;
  options.cpu = join(cpus, ",");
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
  if (!isa<mlir::UnknownLoc>(diagnostic.getLocation()) ||
      diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error ||
      !diagnostic.getNotes().empty())
    return failure();
  WithColor::error() << diagnostic << '\n';
  return success();
}

static void printSummary(const CompileResult &result) {
  for (const EntryInfo &entry : result.interface.entries)
    outs() << formatSignature(entry) << '\n';
  outs() << "Wrote " << join(result.files, " and ") << " for " << result.cpu
         << '\n';
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  parseCommandLine(argc, argv, category,
                   "Compiles a model to a native library and a C header\n");
  // An unset shell variable must not give a model with random weights.
  if (weights.getNumOccurrences() && weights.empty()) {
    WithColor::error() << "--weights needs the name of a file\n";
    return 1;
  }

  mlir::DialectRegistry registry;
  registerDialects(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  SourceMgr sources;
  mlir::SourceMgrDiagnosticHandler located(sources, &context);
  mlir::ScopedDiagnosticHandler unlocated(&context, printIfUnlocated);

  mlir::OwningOpRef<mlir::ModuleOp> module =
      parseModel(model, sources, context);
  if (!module)
    return 1;
  // The model's own weights are spared even where --weights replaces them.
  if (sys::fs::equivalent(output, model) ||
      isPartOfWeights(output, getOwnWeights(*module, model))) {
    WithColor::error() << "the output '" << output << "' is also an input\n";
    return 1;
  }
  FailureOr<CompileResult> result = compile(*module, getOptions(*module));
  if (failed(result))
    return 1;
  if (!result->initialized.empty())
    WithColor::note() << describeInitialized(result->initialized) << '\n';
  if (stage == Stage::Library)
    printSummary(*result);
  return 0;
}
