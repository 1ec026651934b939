//===- Passes.td - Differentiation -------------------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_AUTODIFF_PASSES_TD
#define LATEBIND_DIALECT_LATE_AUTODIFF_PASSES_TD

include "mlir/Pass/PassBase.td"

def DifferentiatePass : Pass<"late-differentiate", "::mlir::ModuleOp"> {
  let summary = "Replaces each `late.gradient` by the ops that compute it";
  let description = [{
    Walks backward from the targets, and applies the rule of each op that lies
    between them and a source. A composite that has no rule is decomposed, and
    any other op that has none is an error. A branch or a loop saves the values
    that its gradient needs. Shapes are then inferred again.

    The gradients are built in program order, so one may be taken of another.

    An entry that has a gradient flushes denormals, as TensorFlow does. Fading
    gradients and averages would otherwise be slow to compute with.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::func::FuncDialect"];
}

#endif // LATEBIND_DIALECT_LATE_AUTODIFF_PASSES_TD
