//===- ShapeOps.td - Ops that read or change a shape -------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_SHAPEOPS_TD
#define LATEBIND_DIALECT_LATE_IR_SHAPEOPS_TD

include "latebind/Dialect/Late/IR/TensorOpBase.td"

def Late_ShapeOp : Late_OneTensorOp<"shape", Late_Tensor, Late_IntegerTensor> {
  let summary = "A tensor's shape at run time, as a vector";
  let description = [{
    A size that the result's type cannot hold fails the call.

    ```mlir
    %s = late.shape %x : (tensor<*xf32>) -> tensor<?xi64>
    ```
  }];
}

def Late_DimOp : Late_TensorOp<"dim"> {
  let summary = "The size of one dim of a tensor";
  let description = [{
    A negative axis counts from the end. `late.add`, `late.sub`, `late.mul`,
    `late.floor_div`, `late.floor_mod`, `late.minimum` and `late.maximum` take
    the resulting `index` too, and `arith.constant` makes one.

    ```mlir
    %features = late.dim %x, -1 : tensor<*xf32>
    ```
  }];
  let arguments = (ins Late_Tensor:$input, SI64Attr:$axis);
  let results = (outs Index:$result);
  let assemblyFormat = "$input `,` $axis attr-dict `:` type($input)";
}

def Late_DimsOp : Late_TensorOp<"dims"> {
  let summary = "Makes a vector of sizes";
  let description = [{
    One size may also be made into a scalar. A size that the result's type
    cannot hold fails the call.

    ```mlir
    %shape = late.dims [%batch, 3, -1] : tensor<3xi64>
    ```
  }];
  let arguments = (ins Variadic<Index>:$sizes, DenseI64ArrayAttr:$static_sizes);
  let results = (outs Late_IntegerTensor:$result);
  let assemblyFormat = [{
    custom<DynamicIndexList>($sizes, $static_sizes) attr-dict `:` type($result)
  }];
  let hasVerifier = 1;
}

def Late_ExtractOp : Late_TensorOp<"extract"> {
  let summary = "Reads one element of an integer tensor as a size";
  let description = [{
    The position counts in row-major order; that of a scalar is 0.

    ```mlir
    %length = late.extract %lengths[0] : tensor<2xi32>
    ```
  }];
  let arguments = (ins Late_IntegerTensor:$input,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$position);
  let results = (outs Index:$result);
  let assemblyFormat = "$input `[` $position `]` attr-dict `:` type($input)";
}

def Late_SetShapeOp : Late_OneTensorOp<"set_shape", Late_Tensor, Late_Tensor,
    [Late_Movement, SameOperandsAndResultElementType]> {
  let summary = "States what shape a tensor has";
  let description = [{
    Merges the result type's shape with what is known of the input. A
    contradiction is an error, and what cannot be proved is checked at run time.

    ```mlir
    %y = late.set_shape %x : (tensor<*xf32>) -> tensor<?x784xf32>
    ```
  }];
}

class Late_ToShapeOp<string mnemonic>
    : Late_TensorOp<mnemonic,
                    [Late_Movement, AllElementTypesMatch<["input", "result"]>]> {
  dag toShapeArguments = (ins Late_Tensor:$input, Late_IntegerTensor:$shape);
  code toShapeFormat = [{
    $input `,` $shape attr-dict
    `:` custom<SharedType>(type($input), type($shape), type($result))
  }];
  let arguments = toShapeArguments;
  let results = (outs Late_Tensor:$result);
  let assemblyFormat = toShapeFormat;
}

def Late_ReshapeOp : Late_ToShapeOp<"reshape"> {
  let summary = "The same elements, in row-major order, in another shape";
  let description = [{
    One size may be -1, and is then whatever makes the number of elements
    agree. The length of `shape` must be known at compile time.

    ```mlir
    %y = late.reshape %x, %shape
        : (tensor<*xf32>, tensor<3xi64>) -> tensor<*xf32>
    ```
  }];
}

def Late_BroadcastToOp : Late_ToShapeOp<"broadcast_to"> {
  let summary = "Repeats a tensor to fill a shape";
  let description = [{
    Aligned at the end, each of the input's dims must be 1 or the new size.

    ```mlir
    %y = late.broadcast_to %row, %shape
        : (tensor<3xf32>, tensor<2xi64>) -> tensor<?x3xf32>
    ```
  }];
}

def Late_FillOp : Late_ToShapeOp<"fill"> {
  let summary = "A tensor whose elements all equal a scalar";
  let description = [{
    ```mlir
    %y = late.fill %value, %shape
        : (tensor<f32>, tensor<2xi64>) -> tensor<?x?xf32>
    ```
  }];
}

def Late_GrowOp : Late_ToShapeOp<"grow"> {
  let summary = "Gives a tensor another number of rows";
  let description = [{
    This adds rows of zeros, or drops the last rows. Rows keep their shape,
    unless there are none before or none after. A tensor that has the shape
    already is not copied. With `late.scatter`, this makes a list that a loop
    fills without knowing its length or the shape of its elements ahead.

    `early` says that a loop which starts from no rows may as well start from
    the grown list, even if it never runs. `-late-shape-lists` uses that.

    ```mlir
    %roomy = late.grow early %list, %shape
        : (tensor<?x?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
    ```
  }];
  let arguments = !con(toShapeArguments, (ins UnitAttr:$early));
  let assemblyFormat = "(`early` $early^)?" # toShapeFormat;
}

def Late_ExpandDimsOp : Late_AxisOp<"expand_dims", Late_Tensor, Late_Tensor,
    [Late_Movement, SameOperandsAndResultElementType]> {
  let summary = "Inserts a dim of size 1";
  let description = [{
    The axis is the new dim's place in the result.

    ```mlir
    %y = late.expand_dims %x axis -2 : (tensor<?x3xf32>) -> tensor<?x1x3xf32>
    ```
  }];
}

def Late_SqueezeOp : Late_AxesOp<"squeeze"> {
  let summary = "Removes dims of size 1";
  let description = [{
    Without `axes` it removes all of them, and the input's shape must be static.

    ```mlir
    %y = late.squeeze %x axes [1] : (tensor<?x1x3xf32>) -> tensor<?x3xf32>
    ```
  }];
}

#endif // LATEBIND_DIALECT_LATE_IR_SHAPEOPS_TD
