//===- NativeDialect.td - The native dialect ------------------------------===//

#ifndef LATEBIND_DIALECT_NATIVE_NATIVEDIALECT_TD
#define LATEBIND_DIALECT_NATIVE_NATIVEDIALECT_TD

include "mlir/IR/OpBase.td"

def Native_Dialect : Dialect {
  let name = "native";
  let cppNamespace = "::latebind::native";
  let summary = "What code generation takes beyond the upstream dialects";
  let description = [{
    A model reaches code generation as `linalg` on tensors. This dialect adds
    what upstream cannot say: a check that fails with a status, views whose
    shape is known only at run time, and routines such as a sort.

    An entry's mutable variables are its trailing arguments and results, each
    marked `native.state = SLOT`. In an entry that is marked
    `native.flushes_denormals`, a result too small to be normal becomes zero.
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kStateAttrName = "native.state";
    static constexpr ::llvm::StringLiteral kFlushesDenormalsAttrName =
        "native.flushes_denormals";
  }];
}

class Native_Op<string mnemonic, list<Trait> traits = []>
    : Op<Native_Dialect, mnemonic, traits>;

#endif // LATEBIND_DIALECT_NATIVE_NATIVEDIALECT_TD
