//===- ElementwiseOps.td - Ops on each element alone -------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_ELEMENTWISEOPS_TD
#define LATEBIND_DIALECT_LATE_IR_ELEMENTWISEOPS_TD

include "latebind/Dialect/Late/IR/TensorOpBase.td"

def Late_Pointwise : NativeOpTrait<"Pointwise"> {
  let cppNamespace = "::latebind::late";
}

defvar Late_BroadcastRule =
    Late_Rule<"inferBroadcast(solver, operands)">.definition;

//===----------------------------------------------------------------------===//
// Unary ops
//===----------------------------------------------------------------------===//

class Late_UnaryOp<string mnemonic, Type type, string what,
                   string element = "f32">
    : Late_OneTensorOp<mnemonic, type, type,
                       [Late_Pointwise, SameOperandsAndResultElementType]> {
  let summary = what;
  let description = "```mlir\n%y = late." # mnemonic # " %x : tensor<*x" #
                    element # ">\n```";
  let extraClassDefinition = Late_BroadcastRule;
}

def Late_NegOp : Late_UnaryOp<"neg", Late_SignedTensor, "Negation"> {
  // `-n % k` is how models round a size up.
  let extraClassDefinition =
      Late_Rule<"inferNegation(solver, operands[0])">.definition;
}
def Late_AbsOp : Late_UnaryOp<"abs", Late_SignedTensor, "Absolute value">;
def Late_ExpOp : Late_UnaryOp<"exp", Late_FloatTensor, "Exponential">;
def Late_Expm1Op : Late_UnaryOp<"expm1", Late_FloatTensor,
                                "`exp(x) - 1`, accurate near zero">;
def Late_LogOp : Late_UnaryOp<"log", Late_FloatTensor, "Natural logarithm">;
def Late_Log1pOp : Late_UnaryOp<"log1p", Late_FloatTensor,
                                "`log(1 + x)`, accurate near zero">;
def Late_SqrtOp : Late_UnaryOp<"sqrt", Late_FloatTensor, "Square root">;
def Late_RsqrtOp : Late_UnaryOp<"rsqrt", Late_FloatTensor, "`1 / sqrt(x)`">;
def Late_SinOp : Late_UnaryOp<"sin", Late_FloatTensor, "Sine">;
def Late_CosOp : Late_UnaryOp<"cos", Late_FloatTensor, "Cosine">;
def Late_TanOp : Late_UnaryOp<"tan", Late_FloatTensor, "Tangent">;
def Late_AsinOp : Late_UnaryOp<"asin", Late_FloatTensor, "Inverse sine">;
def Late_AcosOp : Late_UnaryOp<"acos", Late_FloatTensor, "Inverse cosine">;
def Late_AtanOp : Late_UnaryOp<"atan", Late_FloatTensor, "Inverse tangent">;
def Late_SinhOp : Late_UnaryOp<"sinh", Late_FloatTensor, "Hyperbolic sine">;
def Late_CoshOp : Late_UnaryOp<"cosh", Late_FloatTensor, "Hyperbolic cosine">;
def Late_TanhOp : Late_UnaryOp<"tanh", Late_FloatTensor, "Hyperbolic tangent">;
def Late_AsinhOp : Late_UnaryOp<"asinh", Late_FloatTensor,
                                "Inverse hyperbolic sine">;
def Late_AcoshOp : Late_UnaryOp<"acosh", Late_FloatTensor,
                                "Inverse hyperbolic cosine">;
def Late_AtanhOp : Late_UnaryOp<"atanh", Late_FloatTensor,
                                "Inverse hyperbolic tangent">;
def Late_ErfOp : Late_UnaryOp<"erf", Late_FloatTensor, "Error function">;
def Late_ErfcOp : Late_UnaryOp<"erfc", Late_FloatTensor,
                               "`1 - erf(x)`, accurate for large `x`">;
def Late_SigmoidOp : Late_UnaryOp<"sigmoid", Late_FloatTensor,
                                  "`1 / (1 + exp(-x))`">;
def Late_ReluOp : Late_UnaryOp<"relu", Late_NumberTensor,
                               "`max(x, 0)`; a NaN stays one">;
def Late_FloorOp : Late_UnaryOp<"floor", Late_FloatTensor, "Rounds down">;
def Late_CeilOp : Late_UnaryOp<"ceil", Late_FloatTensor, "Rounds up">;
def Late_RoundOp : Late_UnaryOp<"round", Late_FloatTensor,
                                "Rounds to the nearest integer, ties to even">;
def Late_NotOp : Late_UnaryOp<"not", Late_BoolTensor, "Logical not", "i1">;

def Late_CastOp : Late_OneTensorOp<"cast", Late_Tensor, Late_Tensor,
                                   [Late_Pointwise]> {
  let summary = "Converts to another element type";
  let description = [{
    A float is rounded toward zero on its way to an integer. If it is out of
    range it becomes the nearest integer of the type, and a NaN becomes 0.
    Integers wrap. Whatever is not zero becomes true.

    ```mlir
    %y = late.cast %x : (tensor<?xui8>) -> tensor<?xf32>
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Binary ops
//===----------------------------------------------------------------------===//

class Late_BinaryOp<string mnemonic, Type type, string what,
                    string element = "f32">
    : Late_TensorOp<mnemonic,
                    [Late_Pointwise, SameOperandsAndResultElementType]> {
  let summary = what;
  let description = "The operands are broadcast together.\n\n```mlir\n" #
      "%z = late." # mnemonic # " %x, %y : tensor<*x" # element # ">\n```";
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs type:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict
    `:` custom<SharedType>(type($lhs), type($rhs), type($result))
  }];
  let extraClassDefinition = Late_BroadcastRule;
}

