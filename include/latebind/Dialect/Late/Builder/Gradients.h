//===- Gradients.h - Asks for gradients -------------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_GRADIENTS_H
#define LATEBIND_DIALECT_LATE_BUILDER_GRADIENTS_H

#include "latebind/Dialect/Late/Builder/ControlFlow.h"

namespace latebind::graph {

/// `late.gradient`. A source may be a variable's reference.
Tensors gradients(mlir::ArrayRef<Tensor> targets,
                  mlir::ArrayRef<Tensor> sources,
                  mlir::ArrayRef<Tensor> seeds = {},
                  mlir::ArrayRef<Tensor> stops = {});

Tensor stopGradient(Tensor x);

/// Returns `values`. Their gradients are passed to `buildBackward`, which gives
/// those of `inputs`.
Tensors customGradient(mlir::ArrayRef<Tensor> values,
                       mlir::ArrayRef<Tensor> inputs,
                       BuildRegion buildBackward);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_GRADIENTS_H
