//===- QuantizationOps.td - Ops on narrow numbers ----------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_QUANTIZATIONOPS_TD
#define LATEBIND_DIALECT_LATE_IR_QUANTIZATIONOPS_TD

include "latebind/Dialect/Late/IR/ElementwiseOps.td"
include "latebind/Dialect/Late/IR/WindowOps.td"

defvar Late_Levels = [I8, UI8, I16, UI16];

def Late_QuantizeOp : Late_TensorOp<"quantize", [
    Late_Pointwise, AllElementTypesMatch<["input", "scale"]>,
    AllElementTypesMatch<["zero_point", "result"]>]> {
  let summary = "Rounds floats to the levels of an evenly spaced scale";
  let description = [{
    Gives `round(input / scale) + zero_point`, where a tie is rounded to even.
    The result is clamped to `range`, or else to what its type holds. A NaN
    becomes the lowest level. The operands are broadcast together.

    ```mlir
    %levels = late.quantize %x, %scale, %zero range [-127, 127]
        : (tensor<?x8xf32>, tensor<8xf32>, tensor<i8>) -> tensor<?x8xi8>
    ```
  }];
  defvar Levels = Late_TensorOf<Late_Levels,
                                "tensor of integers of 8 or 16 bits">;
  let arguments = (ins Late_FloatTensor:$input, Late_FloatTensor:$scale,
                       Levels:$zero_point,
                       OptionalAttr<DenseI64ArrayAttr>:$range);
  let results = (outs Levels:$result);
  let assemblyFormat = [{
    $input `,` $scale `,` $zero_point (`range` $range^)? attr-dict
    `:` custom<SharedType>(type($input), type($scale), type($zero_point),
                           type($result))
  }];
  let extraClassDeclaration = ruleDeclaration # [{
    /// Returns the lowest and the highest level that the op gives.
    std::pair<int64_t, int64_t> getBounds();
  }];
  let extraClassDefinition = Late_BroadcastRule;
  let hasVerifier = 1;
}

def Late_DequantizeOp : Late_TensorOp<"dequantize", [
    Late_Pointwise, AllElementTypesMatch<["input", "zero_point"]>,
    AllElementTypesMatch<["scale", "result"]>]> {
  let summary = "The floats that the levels of a scale stand for";
  let description = [{
    Gives `(input - zero_point) * scale`. The operands are broadcast together.
    A product of such results may be computed exactly, on the levels.

    ```mlir
    %x = late.dequantize %levels, %scale, %zero
        : (tensor<?x8xi8>, tensor<8xf32>, tensor<i8>) -> tensor<?x8xf32>
    ```
  }];
  defvar Levels = Late_TensorOf<Late_Levels # [I32],
                                "tensor of i32, or of narrower integers">;
  let arguments = (ins Levels:$input, Late_FloatTensor:$scale,
                       Levels:$zero_point);
  let results = (outs Late_FloatTensor:$result);
  let assemblyFormat = [{
    operands attr-dict
    `:` custom<SharedType>(type($input), type($scale), type($zero_point),
                           type($result))
  }];
  let extraClassDefinition = Late_BroadcastRule;
}