// An op that also computes sizes, which inference then follows.
class Late_ArithmeticOp<string mnemonic, string integerOp, string what>
    : Late_BinaryOp<mnemonic, Late_NumberTensorOrIndex, what> {
  let extraClassDefinition = Late_Rule<"inferArithmetic(solver, IntegerOp::" #
      integerOp # ", operands[0], operands[1])">.definition;
}

def Late_AddOp : Late_ArithmeticOp<"add", "Add", "Addition">;
def Late_SubOp : Late_ArithmeticOp<"sub", "Sub", "Subtraction">;
def Late_MulOp : Late_ArithmeticOp<"mul", "Mul", "Multiplication">;
def Late_FloorDivOp : Late_ArithmeticOp<"floor_div", "FloorDiv",
    "Division rounded down; an integer division by zero fails the call">;
def Late_FloorModOp : Late_ArithmeticOp<"floor_mod", "FloorMod",
    "The remainder of `late.floor_div`, with the sign of the divisor">;
def Late_MinimumOp : Late_ArithmeticOp<"minimum", "Min",
                                       "The lesser, or NaN if either is">;
def Late_MaximumOp : Late_ArithmeticOp<"maximum", "Max",
                                       "The greater, or NaN if either is">;
def Late_DivOp : Late_BinaryOp<"div", Late_FloatTensor, "Division">;
def Late_PowOp : Late_BinaryOp<"pow", Late_FloatTensor, "Power">;
def Late_Atan2Op : Late_BinaryOp<"atan2", Late_FloatTensor,
                                 "The angle of the point (rhs, lhs)">;
def Late_AndOp : Late_BinaryOp<"and", Late_BoolTensor, "Logical and", "i1">;
def Late_OrOp : Late_BinaryOp<"or", Late_BoolTensor, "Logical or", "i1">;

class Late_BitsOp<string mnemonic, string text> : Late_BinaryOp<mnemonic,
    Late_TensorOf<!listremove(Late_Numbers, Late_Floats), "tensor of integers">,
    text, "i32">;

def Late_BitwiseAndOp : Late_BitsOp<"bitwise_and",
                                    "The bits that two integers both have">;
def Late_ShiftLeftOp : Late_BitsOp<"shift_left",
    "Shifts left; an amount outside the width shifts every bit out">;
def Late_ShiftRightOp : Late_BitsOp<"shift_right",
    "Shifts right, keeping a sign; an amount outside the width shifts every "
    "bit out">;

def Late_CompareOp : Late_TensorOp<"compare", [
    Late_Pointwise, AllElementTypesMatch<["lhs", "rhs"]>]> {
  let summary = "Compares by `eq`, `ne`, `lt`, `le`, `gt` or `ge`";
  let description = [{
    The operands are broadcast together. With a NaN, only `ne` holds.

    ```mlir
    %less = late.compare lt %x, %y
        : (tensor<?xf32>, tensor<f32>) -> tensor<?xi1>
    ```
  }];
  let arguments = (ins Late_Comparison:$comparison, Late_Tensor:$lhs,
                       Late_Tensor:$rhs);
  let results = (outs Late_BoolTensor:$result);
  let assemblyFormat = [{
    $comparison $lhs `,` $rhs attr-dict
    `:` custom<SharedType>(type($lhs), type($rhs), type($result))
  }];
  let extraClassDefinition = Late_BroadcastRule;
}

def Late_SelectOp : Late_TensorOp<"select", [
    Late_Pointwise, AllElementTypesMatch<["on_true", "on_false", "result"]>]> {
  let summary = "Picks each element from one of two tensors";
  let description = [{
    All three operands are broadcast together.

    ```mlir
    %z = late.select %mask, %x, %y
        : (tensor<?xi1>, tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
    ```
  }];
  let arguments = (ins Late_BoolTensor:$condition, Late_Tensor:$on_true,
                       Late_Tensor:$on_false);
  let results = (outs Late_Tensor:$result);
  let assemblyFormat = [{
    $condition `,` $on_true `,` $on_false attr-dict
    `:` custom<SharedType>(type($condition), type($on_true), type($on_false),
                           type($result))
  }];
  let extraClassDefinition = Late_BroadcastRule;
}

def Late_PhiloxOp : Late_TensorOp<"philox", [
    Late_Pointwise, SameOperandsAndResultElementType]> {
  let summary = "Words of the random stream of Philox 4x32-10";
  let description = [{
    A key of 64 bits and a counter of 128 give a block of four words, each in
    [0, 2^32). The stream that starts at a counter has the blocks of that
    counter and of those after it. The result is the word at `position` in the
    stream. All four operands are read as unsigned, and broadcast together.

    ```mlir
    %words = late.philox %key, %low, %high, %positions
        : (tensor<i64>, tensor<i64>, tensor<i64>, tensor<?xi64>) -> tensor<?xi64>
    ```
  }];
  defvar Bits = Late_TensorOf<[I64], "tensor of i64">;
  let arguments = (ins Bits:$key, Bits:$counter_low, Bits:$counter_high,
                       Bits:$position);
  let results = (outs Bits:$result);
  let assemblyFormat = [{
    operands attr-dict
    `:` custom<SharedType>(type($key), type($counter_low), type($counter_high),
                           type($position), type($result))
  }];
  let extraClassDefinition = Late_BroadcastRule;
}

#endif // LATEBIND_DIALECT_LATE_IR_ELEMENTWISEOPS_TD
