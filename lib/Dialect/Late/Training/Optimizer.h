//===- Optimizer.h - The optimizers that --optimizer names ------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_TRAINING_OPTIMIZER_H
#define LATEBIND_LIB_DIALECT_LATE_TRAINING_OPTIMIZER_H

#include "Choice.h"

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::training {

struct OptimizerKind;

class Optimizer {
public:
  /// `rate` replaces the learning rate, unless it is empty.
  static mlir::FailureOr<Optimizer>
  parse(mlir::MLIRContext *context, llvm::StringRef text, llvm::StringRef rate);

  /// Builds one step that lowers `loss`, and adds the slots to the model of
  /// `symbols`.
  void minimize(graph::Tensor loss, mlir::ArrayRef<late::GlobalOp> variables,
                mlir::SymbolTable &symbols) const;

private:
  Optimizer(const OptimizerKind &kind, Settings settings)
      : kind(&kind), settings(std::move(settings)) {}

  const OptimizerKind *kind;
  Settings settings;
};

} // namespace latebind::training

#endif // LATEBIND_LIB_DIALECT_LATE_TRAINING_OPTIMIZER_H
