//===- Passes.h - Passes from late to late ----------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_TRANSFORMS_PASSES_H
#define LATEBIND_DIALECT_LATE_TRANSFORMS_PASSES_H

#include "latebind/Support/Precision.h"
#include "latebind/Support/StoredTensor.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace latebind::late {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "latebind/Dialect/Late/Transforms/Passes.h.inc"

/// Takes the `contents` of the file, if they are not null, and does not open
/// it.
std::unique_ptr<mlir::Pass>
createLoadWeightsPass(LoadWeightsPassOptions options,
                      std::shared_ptr<const StoredTensors> contents);

/// Returns whether `late-widen-halves` would change `op`.
bool computesOnHalves(mlir::Operation *op);

/// Returns whether `op` widens the weights of a product, which could read them
/// as they are.
bool decodesWeights(mlir::Operation *op);

/// MLIR splits a list option at each comma. This makes "x=batch", "784" one
/// specification again.
std::vector<std::string> rejoinInputs(llvm::ArrayRef<std::string> pieces);

/// Does the work of `-late-infer-shapes`, for a pass that builds ops.
mlir::LogicalResult inferShapes(mlir::ModuleOp module);

} // namespace latebind::late

#endif // LATEBIND_DIALECT_LATE_TRANSFORMS_PASSES_H
