//===- ActivationOps.td - Activations and softmax ----------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_ACTIVATIONOPS_TD
#define LATEBIND_DIALECT_LATE_IR_ACTIVATIONOPS_TD

include "latebind/Dialect/Late/IR/ElementwiseOps.td"

// `parameter` is its attribute, which the text has as `syntax`.
class Late_ActivationOp<string mnemonic, string what, dag parameter = (ins),
                        string syntax = "", string example = "",
                        Type type = Late_FloatTensor>
    : Late_TensorOp<mnemonic, [Late_Composite, Late_Pointwise,
                               SameOperandsAndResultElementType]> {
  let summary = what;
  let description = "```mlir\n%y = late." # mnemonic # " %x" # example #
                    " : tensor<*xf32>\n```";
  let arguments = !con((ins type:$input), parameter);
  let results = (outs type:$result);
  let assemblyFormat = "$input " # syntax # [{
    attr-dict `:` custom<SharedType>(type($input), type($result))
  }];
  let extraClassDefinition = Late_BroadcastRule;
}

def Late_Relu6Op : Late_ActivationOp<"relu6",
    "`min(max(x, 0), 6)`; a NaN stays one", type = Late_NumberTensor>;
def Late_LeakyReluOp : Late_ActivationOp<"leaky_relu",
    "`x` if it is positive, or else `alpha * x`",
    (ins F64Attr:$alpha), "`alpha` $alpha", " alpha 0.2">;
def Late_EluOp : Late_ActivationOp<"elu",
    "`alpha * expm1(x)` if `x` is negative, or else `x`; `alpha` defaults to 1",
    (ins OptionalAttr<F64Attr>:$alpha), "(`alpha` $alpha^)?", " alpha 0.5">;
def Late_SeluOp : Late_ActivationOp<"selu",
    "`late.elu`, scaled so that it keeps a mean of 0 and a variance of 1">;
def Late_GeluOp : Late_ActivationOp<"gelu",
    "`x` times its normal distribution function, which `tanh` may approximate",
    (ins UnitAttr:$approximate), "(`approximate` $approximate^)?",
    " approximate">;
def Late_SiluOp : Late_ActivationOp<"silu", "`x * sigmoid(x)`">;
def Late_MishOp : Late_ActivationOp<"mish", "`x * tanh(softplus(x))`">;
def Late_SoftplusOp : Late_ActivationOp<"softplus",
    "`log(1 + exp(x))`, which does not overflow">;
def Late_SoftsignOp : Late_ActivationOp<"softsign", "`x / (abs(x) + 1)`">;

class Late_SoftmaxOpBase<string mnemonic>
    : Late_AxisOp<mnemonic, Late_FloatTensor, Late_FloatTensor,
                  [Late_Composite, SameOperandsAndResultElementType]> {
  let extraClassDefinition =
      Late_Rule<"inferAlongAxis(solver, operands[0], getAxis())">.definition;
}

def Late_SoftmaxOp : Late_SoftmaxOpBase<"softmax"> {
  let summary = "Exponentials that sum to one along an axis";
  let description = [{
    Subtracts the greatest element first, so large inputs do not overflow.

    ```mlir
    %p = late.softmax %logits axis -1 : tensor<?x10xf32>
    ```
  }];
}

def Late_LogSoftmaxOp : Late_SoftmaxOpBase<"log_softmax"> {
  let summary = "The logarithm of `late.softmax`, which does not underflow";
  let description = [{
    ```mlir
    %scores = late.log_softmax %logits axis -1 : tensor<?x10xf32>
    ```
  }];
}

#endif // LATEBIND_DIALECT_LATE_IR_ACTIVATIONOPS_TD
