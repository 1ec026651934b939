//===- SequentialOps.td - Ops whose steps have an order ----*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_SEQUENTIALOPS_TD
#define LATEBIND_DIALECT_LATE_IR_SEQUENTIALOPS_TD

include "latebind/Dialect/Late/IR/TensorOpBase.td"

def Late_ScanOp : Late_TensorOp<"scan", [SameOperandsAndResultElementType]> {
  let summary = "The running `sum`, `prod`, `min` or `max` along an axis";
  let description = [{
    Each element of the result takes in the input's at the same place, unless
    the scan is `exclusive`. With `reverse`, it runs from the end of the axis.

    ```mlir
    %totals = late.scan sum %x axis -1 : tensor<?x?xf32>
    ```
  }];
  let arguments = (ins Late_Reduction:$kind, Late_NumberTensor:$input,
                       SI64Attr:$axis, UnitAttr:$exclusive, UnitAttr:$reverse);
  let results = (outs Late_NumberTensor:$result);
  let assemblyFormat = [{
    $kind $input `axis` $axis (`exclusive` $exclusive^)? (`reverse` $reverse^)?
    attr-dict `:` custom<SharedType>(type($input), type($result))
  }];
  let hasVerifier = 1;
}

def Late_TopKOp : Late_TensorOp<"top_k"> {
  let summary = "The positions of the `k` greatest elements of the last axis";
  let description = [{
    The greatest comes first, and of equals the one that comes first in the
    input. A NaN is greater than any number. `k` is a scalar, and no more than
    the size of the axis.

    ```mlir
    %best = late.top_k %scores, %k
        : (tensor<?x1000xf32>, tensor<i32>) -> tensor<?x?xi32>
    ```
  }];
  let arguments = (ins Late_NumberTensor:$input, Late_IntegerTensor:$k);
  let results = (outs Late_IntegerTensor:$result);
  let assemblyFormat = [{
    $input `,` $k attr-dict
    `:` custom<SharedType>(type($input), type($k), type($result))
  }];
}

def Late_FirstEqualOp
    : Late_OneTensorOp<"first_equal", Late_NumberTensor, Late_IntegerTensor> {
  let summary = "Where along the last axis each element first appears";
  let description = [{
    A NaN equals nothing, and gets its own position.

    ```mlir
    %firsts = late.first_equal %ids : (tensor<?xi64>) -> tensor<?xi32>
    ```
  }];
}

def Late_TruePositionsOp : Late_TensorOp<"true_positions"> {
  let summary = "The first `count` positions along the last axis that are true";
  let description = [{
    If fewer are true, the rest of the result is -1. `count` is a scalar, and no
    more than the size of the axis.

    ```mlir
    %places = late.true_positions %mask, %count
        : (tensor<?xi1>, tensor<i32>) -> tensor<?xi32>
    ```
  }];
  let arguments = (ins Late_BoolTensor:$input, Late_IntegerTensor:$count);
  let results = (outs Late_IntegerTensor:$result);
  let assemblyFormat = [{
    $input `,` $count attr-dict
    `:` custom<SharedType>(type($input), type($count), type($result))
  }];
}

def Late_SuppressOp : Late_TensorOp<"suppress", [
    AllElementTypesMatch<["scores", "boxes", "min_score", "max_overlap"]>]> {
  let summary = "Non-maximum suppression";
  let description = [{
    `scores` is `[sets, rows, count]`, and `boxes` is `[sets, count, 4]`. A box
    is two opposite corners. Each row takes the boxes whose scores are above
    `min_score`, best first, and of equals the one that comes first. It drops a
    box whose intersection over union with a chosen one is above `max_overlap`.

    The result is `[sets, rows, limit]`. It has the positions of the chosen
    boxes, and then -1. The last three operands are scalars, and `limit` is no
    more than `count`.

    ```mlir
    %chosen = late.suppress %scores, %boxes, %least, %overlap, %limit
        : (tensor<1x90x?xf32>, tensor<1x?x4xf32>, tensor<f32>, tensor<f32>,
           tensor<i32>) -> tensor<1x90x?xi32>
    ```
  }];
  let arguments = (ins Late_FloatTensor:$scores, Late_FloatTensor:$boxes,
                       Late_FloatTensor:$min_score,
                       Late_FloatTensor:$max_overlap, Late_IntegerTensor:$limit);
  let results = (outs Late_IntegerTensor:$result);
  let assemblyFormat = [{
    $scores `,` $boxes `,` $min_score `,` $max_overlap `,` $limit attr-dict
    `:` functional-type(operands, results)
  }];
}

def Late_ScatterOp : Late_TensorOp<"scatter", [
    AllElementTypesMatch<["base", "updates", "result"]>]> {
  let summary = "Replaces rows of a tensor, or combines updates into them";
  let description = [{
    For each `i` in order, row `indices[i]` of `base` becomes `updates[i]` or,
    with `by`, the `sum`, `prod`, `min` or `max` of the two. `indices` is a
    vector, and one that is out of range fails the call. If nothing else needs
    `base`, it is updated in place.

    The first `depth` dims of `base` count as one dim of rows, in row-major
    order.

    ```mlir
    %sums = late.scatter %zeros, %segments, %rows by sum
        : (tensor<4x8xf32>, tensor<?xi32>, tensor<?x8xf32>) -> tensor<4x8xf32>
    ```
  }];
  let arguments = (ins Late_Tensor:$base, Late_IntegerTensor:$indices,
                       Late_Tensor:$updates,
                       OptionalAttr<Late_Reduction>:$kind,
                       DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>,
                                         "1">:$depth);
  let results = (outs Late_Tensor:$result);
  let assemblyFormat = [{
    $base `,` $indices `,` $updates (`by` $kind^)? (`depth` $depth^)? attr-dict
    `:` custom<SharedType>(type($base), type($indices), type($updates),
                           type($result))
  }];
  let hasVerifier = 1;
}

#endif // LATEBIND_DIALECT_LATE_IR_SEQUENTIALOPS_TD
