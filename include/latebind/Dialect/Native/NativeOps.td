//===- NativeOps.td - What code generation needs beyond upstream ----------===//

#ifndef LATEBIND_DIALECT_NATIVE_NATIVEOPS_TD
#define LATEBIND_DIALECT_NATIVE_NATIVEOPS_TD

include "latebind/Dialect/Native/NativeDialect.td"
include "latebind/Dialect/Native/RoutineOps.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Native_CheckOp : Native_Op<"check", [MemoryEffects<[MemWrite]>]> {
  let summary = "Fails the call unless a condition holds";
  let description = [{
    If the condition is false, the entry returns a failure status, and the
    instance keeps the op's location and the message. `{0}`, `{1}` and so on in
    the message stand for the values, and `{{` for a brace.

    A letter gives a value's type: `{0i}` is an integer and `{0u}` an unsigned
    one. `{0f}` and `{0d}` are an f32 and an f64, both held as the bits of an
    f64. `{0f3}` is a list: value 0 is its length, and the next 3 values are its
    first elements.

    ```mlir
    native.check %same, "cannot add {0} rows to {1}"(%a, %b)
    ```
  }];
  let arguments = (ins I1:$condition, StrAttr:$message,
                       Variadic<Index>:$values);
  let assemblyFormat = [{
    $condition `,` $message (`` `(` $values^ `)`)? attr-dict
  }];
  let extraClassDeclaration = [{
    /// Returns the part of a message that stands for `text`.
    static std::string escape(::llvm::StringRef text);
  }];
  let hasCanonicalizeMethod = 1;
}

def Native_OutputShapesOp
    : Native_Op<"output_shapes", [MemoryEffects<[MemWrite]>]> {
  let summary = "Publishes the shapes of an entry's outputs";
  let description = [{
    Takes one list of sizes for each output, with -1 for a size that depends on
    data. If the caller asked only for shapes, the call ends here with success.
    The inputs then have no data, so nothing before this op may touch memory.

    ```mlir
    native.output_shapes [%n, %c10], []
    ```
  }];
  let arguments = (ins VariadicOfVariadic<Index, "ranks">:$shapes,
                       DenseI32ArrayAttr:$ranks);
  let hasCustomAssemblyFormat = 1;
}

class Native_ViewOp<string mnemonic> : Native_Op<mnemonic, [
    Pure, AllElementTypesMatch<["source", "result"]>,
    DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                              ["reifyResultShapes"]>]> {
  dag viewArguments = (ins AnyRankedTensor:$source, Variadic<Index>:$sizes,
                           DenseI64ArrayAttr:$static_sizes);
  let results = (outs AnyRankedTensor:$result);
  let extraClassDeclaration = [{
    ::llvm::SmallVector<::mlir::OpFoldResult> getMixedSizes();
  }];
  let hasCanonicalizer = 1;
  let hasVerifier = 1;
}

def Native_ReshapeOp : Native_ViewOp<"reshape"> {
  let summary = "Views a tensor's elements, in row-major order, in a new shape";
  let description = [{
    The sizes must multiply to the number of elements in the source. Nothing is
    copied unless the source's buffer is not contiguous.

    ```mlir
    %r = native.reshape %t to [%n, 3, 20] : tensor<?x60xf32> -> tensor<?x3x20xf32>
    ```
  }];
  let arguments = viewArguments;
  let builders = [OpBuilder<(ins "::mlir::Value":$source,
      "::llvm::ArrayRef<::mlir::OpFoldResult>":$sizes)>];
  let assemblyFormat = [{
    $source `to` custom<DynamicIndexList>($sizes, $static_sizes) attr-dict
    `:` type($source) `->` type($result)
  }];
}

def Native_StretchOp : Native_ViewOp<"stretch"> {
  let summary = "Broadcasts dims that turn out to be 1 at run time";
  let description = [{
    Along each of `axes`, the source's size is either the given one or 1, and
    in the second case its one element repeats. Along the other axes the sizes
    are equal. The result is a read-only view; nothing is copied.

    ```mlir
    %r = native.stretch %t to [%n, 8] axes [0] : tensor<?x8xf32> -> tensor<?x8xf32>
    ```
  }];
  let arguments = !con(viewArguments, (ins DenseI64ArrayAttr:$axes));
  let builders = [OpBuilder<(ins "::mlir::Value":$source,
      "::llvm::ArrayRef<::mlir::OpFoldResult>":$sizes,
      "::llvm::ArrayRef<int64_t>":$axes)>];
  let assemblyFormat = [{
    $source `to` custom<DynamicIndexList>($sizes, $static_sizes) `axes` $axes
    attr-dict `:` type($source) `->` type($result)
  }];
}

def Native_GrowOp
    : Native_Op<"grow", [Pure, AllTypesMatch<["source", "result"]>]> {
  let summary = "Adds or drops rows, or else leaves a tensor where it is";
  let description = [{
    There is a size for each dim. Unless one side has no rows, only the first
    may differ from the source's. New rows are zeros. As with `realloc`, the
    result takes the place of the source, so a loop can carry it without a copy
    on each turn.

    ```mlir
    %r = native.grow %t to [%n, %c8] : tensor<?x8xf32>
    ```
  }];
  let arguments = (ins AnyNon0RankedTensor:$source, Variadic<Index>:$sizes);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $source `to` ` ` `[` $sizes `]` attr-dict `:` type($source)
  }];
  let hasVerifier = 1;
}

#endif // LATEBIND_DIALECT_NATIVE_NATIVEOPS_TD
