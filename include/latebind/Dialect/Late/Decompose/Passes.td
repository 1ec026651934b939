//===- Passes.td - Replaces composite ops ------------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_DECOMPOSE_PASSES_TD
#define LATEBIND_DIALECT_LATE_DECOMPOSE_PASSES_TD

include "mlir/Pass/PassBase.td"

def DecomposePass : Pass<"late-decompose", "::mlir::ModuleOp"> {
  let summary = "Replaces each composite op by the primitive ops that it means";
  let description = [{
    A decomposition may use other composite ops, which are replaced in turn. The
    new ops take the location of the old one.
  }];
  let options = [
    Option<"keepKernels", "keep-kernels", "bool", "false",
           "Leave the composite ops that have a kernel of their own">,
    Option<"awaitFolding", "await-folding", "bool", "false",
           "Leave all grouped products, whose weights may yet become constants">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::func::FuncDialect"];
}

#endif // LATEBIND_DIALECT_LATE_DECOMPOSE_PASSES_TD
