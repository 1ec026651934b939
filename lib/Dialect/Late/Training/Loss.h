//===- Loss.h - The losses that --loss names --------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_DIALECT_LATE_TRAINING_LOSS_H
#define LATEBIND_LIB_DIALECT_LATE_TRAINING_LOSS_H

#include "Choice.h"

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::training {

struct LossKind;

class Loss {
public:
  static mlir::FailureOr<Loss> parse(mlir::MLIRContext *context,
                                     llvm::StringRef text);

  /// Whether a label is the position of a class along the output's last axis.
  /// If not, the labels are like the output.
  bool takesClasses() const;
  /// Returns the mean over the batch.
  graph::Tensor build(graph::Tensor output, graph::Tensor labels) const;

private:
  Loss(const LossKind &kind, Settings settings)
      : kind(&kind), settings(std::move(settings)) {}

  graph::Tensor findLogits(graph::Tensor output) const;

  const LossKind *kind;
  Settings settings;
};

} // namespace latebind::training

#endif // LATEBIND_LIB_DIALECT_LATE_TRAINING_LOSS_H