def Late_GroupedMatmulOp : Late_TensorOp<"grouped_matmul", [
    Late_Composite, DeclareOpInterfaceMethods<Late_OwnKernelOpInterface>]> {
  let summary = "A product whose depth is quantized in groups";
  let description = [{
    Multiplies the last dim of `input` by each row of `weights`. A weight of
    `i8` is one level. A weight of `ui8` is two levels from -8 to 7: each half
    of the byte holds one plus 8, and the low half comes first.

    The depth is cut into groups of `group`, which is a multiple of 16. The last
    may be short. `scales` has a row for each row of `weights`, with either one
    scale for each group or one for them all.

    With `rounds_input`, each group of the input is rounded to levels from -127
    to 127, on a scale of its own, and its products are added exactly. Beside
    weights of `i8`, the scale is large enough for sums of 16 bits: in each run of
    16 levels, those at places 0 and 1 modulo 4 that have one sign add up to 128
    at most, and so do the others.

    ```mlir
    %y = late.grouped_matmul %x, %weights, %scales group 32 rounds_input
        : (tensor<?x64xf32>, tensor<10x32xui8>, tensor<10x2xbf16>)
        -> tensor<?x10xf32>
    ```
  }];
  defvar Floats = Late_TensorOf<[F32], "tensor of f32">;
  let arguments = (ins Floats:$input,
      Late_TensorOf<[I8, UI8], "tensor of i8 or ui8">:$weights,
      Late_TensorOf<[F16, BF16, F32], "tensor of f16, bf16 or f32">:$scales,
      I64Attr:$group, UnitAttr:$rounds_input);
  let results = (outs Floats:$result);
  let assemblyFormat = [{
    operands `group` $group (`rounds_input` $rounds_input^)? attr-dict
    `:` custom<SharedType>(type($input), type($weights), type($scales),
                           type($result))
  }];
  let extraClassDeclaration = ruleDeclaration # [{
    int64_t getLevelsPerByte() {
      return getWeights().getType().getElementType().isUnsignedInteger() ? 2 : 1;
    }
  }];
  let hasVerifier = 1;
}

defvar Late_Factors = Late_TensorOf<[UI8, I8, I16, F16, BF16, F32],
                                    "tensor of ui8, i8, i16, f16, bf16 or f32">;
defvar Late_Sums = Late_TensorOf<[I32, F32], "tensor of i32 or f32">;

def Late_WideningMatmulOp : Late_TensorOp<"widening_matmul"> {
  let summary = "A `late.matmul` whose operands are narrower than its result";
  let description = [{
    Means the product of the operands once they are cast to the type of the
    result. `late-form-narrow-products` makes this op.

    ```mlir
    %sums = late.widening_matmul %x, %weights
        : (tensor<?x64xui8>, tensor<64x10xi8>) -> tensor<?x10xi32>
    ```
  }];
  let arguments = (ins Late_Factors:$lhs, Late_Factors:$rhs,
                       UnitAttr:$transpose_lhs, UnitAttr:$transpose_rhs);
  let results = (outs Late_Sums:$result);
  let assemblyFormat = [{
    $lhs (`transposed` $transpose_lhs^)? `,`
    $rhs (`transposed` $transpose_rhs^)?
    attr-dict `:` custom<SharedType>(type($lhs), type($rhs), type($result))
  }];
}

def Late_WideningConvOp : Late_WindowOp<"widening_conv", [
    AllElementTypesMatch<["input", "border"]>]> {
  let summary = "A `late.conv` whose operands are narrower than its result";
  let description = [{
    Means the convolution of the operands once they are cast to the type of the
    result, but pads the input with the scalar `border`.
    `late-form-narrow-products` makes this op.

    ```mlir
    %sums = late.widening_conv %x, %filter, %zero_point same
        : (tensor<?x8x8x3xui8>, tensor<3x3x3x8xi8>, tensor<ui8>)
        -> tensor<?x8x8x8xi32>
    ```
  }];
  let arguments = !con(
      (ins Late_Factors:$input, Late_Factors:$filter, Late_Factors:$border),
      windowArguments,
      (ins OptionalAttr<DenseI64ArrayAttr>:$dilations,
           DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>,
                             "1">:$groups));
  let results = (outs Late_Sums:$result);
  let assemblyFormat = [{
    operands (`strides` $strides^)? (`dilations` $dilations^)?
    (`padding` $padding^)? (`same` $same^)? (`groups` $groups^)? attr-dict
    `:` custom<SharedType>(type($input), type($filter), type($border),
                           type($result))
  }];
}

#endif // LATEBIND_DIALECT_LATE_IR_QUANTIZATIONOPS_TD
