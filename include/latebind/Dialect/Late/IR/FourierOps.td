//===- FourierOps.td - The Fourier transform ---------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_FOURIEROPS_TD
#define LATEBIND_DIALECT_LATE_IR_FOURIEROPS_TD

include "latebind/Dialect/Late/IR/TensorOpBase.td"

def Late_FftOp : Late_TensorOp<"fft", [SameOperandsAndResultElementType]> {
  let summary = "The fast Fourier transform of each row of a matrix";
  let description = [{
    Complex numbers are taken as two operands, with the real and the imaginary
    parts. They are returned as one tensor, whose first dim has those two parts.
    The spectrum of real numbers has `bins = length / 2 + 1` columns.

    | operands | result |
    | --- | --- |
    | Two of `[rows, length]` | `[2, rows, length]` |
    | One of `[rows, length]` | `[2, rows, bins]` |
    | Two of `[rows, bins]`, with `to_real` | `[rows, length]`, which undoes the transform above |

    The length is from 4 to 8,388,608, and has no prime factor above 31. For
    real numbers it is even. The builder function `fft` takes any other length
    too, and builds it from these.

    ```mlir
    %parts = late.fft %frames length 512
        : (tensor<?x512xf32>) -> tensor<2x?x257xf32>
    ```
  }];
  let arguments = (ins Variadic<Late_FloatTensor>:$inputs, I64Attr:$length,
                       UnitAttr:$to_real);
  let results = (outs Late_FloatTensor:$result);
  let assemblyFormat = [{
    $inputs `length` $length (`to_real` $to_real^)? attr-dict
    `:` custom<SharedType>(ref($inputs), type($inputs), type($result))
  }];
  let extraClassDeclaration = ruleDeclaration # [{
    /// A transform's tables are made while compiling, and grow with its length.
    static constexpr int64_t kMaxLength = 1 << 23;

    static bool takesLength(int64_t length, bool isReal);
  }];
  let hasVerifier = 1;
}

#endif // LATEBIND_DIALECT_LATE_IR_FOURIEROPS_TD
