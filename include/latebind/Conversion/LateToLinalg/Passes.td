//===- Passes.td - From late to linalg ---------------------*- tablegen -*-===//

#ifndef LATEBIND_CONVERSION_LATETOLINALG_PASSES_TD
#define LATEBIND_CONVERSION_LATETOLINALG_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertLateToLinalgPass : Pass<"convert-late-to-linalg",
                                   "::mlir::ModuleOp"> {
  let summary = "Lowers tensor ops to linalg on tensors";
  let description = [{
    Takes entries whose shapes are inferred and checked, and whose state is
    lifted. Every size is computed from its symbolic dim, so equal sizes are one
    SSA value, and a small integer tensor whose elements are known symbolically
    costs no kernel. Both `ui8` and `i1` tensors become `i8` tensors. A
    `late.attention` that was not decomposed becomes a `kernel.attention`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect", "::latebind::kernel::KernelDialect",
    "::latebind::native::NativeDialect"];
}

#endif // LATEBIND_CONVERSION_LATETOLINALG_PASSES_TD
