//===- LateInterfaces.td - Access to the shape rules -------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_LATEINTERFACES_TD
#define LATEBIND_DIALECT_LATE_IR_LATEINTERFACES_TD

include "mlir/IR/OpBase.td"

def Late_ShapeRuleOpInterface : OpInterface<"ShapeRuleOpInterface"> {
  let cppNamespace = "::latebind::late";
  let description = [{
    An op whose results' shapes follow from its operands by a rule in
    `latebind/Shape/Rules.h`. The verifier applies the rule to the types.
  }];
  let methods = [
    InterfaceMethod<"Applies the rule to what is known of the operands.",
      "::mlir::FailureOr<::latebind::late::ResultFacts>", "inferAllFacts",
      (ins "::latebind::ShapeSolver &":$solver,
           "::llvm::ArrayRef<::latebind::TensorFacts>":$operands),
      /*methodBody=*/[{
        return ::latebind::late::toResultFacts(
            $_op.inferFacts(solver, operands));
      }]>,
  ];
  let verifyWithRegions = 1;
  let verify = "return ::latebind::late::verifyShapeRule($_op);";
}

def Late_CompositeOpInterface : OpInterface<"CompositeOpInterface"> {
  let cppNamespace = "::latebind::late";
  let description = [{
    An op that means the same as some others, and stays whole until
    `late-decompose` puts those in its place. Its shape rule states all that
    they need, since the run-time checks are inserted before that.

    The models are in `Dialect/Late/Decompose`.
  }];
  let methods = [
    InterfaceMethod<"Builds the ops that give this one's results.",
      "::llvm::SmallVector<::mlir::Value>", "decompose",
      (ins "::latebind::graph::GraphBuilder &":$builder)>,
  ];
}

def Late_OwnKernelOpInterface : OpInterface<"OwnKernelOpInterface"> {
  let cppNamespace = "::latebind::late";
  let description = [{
    A composite op that can also be lowered whole, to a kernel that is faster
    than its decomposition and gives the same results, but for rounding.
  }];
  let methods = [
    InterfaceMethod<"Returns whether the kernel takes these types and sizes.",
      "bool", "hasKernel">,
  ];
}

#endif // LATEBIND_DIALECT_LATE_IR_LATEINTERFACES_TD
