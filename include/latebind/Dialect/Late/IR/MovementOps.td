//===- MovementOps.td - Ops that make or move elements -----*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_MOVEMENTOPS_TD
#define LATEBIND_DIALECT_LATE_IR_MOVEMENTOPS_TD

include "latebind/Dialect/Late/IR/TensorOpBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

def Late_ConstantOp : Late_TensorOp<"constant", [
    ConstantLike, AllTypesMatch<["value", "result"]>]> {
  let summary = "A constant tensor";
  let description = [{
    The value is `dense` or a `dense_resource`.

    ```mlir
    %half = late.constant dense<0.5> : tensor<f32>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs Late_Tensor:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Late_RangeOp : Late_TensorOp<"range", [SameOperandsAndResultElementType]> {
  let summary = "Counts from `start` up to, or down to, `limit`";
  let description = [{
    The operands are scalars, and `limit` is left out. `delta` must not be 0 or
    lead away from `limit`. For floats, cast and scale a range of integers.

    ```mlir
    %steps = late.range %zero, %length, %one
        : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?xi32>
    ```
  }];
  let arguments = (ins Late_IntegerTensor:$start, Late_IntegerTensor:$limit,
                       Late_IntegerTensor:$delta);
  let results = (outs Late_IntegerTensor:$result);
  let assemblyFormat = [{
    $start `,` $limit `,` $delta attr-dict
    `:` custom<SharedType>(type($start), type($limit), type($delta),
                           type($result))
  }];
}

def Late_RandomOp : Late_TensorOp<"random"> {
  let summary = "Uniform numbers in [0, 1), as a function of a key";
  let description = [{
    The key is a scalar. The same key gives the same numbers, so a model that
    should draw anew on each call counts its calls in a variable.

    ```mlir
    %noise = late.random %key, %shape
        : (tensor<i64>, tensor<2xi64>) -> tensor<?x?xf32>
    ```
  }];
  let arguments = (ins Late_TensorOf<[I64], "tensor of i64">:$key,
                       Late_IntegerTensor:$shape);
  let results = (outs Late_FloatTensor:$result);
  let assemblyFormat = [{
    $key `,` $shape attr-dict
    `:` custom<SharedType>(type($key), type($shape), type($result))
  }];
}

def Late_PadOp : Late_TensorOp<"pad", [
    Late_Movement, AllElementTypesMatch<["input", "value", "result"]>]> {
  let summary = "Surrounds a tensor with a scalar";
  let description = [{
    `amounts` has a row for each dim, with the sizes to add before and after.

    ```mlir
    %y = late.pad %x, %amounts, %zero
        : (tensor<?x3xf32>, tensor<2x2xi32>, tensor<f32>) -> tensor<?x?xf32>
    ```
  }];
  let arguments = (ins Late_Tensor:$input, Late_IntegerTensor:$amounts,
                       Late_Tensor:$value);
  let results = (outs Late_Tensor:$result);
  let assemblyFormat = [{
    $input `,` $amounts `,` $value attr-dict
    `:` custom<SharedType>(type($input), type($amounts), type($value),
                           type($result))
  }];
}

def Late_TransposeOp : Late_AxesOp<"transpose"> {
  let summary = "Permutes dims";
  let description = [{
    Dim `i` of the result is dim `axes[i]` of the input. Without `axes`, the
    dims are reversed.

    ```mlir
    %y = late.transpose %x axes [0, 2, 1]
        : (tensor<?x2x3xf32>) -> tensor<?x3x2xf32>
    ```
  }];
}

class Late_JoinOp<string mnemonic>
    : Late_TensorOp<mnemonic,
                    [Late_Movement, SameOperandsAndResultElementType]> {
  let arguments = (ins Variadic<Late_Tensor>:$inputs, SI64Attr:$axis);
  let results = (outs Late_Tensor:$result);
  let assemblyFormat = [{
    $inputs `axis` $axis attr-dict
    `:` custom<SharedType>(ref($inputs), type($inputs), type($result))
  }];
}

def Late_ConcatOp : Late_JoinOp<"concat"> {
  let summary = "Joins tensors along an axis";
  let description = [{
    Their other dims must be equal.

    ```mlir
    %z = late.concat %x, %y axis 1
        : (tensor<?x2xf32>, tensor<?x3xf32>) -> tensor<?x5xf32>
    ```
  }];
}

def Late_StackOp : Late_JoinOp<"stack"> {
  let summary = "Joins tensors of one shape along a new axis";
  let description = [{
    ```mlir
    %z = late.stack %x, %y axis 1
        : (tensor<?xf32>, tensor<?xf32>) -> tensor<?x2xf32>
    ```
  }];
}

def Late_SliceOp : Late_TensorOp<"slice", [
    Late_Movement, AllElementTypesMatch<["input", "result"]>]> {
  let summary = "Strided slice, written as in Python";
  let description = [{
    A subscript is an index, a range `begin:end:step`, `new` for a new dim of
    size 1, or `...`. Indices and bounds are numbers or `index` values, and
    count from the end if negative. A range is clamped to the dim, and an index
    outside it is an error. A step is a number other than 0.

    ```mlir
    %y = late.slice %x[1:%n, new, ..., ::-2, -1] : tensor<*xf32>
    ```
  }];
  let arguments = (ins Late_Tensor:$input, Variadic<Index>:$bounds,
      TypedArrayAttrBase<Late_SubscriptAttr, "subscripts">:$subscripts);
  let results = (outs Late_Tensor:$result);
  let assemblyFormat = [{
    $input `` custom<Subscripts>($bounds, $subscripts) attr-dict
    `:` custom<SharedType>(type($input), type($result))
  }];
  let hasVerifier = 1;
}

def Late_GatherOp : Late_TensorOp<"gather", [
    Late_Movement, AllElementTypesMatch<["table", "result"]>]> {
  let summary = "Takes slices of a table along an axis";
  let description = [{
    The shape of `indices` replaces the axis. The first `batch_dims` dims of
    the two operands are equal, and go in step. An index that is negative or
    too large fails the call.

    ```mlir
    %rows = late.gather %table, %ids axis 0
        : (tensor<100x8xf32>, tensor<?x?xi32>) -> tensor<?x?x8xf32>
    ```
  }];
  let arguments = (ins Late_Tensor:$table, Late_IntegerTensor:$indices,
      SI64Attr:$axis,
      DefaultValuedAttr<ConfinedAttr<I64Attr, [IntNonNegative]>,
                        "0">:$batch_dims);
  let results = (outs Late_Tensor:$result);
  let assemblyFormat = [{
    $table `,` $indices `axis` $axis (`batch_dims` $batch_dims^)? attr-dict
    `:` custom<SharedType>(type($table), type($indices), type($result))
  }];
}

#endif // LATEBIND_DIALECT_LATE_IR_MOVEMENTOPS_TD
