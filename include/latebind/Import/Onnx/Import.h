//===- Import.h - Translates an ONNX file -----------------------*- C++ -*-===//

#ifndef LATEBIND_IMPORT_ONNX_IMPORT_H
#define LATEBIND_IMPORT_ONNX_IMPORT_H

#include "latebind/Support/StoredTensor.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace latebind::onnx {

/// The flags that say which part of a model to take, as the user typed them.
struct ImportOptions {
  /// Each is NAME or NAME=DIMS, where NAME may be any tensor of the graph.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// Each is NAME=VALUE, with the value in JSON.
  std::vector<std::string> constants;
  /// Each is INPUT=OUTPUT, where both may have one "*". The instance keeps the
  /// output, and the next call takes it as the input.
  std::vector<std::string> states;
  /// The most that a state with one dynamic dim may grow to, or 0.
  int64_t cacheLength = 0;
};

struct ImportedModel {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// The values of its variables.
  std::shared_ptr<const StoredTensors> weights;
};

/// Whether `path` has the extension of an ONNX model.
bool isModelPath(llvm::StringRef path);

/// Translates the file into a model of one entry. A failure is a diagnostic.
mlir::FailureOr<ImportedModel> importModel(llvm::StringRef path,
                                           const ImportOptions &options,
                                           mlir::MLIRContext &context);

/// Returns the other files that a model has weights in, if it can be read.
std::vector<std::string> listExternalFiles(llvm::StringRef path);

/// Returns the ops that can be translated, in order. Those outside ONNX's own
/// domain are spelled as in "com.microsoft.FastGelu".
std::vector<std::string> listSupportedOps();

} // namespace latebind::onnx

#endif // LATEBIND_IMPORT_ONNX_IMPORT_H
