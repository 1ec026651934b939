//===- LatePipeline.h - From a model to linalg ------------------*- C++ -*-===//

#ifndef LATEBIND_DRIVER_LATEPIPELINE_H
#define LATEBIND_DRIVER_LATEPIPELINE_H

#include "latebind/Support/StoredTensor.h"

#include "llvm/TargetParser/Triple.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace latebind {

/// How `--train` is to train a model, as the user typed it.
struct TrainingOptions {
  /// Each is NAME[,KEY=VALUE...].
  std::string loss, optimizer;
  /// Empty for the optimizer's own.
  std::string learningRate;
  /// Regexes for the variables to train. Without any, all are trained.
  std::vector<std::string> variables;
};

/// What the user says of a model beyond its source.
struct ModelOptions {
  /// Each is NAME or NAME=DIMS.
  std::vector<std::string> inputs;
  /// A path for `readWeights`, or empty to run the initializers.
  std::string weights;
  /// What `weights` holds, if a front end has read it.
  std::shared_ptr<const StoredTensors> weightsContents;
  /// A path for `readWeights` with newer values of some variables, or empty.
  std::string trained;
  std::optional<TrainingOptions> training;
  uint64_t seed = 0;
  /// Regexes for the variables not to freeze.
  std::vector<std::string> keepVariables;
  /// Whether instances and scopes give their names to the ops in them.
  bool nameLayers = false;
};

/// Resolves modules, scopes and shapes, and adds the entry that `training` asks
/// for.
void buildShapesPipeline(mlir::OpPassManager &pm, const ModelOptions &options);

/// Does that, and also resolves gradients and variables. The result is still a
/// model, and `describeModel` can read it.
void buildResolvePipeline(mlir::OpPassManager &pm, const ModelOptions &options);

/// Takes a resolved model to primitives, with its checks in place. With
/// `rewrite`, it also does the constant work and rearranges the graph for
/// speed.
void buildPrimitivesPipeline(mlir::OpPassManager &pm, bool rewrite);

/// Lowers that to linalg on tensors. With `rewrite`, products read their narrow
/// operands, in the form that suits the CPUs of `triple`.
void buildLinalgPipeline(mlir::OpPassManager &pm, bool rewrite,
                         const llvm::Triple &triple);

/// Registers `-late-resolve`, and the last two as `-late-lower`.
void registerLatePipelines();

} // namespace latebind

#endif // LATEBIND_DRIVER_LATEPIPELINE_H
