//===- RoutineOps.td - Algorithms that linalg cannot express --------------===//

#ifndef LATEBIND_DIALECT_NATIVE_ROUTINEOPS_TD
#define LATEBIND_DIALECT_NATIVE_ROUTINEOPS_TD

include "latebind/Dialect/Native/NativeDialect.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// A routine writes all of `init` and never reads it. Each row, along the first
// dim of the first input, is a problem of its own. Bufferization makes the operands
// contiguous, and adds `scratch` with a row for each thread that may take part.
class Native_RoutineOp<string mnemonic, dag options = (ins),
                       string optionsFormat = "">
    : Native_Op<mnemonic, [AttrSizedOperandSegments,
          DestinationStyleOpInterface,
          DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let arguments = !con((ins Variadic<AnyShaped>:$inputs, AnyShaped:$init,
                            Variadic<MemRefRankOf<[AnyType], [2]>>:$scratch),
                       options);
  let results = (outs Optional<AnyRankedTensor>:$result);
  let assemblyFormat = optionsFormat # [{
    `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $init `:` type($init) `)`
    (`scratch` `(` $scratch^ `:` type($scratch) `)`)? attr-dict
    (`->` type($result)^)?
  }];
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() { return getInitMutable(); }
  }];
  let extraClassDefinition = [{
    void $cppClass::getEffects(Effects &effects) {
      addRoutineEffects(*this, effects);
    }
  }];
  let hasVerifier = 1;
}

def Native_TopKOp : Native_RoutineOp<"top_k"> {
  let summary = "The positions of the greatest elements of each row";
  let description = [{
    The input is a matrix of floats or signed integers, of 32 or 64 bits. `init`
    has as many rows, and no more columns. The order is that of `late.top_k`.

    ```mlir
    %best = native.top_k ins(%x : tensor<?x1000xf32>)
        outs(%empty : tensor<?x5xi32>) -> tensor<?x5xi32>
    ```
  }];
}

def Native_FirstEqualOp : Native_RoutineOp<"first_equal"> {
  let summary = "For each element, the first position in its row of an equal";
  let description = [{
    The input is as for `native.top_k`, and `init` has the same shape. A NaN
    gets its own position.

    ```mlir
    %firsts = native.first_equal ins(%x : tensor<1x?xi64>)
        outs(%empty : tensor<1x?xi32>) -> tensor<1x?xi32>
    ```
  }];
}

def Native_TruePositionsOp : Native_RoutineOp<"true_positions"> {
  let summary = "The positions in each row of the bytes that are not 0";
  let description = [{
    A row of `init` takes as many as it has room for, and then -1.

    ```mlir
    %places = native.true_positions ins(%mask : tensor<1x?xi8>)
        outs(%empty : tensor<1x?xi32>) -> tensor<1x?xi32>
    ```
  }];
}

def Native_InterleaveOp : Native_RoutineOp<"interleave"> {
  let summary = "Joins matrices of a few columns side by side";
  let description = [{
    The numbers of columns are static.

    ```mlir
    %rgba = native.interleave ins(%rgb, %a : tensor<?x3xf32>, tensor<?x1xf32>)
        outs(%empty : tensor<?x4xf32>) -> tensor<?x4xf32>
    ```
  }];
}

def Native_ResampleOp : Native_RoutineOp<"resample"> {
  let summary = "Weighted sums along the middle one of three dims";
  let description = [{
    The inputs are those of `late.resample`.

    ```mlir
    %y = native.resample ins(%x, %indices, %weights
            : tensor<?x9x3xf32>, tensor<2x4xi32>, tensor<2x4xf32>)
        outs(%empty : tensor<?x4x3xf32>) -> tensor<?x4x3xf32>
    ```
  }];
}

def Native_ScanOp : Native_RoutineOp<"scan",
    (ins AtomicRMWKindAttr:$kind, UnitAttr:$exclusive, UnitAttr:$reverse),
    "$kind (`exclusive` $exclusive^)? (`reverse` $reverse^)?"> {
  let summary = "Running totals along the middle one of three dims";
  let description = [{
    The elements are combined one by one, as for `late.scan`.

    ```mlir
    %totals = native.scan addf reverse ins(%x : tensor<?x100x1xf32>)
        outs(%empty : tensor<?x100x1xf32>) -> tensor<?x100x1xf32>
    ```
  }];
}

def Native_FftOp : Native_RoutineOp<"fft"> {
  let summary = "The Fourier transform of each row";
  let description = [{
    The operands are as for `late.fft`, and their last dims are static. An
    `init` of rank 2 asks for the inverse transform, to real numbers.

    ```mlir
    %parts = native.fft ins(%x : tensor<?x512xf32>)
        outs(%empty : tensor<2x?x257xf32>) -> tensor<2x?x257xf32>
    ```
  }];
}

def Native_EliminateOp : Native_RoutineOp<"eliminate"> {
  let summary = "Gaussian elimination on a row of matrices";
  let description = [{
    ```mlir
    %upper = native.eliminate ins(%x : tensor<?x3x4xf32>)
        outs(%empty : tensor<?x3x4xf32>) -> tensor<?x3x4xf32>
    ```
  }];
}

def Native_CholeskyOp : Native_RoutineOp<"cholesky"> {
  let summary = "The upper Cholesky factors of a row of matrices";
  let description = [{
    ```mlir
    %u = native.cholesky ins(%x : tensor<?x3x3xf32>)
        outs(%empty : tensor<?x3x3xf32>) -> tensor<?x3x3xf32>
    ```
  }];
}

def Native_SubstituteOp : Native_RoutineOp<"substitute", (ins UnitAttr:$lower),
                                           "(`lower` $lower^)?"> {
  let summary = "Solves a row of triangular systems";
  let description = [{
    ```mlir
    %x = native.substitute lower
        ins(%l, %right : tensor<?x3x3xf32>, tensor<?x3x1xf32>)
        outs(%empty : tensor<?x3x1xf32>) -> tensor<?x3x1xf32>
    ```
  }];
}

def Native_SuppressOp : Native_RoutineOp<"suppress"> {
  let summary = "Non-maximum suppression in each row of scores";
  let description = [{
    The inputs are the first four of `late.suppress`, with the first two dims of
    the scores merged.

    ```mlir
    %chosen = native.suppress ins(%scores, %boxes, %least, %overlap
            : tensor<90x?xf32>, tensor<1x?x4xf32>, tensor<f32>, tensor<f32>)
        outs(%empty : tensor<90x5xi32>) -> tensor<90x5xi32>
    ```
  }];
}

#endif // LATEBIND_DIALECT_NATIVE_ROUTINEOPS_TD
