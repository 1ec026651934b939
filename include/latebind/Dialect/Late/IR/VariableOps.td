//===- VariableOps.td - Variables and scopes ---------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_VARIABLEOPS_TD
#define LATEBIND_DIALECT_LATE_IR_VARIABLEOPS_TD

include "latebind/Dialect/Late/IR/TensorOpBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

//===----------------------------------------------------------------------===//
// Asking for a variable
//===----------------------------------------------------------------------===//

// An op that gives a reference, and may say what shape it expects.
class Late_ReferenceOp<string mnemonic, list<Trait> traits = []>
    : Late_Op<mnemonic, traits> {
  dag shapeArguments = (ins Variadic<Index>:$sizes,
                            OptionalAttr<DenseI64ArrayAttr>:$static_sizes);
  let results = (outs Late_RefType:$result);
  let hasVerifier = 1;
}

class Late_DeclarationOp<string mnemonic> : Late_ReferenceOp<mnemonic> {
  let arguments = !con((ins StrAttr:$name), shapeArguments,
                       (ins OptionalAttr<Late_Initializer>:$initializer,
                            UnitAttr:$is_local, UnitAttr:$is_non_trainable));
  let assemblyFormat = [{
    (`local` $is_local^)? (`non_trainable` $is_non_trainable^)?
    $name `` custom<OptionalShape>($sizes, $static_sizes)
    (`init` `(` $initializer^ `)`)? attr-dict `:` qualified(type($result))
  }];
}

def Late_VariableOp : Late_DeclarationOp<"variable"> {
  let summary = "A variable of the current instance";
  let description = [{
    Its full name is the instance's path and then `name`; scopes play no part.
    There is one variable for each full name, however often the op runs. The
    first run, in program order, fixes the shape and the initializer, and later
    ones must agree on the shape. A file of weights may leave out a `local`
    variable, as a checkpoint leaves out TensorFlow's. A variable is trainable
    unless the op that creates it says `non_trainable`.

    ```mlir
    %features = late.dim %x, -1 : tensor<*xf32>
    %w = late.variable "w" shape(%features, 10) init(#late.normal<0.0, 1.0>)
        : !late.ref<f32>
    ```
  }];
}

