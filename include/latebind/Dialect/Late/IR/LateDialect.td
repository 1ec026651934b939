//===- LateDialect.td - The late dialect and its types -----*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_LATEDIALECT_TD
#define LATEBIND_DIALECT_LATE_IR_LATEDIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Late_Dialect : Dialect {
  let name = "late";
  let cppNamespace = "::latebind::late";
  let summary = "TensorFlow-style models whose variables are shaped late";
  let description = [{
    A model is a set of entries: public `func.func`s on tensors. Their elements
    are floats (`f16`, `bf16`, `f32`, `f64`), signed integers (`i8` to `i64`),
    unsigned ones (`ui8` to `ui64`) or bools (`i1`). An op on floats of 16 bits
    computes in `f32`, and rounds its results.

    The attribute `late.name` names an input or an output, and `late.dims` names
    an input's dynamic dims. Private functions are helpers, and are inlined.

    ```mlir
    func.func @double(
        %x: tensor<?x3xf32> {late.name = "x", late.dims = ["batch", 3]})
        -> (tensor<*xf32> {late.name = "y"}) {
      %y = late.add %x, %x : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<*xf32>
      return %y : tensor<*xf32>
    }
    ```

    A result's type may say as little of its shape as `tensor<*xf32>` does, and
    inference fills in the rest. What it does say is enforced. An op whose
    operands and result have the same type writes it once.
  }];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let extraClassDeclaration = [{
    void registerAttributes();
  }];
}

class Late_Op<string mnemonic, list<Trait> traits = []>
    : Op<Late_Dialect, mnemonic, traits>;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

defvar Late_Floats = [F16, BF16, F32, F64];
defvar Late_SignedNumbers = Late_Floats # [I8, I16, I32, I64];
defvar Late_Numbers = Late_SignedNumbers # [UI8, UI16, UI32, UI64];

defvar Late_ElementNames = "f16, bf16, f32, f64, i8 to i64, ui8 to ui64 or i1";

def Late_Element : AnyTypeOf<Late_Numbers # [I1], Late_ElementNames>;

def Late_RefType : TypeDef<Late_Dialect, "Ref"> {
  let mnemonic = "ref";
  let summary = "reference to a variable";
  let description = [{
    Holds the element type only, since the shape may not be known yet.
  }];
  let parameters = (ins Late_Element:$elementType);
  let assemblyFormat = "`<` $elementType `>`";
}

def Late_InstanceType : TypeDef<Late_Dialect, "Instance"> {
  let mnemonic = "instance";
  let summary = "instance of a module";
  let description = [{
    Does not say of which module, so one module can take any other as a layer.
  }];
}

class Late_TensorOf<list<Type> elements, string summary>
    : Type<And<[TensorOf<elements>.predicate,
                CPred<"::latebind::late::isModelTensor($_self)">]>,
           summary, "::mlir::TensorType">;

def Late_Tensor : Late_TensorOf<[Late_Element],
    !strconcat("tensor of ", Late_ElementNames, ", of rank 16 or less")>;
def Late_NumberTensor : Late_TensorOf<Late_Numbers, "tensor of numbers">;
def Late_SignedTensor : Late_TensorOf<Late_SignedNumbers,
                                      "tensor of floats or signed integers">;
def Late_FloatTensor : Late_TensorOf<Late_Floats, "tensor of floats">;
def Late_IntegerTensor : Late_TensorOf<[I32, I64], "tensor of i32 or i64">;
def Late_BoolTensor : Late_TensorOf<[I1], "tensor of i1">;

def Late_NumberTensorOrIndex : AnyTypeOf<[Late_NumberTensor, Index]>;
def Late_Data : AnyTypeOf<[Late_Tensor, Index, Late_RefType]>;
def Late_Value : AnyTypeOf<[Late_Tensor, Index, Late_RefType,
                            Late_InstanceType]>;

#endif // LATEBIND_DIALECT_LATE_IR_LATEDIALECT_TD
