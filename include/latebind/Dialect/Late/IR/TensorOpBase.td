//===- TensorOpBase.td - What all tensor ops share ---------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_TENSOROPBASE_TD
#define LATEBIND_DIALECT_LATE_IR_TENSOROPBASE_TD

include "latebind/Dialect/Late/IR/LateAttrs.td"
include "latebind/Dialect/Late/IR/LateInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// A tensor op may fail a check at run time, so it is not speculatable. It
// defines `inferFacts`, which returns `factsType`: for an op of several results,
// that is `::mlir::FailureOr<ResultFacts>`.
class Late_TensorOp<string mnemonic, list<Trait> traits = [],
                    string factsType = "InferredFacts">
    : Late_Op<mnemonic, traits # [NoMemoryEffect, Late_ShapeRuleOpInterface]> {
  code ruleDeclaration = factsType # [{ inferFacts(
      ShapeSolver &solver, ::llvm::ArrayRef<TensorFacts> operands);
  }];
  let extraClassDeclaration = ruleDeclaration;
}

// Marks an op that has a decomposition in place of a lowering.
def Late_Composite : NativeOpTrait<"Composite"> {
  let cppNamespace = "::latebind::late";
}

// Marks an op that does no arithmetic on the elements of its operands.
def Late_Movement : NativeOpTrait<"Movement"> {
  let cppNamespace = "::latebind::late";
}

// For an op that also takes a mask or integers.
def Late_OneFloatType : PredOpTrait<"all floats have the same element type",
    CPred<"::latebind::late::hasOneFloatType(&$_op)">>;

// An op of one tensor, along one of its axes.
class Late_AxisOp<string mnemonic, Type inputType, Type resultType,
                  list<Trait> traits = []> : Late_TensorOp<mnemonic, traits> {
  let arguments = (ins inputType:$input, SI64Attr:$axis);
  let results = (outs resultType:$result);
  let assemblyFormat = [{
    $input `axis` $axis attr-dict
    `:` custom<SharedType>(type($input), type($result))
  }];
}

// An op that rearranges a tensor by a list of axes, which has a default.
class Late_AxesOp<string mnemonic>
    : Late_TensorOp<mnemonic,
                    [Late_Movement, SameOperandsAndResultElementType]> {
  let arguments = (ins Late_Tensor:$input,
                       OptionalAttr<DenseI64ArrayAttr>:$axes);
  let results = (outs Late_Tensor:$result);
  let assemblyFormat = [{
    $input (`axes` $axes^)? attr-dict
    `:` custom<SharedType>(type($input), type($result))
  }];
}

// An op of one tensor and nothing else.
class Late_OneTensorOp<string mnemonic, Type inputType, Type resultType,
                       list<Trait> traits = []>
    : Late_TensorOp<mnemonic, traits> {
  let arguments = (ins inputType:$input);
  let results = (outs resultType:$result);
  let assemblyFormat = [{
    $input attr-dict `:` custom<SharedType>(type($input), type($result))
  }];
}

// Defines `inferFacts` for a whole class of ops.
class Late_Rule<string call> {
  code definition = [{
    InferredFacts $cppClass::inferFacts(
        ShapeSolver &solver, ::llvm::ArrayRef<TensorFacts> operands) {
      return }] # call # [{;
    }
  }];
}

#endif // LATEBIND_DIALECT_LATE_IR_TENSOROPBASE_TD
