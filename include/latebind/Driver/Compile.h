//===- Compile.h - Compiles a model to a library ----------------*- C++ -*-===//

#ifndef LATEBIND_DRIVER_COMPILE_H
#define LATEBIND_DRIVER_COMPILE_H

#include "latebind/Driver/LatePipeline.h"
#include "latebind/Driver/Stage.h"
#include "latebind/Export/Export.h"
#include "latebind/Runtime/Abi.h"
#include "latebind/Support/ModelInterface.h"
#include "latebind/Support/Precision.h"

#include "mlir/IR/BuiltinOps.h"

namespace latebind {

enum class Optimization {
  /// Each op as its own plain loops: a slow reference to check the others by.
  None,
  /// Tuned kernels, for the graph as it is written.
  Kernels,
  /// Also rewrites the graph, which may itself run the compiler.
  Full
};

struct PrecisionOptions {
  Precision precision = Precision::F32;
  /// Regexes for the layers and variables to leave as they are.
  std::vector<std::string> keep;
  /// Real inputs by name, or null, and the file that they are from.
  std::shared_ptr<const StoredTensors> calibration;
  std::string calibrationPath;
};

struct CompileOptions {
  ModelOptions model;
  PrecisionOptions narrow;
  /// Empty for the host's.
  std::string triple;
  std::string cpu;
  Optimization optimization = Optimization::Full;
  Sanitizer sanitizer = Sanitizer::None;
  /// Makes a library that `latebind-run --profile` can time by layer.
  bool profile = false;
  /// Favours size over speed, and leaves out the text of messages.
  bool small = false;
  /// Where to stop. Every stage but the last is written as text.
  Stage stage = Stage::Library;
  /// Text goes to standard output if this is empty or "-".
  std::string output;
};

struct CompileResult {
  ModelInterface interface;
  /// The CPU that the code is for.
  std::string cpu;
  std::vector<std::string> files;
  /// The variables that took their initializers for want of weights.
  std::vector<std::string> initialized;
  /// What lowering the precision has cost, as lines for the user.
  std::string precisionReport;
};

/// Lowers `module` in place and writes the result. A failure is a diagnostic in
/// the module's context, and changes no file. The context needs the dialects of
/// `registerDialects`.
mlir::FailureOr<CompileResult> compile(mlir::ModuleOp module,
                                       const CompileOptions &options);

/// A context cannot be given threads while one of its passes runs.
enum class Caller { Program, Pass };

/// Lowers `module` in place for `cpu`, by default the host's, and loads the
/// code into this process. Returns null after a diagnostic.
std::shared_ptr<const latebind_model>
compileInProcess(mlir::ModuleOp module, llvm::StringRef cpu = "",
                 Caller caller = Caller::Program);

} // namespace latebind

#endif // LATEBIND_DRIVER_COMPILE_H