def Late_GetVariableOp : Late_DeclarationOp<"get_variable"> {
  let summary = "Creates or shares a variable, as the current scope says";
  let description = [{
    Its full name is the scope's name and then `name`. With reuse off it must
    be new, with reuse on it must exist, and with auto it may be either. A new
    variable needs a full shape or a constant initializer. When sharing, the
    shape may be left out, or have -1 for any size. `local` and `non_trainable`
    are as for `late.variable`.

    ```mlir
    %b = late.get_variable "biases" shape(10) init(#late.zeros) : !late.ref<f32>
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Scopes
//===----------------------------------------------------------------------===//

def Late_ScopeOp : Late_Op<"scope", [
    NoRegionArguments, SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "TensorFlow 1's `variable_scope`";
  let description = [{
    Prefixes the names that `late.get_variable` is given in its body, and in
    whatever the body calls. Reuse and the default initializer are inherited,
    and `reuse(off)` does not undo an outer `reuse(on)`.

    A `unique` scope is TensorFlow's `default_name`: it becomes `name_1`,
    `name_2` and so on if the name is taken. An `absolute` scope is entered as a
    scope object is: its name is a full path, and it inherits nothing.

    ```mlir
    %w = late.scope "layer1" reuse(auto) init(#late.ones) -> !late.ref<f32> {
      %v = late.get_variable "weights" shape(3, 2) : !late.ref<f32>
      late.yield %v : !late.ref<f32>
    }
    ```
  }];
  let arguments = (ins
      DefaultValuedAttr<Late_ScopeNaming, "ScopeNaming::Nested">:$naming,
      StrAttr:$name, DefaultValuedAttr<Late_Reuse, "Reuse::Off">:$reuse,
      OptionalAttr<Late_Initializer>:$initializer);
  let results = (outs Variadic<Late_Data>:$outputs);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    `` custom<ScopeName>($naming, $name) (`reuse` `(` $reuse^ `)`)?
    (`init` `(` $initializer^ `)`)? (`->` type($outputs)^)?
    $bodyRegion attr-dict
  }];
}

def Late_ReuseVariablesOp : Late_Op<"reuse_variables"> {
  let summary = "Turns reuse on for the rest of the current scope";
  let description = [{
    ```mlir
    late.reuse_variables
    ```
  }];
  let assemblyFormat = "attr-dict";
}

//===----------------------------------------------------------------------===//
// Resolved variables
//===----------------------------------------------------------------------===//

def Late_GlobalOp : Late_Op<"global", [Symbol, HasParent<"::mlir::ModuleOp">]> {
  let summary = "A variable whose name is resolved";
  let description = [{
    Made by `-late-resolve-scopes`. The symbol is a slash and the variable's
    full name. `shared` says that several places ask for it, and `mutable` that
    it is part of an instance's state. `local` and `non_trainable` come from its
    declaration.

    ```mlir
    late.global shared @"/layer1/biases" : tensor<2xf32> init(#late.zeros)
        = dense<[0.5, 1.5]> : tensor<2xf32>
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<Late_Tensor>:$type,
                       Late_Initializer:$initializer,
                       OptionalAttr<ElementsAttr>:$value, UnitAttr:$is_shared,
                       UnitAttr:$is_mutable, UnitAttr:$is_local,
                       UnitAttr:$is_non_trainable);
  let assemblyFormat = [{
    (`shared` $is_shared^)? (`mutable` $is_mutable^)? (`local` $is_local^)?
    (`non_trainable` $is_non_trainable^)?
    $sym_name `:` $type `init` `(` $initializer `)` (`=` $value^)? attr-dict
  }];
  let extraClassDeclaration = [{
    /// Returns the name that users know the variable by.
    ::llvm::StringRef getVariableName() { return getSymName().drop_front(); }
    bool isTrainable() { return !getIsNonTrainable(); }
  }];
  let hasVerifier = 1;
}

def Late_UseOp : Late_ReferenceOp<"use", [
    Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Refers to a resolved variable";
  let description = [{
    Requires the variable to have the given shape, where -1 is any size.

    ```mlir
    late.global @"/w" : tensor<?x10xf32> init(#late.zeros)
    func.func @use(%features: index) {
      %w = late.use @"/w" shape(%features, 10) : !late.ref<f32>
      return
    }
    ```
  }];
  let arguments = !con((ins FlatSymbolRefAttr:$global), shapeArguments);
  let assemblyFormat = [{
    $global `` custom<OptionalShape>($sizes, $static_sizes) attr-dict
    `:` qualified(type($result))
  }];
}

//===----------------------------------------------------------------------===//
// Reading and writing
//===----------------------------------------------------------------------===//

class Late_RefersTo<string tensor> : TypesMatchWith<
    "the variable has the element type of the " # tensor, tensor, "variable",
    "RefType::get($_ctxt, ::mlir::getElementTypeOrSelf($_self))">;

def Late_ReadOp : Late_Op<"read", [Late_RefersTo<"result">]> {
  let summary = "Gives a variable's value at this point in the program";
  let description = [{
    Later assignments do not change the result.

    ```mlir
    %value = late.read %w : tensor<*xf32>
    ```
  }];
  let arguments = (ins Arg<Late_RefType, "", [MemRead]>:$variable);
  let results = (outs Late_Tensor:$result);
  let assemblyFormat = "$variable attr-dict `:` type($result)";
}

class Late_WriteOp<string mnemonic, Type valueType>
    : Late_Op<mnemonic, [Late_RefersTo<"value">]> {
  let arguments = (ins Arg<Late_RefType, "", [MemRead, MemWrite]>:$variable,
                       valueType:$value);
  let assemblyFormat = "$variable `,` $value attr-dict `:` type($value)";
}

def Late_AssignOp : Late_WriteOp<"assign", Late_Tensor> {
  let summary = "Replaces a variable's value";
  let description = [{
    The value must have the variable's shape. It lasts from call to call.

    ```mlir
    late.assign %state, %next : tensor<4xf32>
    ```
  }];
}

def Late_AssignAddOp : Late_WriteOp<"assign_add", Late_NumberTensor> {
  let summary = "Adds to a variable's value";
  let description = [{
    The value must have the variable's shape.

    ```mlir
    late.assign_add %steps, %one : tensor<i64>
    ```
  }];
}

#endif // LATEBIND_DIALECT_LATE_IR_VARIABLEOPS_TD
