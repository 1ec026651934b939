//===- ResizeOps.td - Resampling of images -----------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_RESIZEOPS_TD
#define LATEBIND_DIALECT_LATE_IR_RESIZEOPS_TD

include "latebind/Dialect/Late/IR/TensorOpBase.td"

def Late_ResizeOp : Late_TensorOp<"resize", [
    Late_Composite, AllElementTypesMatch<["input", "result"]>]> {
  let summary = "Resamples a tensor to new sizes along some axes";
  let description = [{
    `sizes` has a size for each of `axes`. Neither the old sizes nor the new
    ones may be 0. `coordinates` says where new pixel `i` lies among the old:

    | coordinates | place |
    | --- | --- |
    | `half_pixel`, the default | `(i + 0.5) * old / new - 0.5` |
    | `asymmetric` | `i * old / new` |
    | `align_corners` | `i * (old - 1) / (new - 1)`, or 0 for a single pixel |

    For any other mapping, `at` has a vector for each axis with the place of
    each new pixel, and then one vector with the factor that each axis grows by.
    The new sizes may then be 0.

    The method says how its value is found. All but `nearest` take floats.

    | method | value |
    | --- | --- |
    | `nearest` | The pixel that `rounding` picks: `half_up`, the default, `half_down`, `floor` or `ceil` |
    | `linear` | Interpolated between two pixels |
    | `cubic` | Interpolated among four pixels, by Keys' kernel with `cubic_coefficient` |
    | `area` | The mean of the pixels that the new one covers |
    | `lanczos3`, `lanczos5`, `gaussian`, `mitchell_cubic` | A mean that is weighted by that filter |

    `antialias` makes filters of `linear` and `cubic` too, and widens any filter
    by the factor that an axis shrinks by. A filter needs `half_pixel` or `at`,
    and leaves out the pixels past an edge. The other methods repeat the pixel
    at the edge, unless `cubic` has `exclude_outside`. With `cubic_steps`, it
    rounds a place to one of that many steps between two pixels, as TensorFlow
    does.

    ```mlir
    %y = late.resize linear %x, %sizes axes [1, 2] coordinates align_corners
        : (tensor<?x?x?x3xf32>, tensor<2xi32>) -> tensor<?x?x?x3xf32>
    ```
  }];
  let arguments = (ins
      Late_ResizeMethod:$method, Late_Tensor:$input, Late_IntegerTensor:$sizes,
      Variadic<Late_FloatTensor>:$mapping, DenseI64ArrayAttr:$axes,
      DefaultValuedAttr<Late_Coordinates, "Coordinates::HalfPixel">:$coordinates,
      DefaultValuedAttr<Late_Rounding, "Rounding::HalfUp">:$rounding,
      UnitAttr:$antialias,
      DefaultValuedAttr<F64Attr, "-0.5">:$cubic_coefficient,
      UnitAttr:$exclude_outside,
      DefaultValuedAttr<ConfinedAttr<I64Attr, [IntNonNegative]>,
                        "0">:$cubic_steps);
  let results = (outs Late_Tensor:$result);
  let assemblyFormat = [{
    $method $input `,` $sizes `axes` $axes (`coordinates` $coordinates^)?
    (`at` `(` $mapping^ `:` type($mapping) `)`)?
    (`rounding` $rounding^)? (`antialias` $antialias^)? attr-dict
    `:` custom<SharedType>(type($input), type($sizes), type($result))
  }];
  let extraClassDeclaration = ruleDeclaration # [{
    /// Whether a new pixel is a weighted mean of all that a filter reaches.
    bool isFilter();
  }];
  let hasVerifier = 1;
}

def Late_ResampleOp : Late_TensorOp<"resample", [
    AllElementTypesMatch<["input", "weights", "result"]>]> {
  let summary = "Weighted sums of a few places along an axis";
  let description = [{
    `indices` and `weights` are both `[taps, new]`. Place `i` of the result is
    the sum of `weights[t, i]` times place `indices[t, i]` of the input, over
    all `t`. A tap whose index is outside the axis takes no part.

    ```mlir
    %y = late.resample %x, %indices, %weights axis 1
        : (tensor<?x9x3xf32>, tensor<2x4xi32>, tensor<2x4xf32>)
        -> tensor<?x4x3xf32>
    ```
  }];
  let arguments = (ins Late_FloatTensor:$input,
                       Late_TensorOf<[I32], "tensor of i32">:$indices,
                       Late_FloatTensor:$weights, SI64Attr:$axis);
  let results = (outs Late_FloatTensor:$result);
  let assemblyFormat = [{
    $input `,` $indices `,` $weights `axis` $axis attr-dict
    `:` custom<SharedType>(type($input), type($indices), type($weights),
                           type($result))
  }];
}

#endif // LATEBIND_DIALECT_LATE_IR_RESIZEOPS_TD
