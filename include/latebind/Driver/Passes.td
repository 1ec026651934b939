//===- Passes.td - Passes that run the compiler ------------*- tablegen -*-===//

#ifndef LATEBIND_DRIVER_PASSES_TD
#define LATEBIND_DRIVER_PASSES_TD

include "mlir/Pass/PassBase.td"

def FoldConstantsPass : Pass<"late-fold-constants", "::mlir::ModuleOp"> {
  let summary = "Computes at compile time what depends on constants alone";
  let description = [{
    The ops are copied into a model of their own, which is compiled and run in
    this process, so no op needs a second implementation as a folder. That model
    is for the host's oldest CPU, and gives the same bits on any of them.

    A result is not stored if it is both above 65,536 elements and more than
    twice the size of its operands. An op that fails its check is left for the
    run, which may never reach it, and so are the results that need it.
  }];
  let options = [
    Option<"keepNarrow", "keep-narrow", "bool", "false",
           "Do not widen the narrow weights of a product">,
  ];
}

#endif // LATEBIND_DRIVER_PASSES_TD
