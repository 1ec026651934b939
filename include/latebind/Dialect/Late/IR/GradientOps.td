//===- GradientOps.td - Differentiation --------------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_GRADIENTOPS_TD
#define LATEBIND_DIALECT_LATE_IR_GRADIENTOPS_TD

include "latebind/Dialect/Late/IR/ControlFlowOps.td"
include "latebind/Dialect/Late/IR/TensorOpBase.td"

def Late_GradientOp : Late_TensorOp<"gradient", [AttrSizedOperandSegments],
                                    "::mlir::FailureOr<ResultFacts>"> {
  let summary = "The gradient of a sum of tensors with respect to others";
  let description = [{
    Differentiates the sum of all the elements of `targets`. With `seeds`, each
    target is first multiplied by its seed, which has the same shape.

    There is a result for each of `sources`, of the same shape. A source is a
    tensor that the targets are computed from, or a variable, which stands for
    all the values that are read from it. The result is zeros if no target
    depends on the source. Nothing flows through an assignment, through
    integers, or into the op that gives one of `stops`.

    `-late-differentiate` replaces this op.

    ```mlir
    %dx, %dw = late.gradient %loss wrt %x, %w
        : (tensor<f32>, tensor<?x8xf32>, !late.ref<f32>)
        -> (tensor<*xf32>, tensor<*xf32>)
    ```
  }];
  let arguments = (ins Variadic<Late_FloatTensor>:$targets,
                       Variadic<Late_FloatTensor>:$seeds,
                       Variadic<AnyTypeOf<[Late_FloatTensor, Late_RefType]>>
                           :$sources,
                       Variadic<Late_FloatTensor>:$stops);
  let results = (outs Variadic<Late_FloatTensor>:$gradients);
  let assemblyFormat = [{
    $targets (`seeds` $seeds^)? `wrt` $sources (`stops` $stops^)? attr-dict
    `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Late_StopGradientOp : Late_OneTensorOp<"stop_gradient", Late_Tensor,
    Late_Tensor, [Late_Composite, SameOperandsAndResultElementType]> {
  let summary = "Gives its input, as a constant to differentiation";
  let description = [{
    Its decomposition erases it, so it makes no code.

    ```mlir
    %fixed = late.stop_gradient %features : tensor<?x8xf32>
    ```
  }];
  let extraClassDefinition = [{
    InferredFacts $cppClass::inferFacts(
        ShapeSolver &, ::llvm::ArrayRef<TensorFacts> operands) {
      return operands[0];
    }
  }];
}

def Late_CustomGradientOp : Late_Op<"custom_gradient", [
    AttrSizedOperandSegments, RecursiveMemoryEffects,
    SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Gives its values, and says what their gradient is";
  let description = [{
    Differentiation ignores how `values` were computed. It runs the region
    instead, which takes the gradient of each result, and yields the gradient of
    each of `inputs`. An input may be a variable.

    `-late-differentiate` erases this op.

    ```mlir
    %y = late.custom_gradient %rounded wrt %x
        : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> {
    ^bb0(%seed: tensor<?xf32>):
      late.yield %seed : tensor<?xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<Late_FloatTensor>:$values,
                       Variadic<AnyTypeOf<[Late_FloatTensor, Late_RefType]>>
                           :$inputs);
  let results = (outs Variadic<Late_FloatTensor>:$outputs);
  let regions = (region SizedRegion<1>:$backward);
  let assemblyFormat = [{
    $values (`wrt` $inputs^)? `:` functional-type(operands, results) $backward
    attr-dict
  }];
  let hasVerifier = 1;
}

#endif // LATEBIND_DIALECT_LATE_IR_GRADIENTOPS_TD
