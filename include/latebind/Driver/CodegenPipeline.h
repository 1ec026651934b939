//===- CodegenPipeline.h - The passes from linalg to LLVM -------*- C++ -*-===//

#ifndef LATEBIND_DRIVER_CODEGENPIPELINE_H
#define LATEBIND_DRIVER_CODEGENPIPELINE_H

#include "latebind/Driver/Stage.h"
#include "latebind/Target/CpuTarget.h"

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace latebind {

struct CodegenOptions {
  CpuTarget target;
  /// Skips tiles and vectors, which gives a slow reference to check them by.
  bool plainLoops = false;
  /// Leaves out the kernels that are only faster in some cases.
  bool small = false;
  /// Lays the weights out in the same way for every CPU.
  bool portable = false;
  /// Gives each buffer its own allocation, so that a sanitizer sees its bounds.
  bool separateBuffers = false;
  /// Names source files by their whole paths, for code that stays in this
  /// process.
  bool keepFolders = false;
  /// Has each call report its steps to a profiler.
  bool profile = false;
};

/// Adds the passes that take a model from the stage `from` to the stage `to`,
/// as far as they lie between linalg and the LLVM dialect.
void buildCodegenPipeline(mlir::OpPassManager &passes,
                          const CodegenOptions &options,
                          Stage from = Stage::Linalg,
                          Stage to = Stage::LLVMDialect);

/// Makes the whole available as `codegen-pipeline`.
void registerCodegenPipeline();

} // namespace latebind

#endif // LATEBIND_DRIVER_CODEGENPIPELINE_H
