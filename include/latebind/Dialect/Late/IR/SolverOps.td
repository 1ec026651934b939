//===- SolverOps.td - Factorizations and linear systems ----*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_SOLVEROPS_TD
#define LATEBIND_DIALECT_LATE_IR_SOLVEROPS_TD

include "latebind/Dialect/Late/IR/TensorOpBase.td"

class Late_FactorOp<string mnemonic>
    : Late_OneTensorOp<mnemonic, Late_FloatTensor, Late_FloatTensor,
                       [SameOperandsAndResultElementType]>;

def Late_EliminateOp : Late_FactorOp<"eliminate"> {
  let summary = "Gaussian elimination on each matrix";
  let description = [{
    The matrices are the last two dims, and have at least as many columns as
    rows. Each pivot is the element of greatest size on or below the diagonal.
    A row that is swapped up is negated, so that the determinant stays the same.
    The result has the upper triangular form, and the multipliers below it.

    ```mlir
    %upper = late.eliminate %system : tensor<?x3x4xf32>
    ```
  }];
}

def Late_CholeskyOp : Late_FactorOp<"cholesky"> {
  let summary = "The upper triangular `u` such that a matrix is `u^T u`";
  let description = [{
    The matrices are the last two dims, and are square. Only their upper
    triangles are read. If one is not positive definite, the upper triangle of
    its result is NaN.

    ```mlir
    %u = late.cholesky %covariance : tensor<?x3x3xf32>
    ```
  }];
}

def Late_SubstituteOp
    : Late_TensorOp<"substitute", [SameOperandsAndResultElementType]> {
  let summary = "Solves a triangular system";
  let description = [{
    Returns `x` such that `matrix @ x` is `right`. The matrices are the last two
    dims, and the dims before them must be the same. Only the upper triangle of
    the square `matrix` is read, or with `lower` only the lower one.

    ```mlir
    %x = late.substitute %l, %right lower
        : (tensor<3x3xf32>, tensor<3x?xf32>) -> tensor<3x?xf32>
    ```
  }];
  let arguments = (ins Late_FloatTensor:$matrix, Late_FloatTensor:$right,
                       UnitAttr:$lower);
  let results = (outs Late_FloatTensor:$result);
  let assemblyFormat = [{
    $matrix `,` $right (`lower` $lower^)? attr-dict
    `:` custom<SharedType>(type($matrix), type($right), type($result))
  }];
}

#endif // LATEBIND_DIALECT_LATE_IR_SOLVEROPS_TD
