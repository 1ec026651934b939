//===- WindowOps.td - Convolution and pooling --------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_WINDOWOPS_TD
#define LATEBIND_DIALECT_LATE_IR_WINDOWOPS_TD

include "latebind/Dialect/Late/IR/TensorOpBase.td"

// An op that slides a window over a tensor of [batch, space..., channels].
class Late_WindowOp<string mnemonic,
                    list<Trait> traits = [SameOperandsAndResultElementType]>
    : Late_TensorOp<mnemonic, traits> {
  dag windowArguments = (ins OptionalAttr<DenseI64ArrayAttr>:$strides,
                             OptionalAttr<DenseI64ArrayAttr>:$padding,
                             UnitAttr:$same);
  let hasVerifier = 1;
}

def Late_ConvOp : Late_WindowOp<"conv"> {
  let summary = "Convolution over one or more dims";
  let description = [{
    The input is `[batch, space..., channels]` and the filter is
    `[window..., channels / groups, outputs]`. Each group of channels gives
    `outputs / groups` of the outputs, so a depthwise convolution has as many
    groups as channels.

    `strides` and `dilations` have a number for each dim of space, and default
    to 1. `padding` has two, for before and after, and defaults to none. `same`
    pads as TensorFlow's `SAME` does, for an output of `ceil(size / stride)`.

    ```mlir
    %y = late.conv %x, %filter strides [2, 2] same
        : (tensor<?x?x?x3xf32>, tensor<5x5x3x8xf32>) -> tensor<?x?x?x8xf32>
    ```
  }];
  let arguments = !con(
      (ins Late_SignedTensor:$input, Late_SignedTensor:$filter),
      windowArguments,
      (ins OptionalAttr<DenseI64ArrayAttr>:$dilations,
           DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>,
                             "1">:$groups));
  let results = (outs Late_SignedTensor:$result);
  let assemblyFormat = [{
    $input `,` $filter (`strides` $strides^)? (`dilations` $dilations^)?
    (`padding` $padding^)? (`same` $same^)? (`groups` $groups^)?
    attr-dict `:` custom<SharedType>(type($input), type($filter), type($result))
  }];
}

def Late_ConvFilterGradientOp : Late_WindowOp<"conv_filter_gradient"> {
  let summary = "The gradient of a convolution with respect to its filter";
  let description = [{
    `input` and the options are those of the `late.conv`, and `seed` has the
    shape of its result. The result has the shape of its filter.

    ```mlir
    %slope = late.conv_filter_gradient %x, %seed window [3, 3] same
        : (tensor<?x8x8x3xf32>, tensor<?x8x8x16xf32>) -> tensor<3x3x3x16xf32>
    ```
  }];
  let arguments = !con(
      (ins Late_FloatTensor:$input, Late_FloatTensor:$seed,
           DenseI64ArrayAttr:$window),
      windowArguments,
      (ins OptionalAttr<DenseI64ArrayAttr>:$dilations,
           DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>, "1">
               :$groups));
  let results = (outs Late_FloatTensor:$result);
  let assemblyFormat = [{
    $input `,` $seed `window` $window
    (`strides` $strides^)? (`dilations` $dilations^)? (`padding` $padding^)?
    (`same` $same^)? (`groups` $groups^)?
    attr-dict `:` functional-type(operands, results)
  }];
}

def Late_PoolOp : Late_WindowOp<"pool"> {
  let summary = "The `max` or the `mean` of each window";
  let description = [{
    Strides and padding are as for `late.conv`. Padding takes no part in the
    maximum, nor in the count that a mean divides by.

    ```mlir
    %y = late.pool max %x window [2, 2] strides [2, 2]
        : (tensor<?x8x8x3xf32>) -> tensor<?x4x4x3xf32>
    ```
  }];
  let arguments = !con((ins Late_Reduction:$kind, Late_NumberTensor:$input,
                            DenseI64ArrayAttr:$window), windowArguments);
  let results = (outs Late_NumberTensor:$result);
  let assemblyFormat = [{
    $kind $input `window` $window
    (`strides` $strides^)? (`padding` $padding^)? (`same` $same^)?
    attr-dict `:` custom<SharedType>(type($input), type($result))
  }];
}

def Late_ConvTransposeOp : Late_WindowOp<"conv_transpose", [
    Late_Composite, AllElementTypesMatch<["input", "filter", "result"]>]> {
  let summary = "The transpose of a convolution";
  let description = [{
    The result has the given shape, which `late.conv` with the same filter and
    options must turn into the shape of the input. The filter is therefore
    `[window..., outputs, channels]`. Its window must be known at compile time.
    Along each dim, the stride or the dilation must be 1.

    ```mlir
    %y = late.conv_transpose %x, %filter, %shape strides [2, 2] same
        : (tensor<?x4x4x8xf32>, tensor<3x3x5x8xf32>, tensor<4xi64>)
        -> tensor<?x8x8x5xf32>
    ```
  }];
  let arguments = !con(
      (ins Late_SignedTensor:$input, Late_SignedTensor:$filter,
           Late_IntegerTensor:$shape),
      windowArguments, (ins OptionalAttr<DenseI64ArrayAttr>:$dilations));
  let results = (outs Late_SignedTensor:$result);
  let assemblyFormat = [{
    $input `,` $filter `,` $shape (`strides` $strides^)?
    (`dilations` $dilations^)? (`padding` $padding^)? (`same` $same^)? attr-dict
    `:` custom<SharedType>(type($input), type($filter), type($shape),
                           type($result))
  }];
}

def Late_DilatedPoolOp : Late_WindowOp<"dilated_pool", [
    Late_Composite, SameOperandsAndResultElementType]> {
  let summary = "A `late.pool` whose window has gaps";
  let description = [{
    Strides and dilations are as for `late.conv`. There is no padding.

    ```mlir
    %y = late.dilated_pool max %x window [2, 2] dilations [3, 3]
        : (tensor<?x8x8x3xf32>) -> tensor<?x5x5x3xf32>
    ```
  }];
  let arguments = (ins Late_Reduction:$kind, Late_NumberTensor:$input,
                       DenseI64ArrayAttr:$window,
                       OptionalAttr<DenseI64ArrayAttr>:$strides,
                       DenseI64ArrayAttr:$dilations);
  let results = (outs Late_NumberTensor:$result);
  let assemblyFormat = [{
    $kind $input `window` $window (`strides` $strides^)? `dilations` $dilations
    attr-dict `:` custom<SharedType>(type($input), type($result))
  }];
}

def Late_ChannelPoolOp : Late_WindowOp<"channel_pool", [
    Late_Composite, SameOperandsAndResultElementType]> {
  let summary = "The `max` or the `mean` of each run of channels";
  let description = [{
    The runs do not overlap, and their length must divide the last dim.

    ```mlir
    %y = late.channel_pool max %x window 2
        : (tensor<?x8x8x6xf32>) -> tensor<?x8x8x3xf32>
    ```
  }];
  let arguments = (ins Late_Reduction:$kind, Late_NumberTensor:$input,
                       I64Attr:$window);
  let results = (outs Late_NumberTensor:$result);
  let assemblyFormat = [{
    $kind $input `window` $window
    attr-dict `:` custom<SharedType>(type($input), type($result))
  }];
}

#endif // LATEBIND_DIALECT_LATE_IR_WINDOWOPS_TD
