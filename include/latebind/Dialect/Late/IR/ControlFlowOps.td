//===- ControlFlowOps.td - Branches and loops --------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_CONTROLFLOWOPS_TD
#define LATEBIND_DIALECT_LATE_IR_CONTROLFLOWOPS_TD

include "latebind/Dialect/Late/IR/LateDialect.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Late_ControlFlowOp<string mnemonic, list<Trait> traits = []>
    : Late_Op<mnemonic, traits # [RecursiveMemoryEffects,
                                  SingleBlockImplicitTerminator<"YieldOp">]> {
  let results = (outs Variadic<Late_Tensor>:$outputs);
}

def Late_IfOp : Late_ControlFlowOp<"if", [NoRegionArguments]> {
  let summary = "Runs one of two regions";
  let description = [{
    The condition is a scalar. The branches must give the same ranks, but may
    give different sizes. What one requires of a shape is checked only when it
    runs.

    ```mlir
    %y = late.if %flag : tensor<i1> -> tensor<*xf32> {
      late.yield %x : tensor<*xf32>
    } else {
      %negated = late.neg %x : tensor<*xf32>
      late.yield %negated : tensor<*xf32>
    }
    ```
  }];
  let arguments = (ins Late_BoolTensor:$condition);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let assemblyFormat = [{
    $condition `:` type($condition) (`->` type($outputs)^)?
    $thenRegion `else` $elseRegion attr-dict
  }];
}

def Late_WhileOp : Late_ControlFlowOp<"while"> {
  let summary = "Runs a region as long as another yields true";
  let description = [{
    Both regions take the values that the loop carries. The first yields a
    scalar condition, and the second the next values. A carried value keeps its
    rank, but a size that the types leave open may change. Only the second
    region may assign variables. Branches and loops nest up to 16 deep.

    ```mlir
    %grown = late.while(%x) : (tensor<?xf32>) -> tensor<?xf32> {
    ^bb0(%v: tensor<?xf32>):
      %sum = late.reduce sum %v : (tensor<?xf32>) -> tensor<f32>
      %more = late.compare lt %sum, %limit
          : (tensor<f32>, tensor<f32>) -> tensor<i1>
      late.yield %more : tensor<i1>
    } do {
    ^bb0(%v: tensor<?xf32>):
      %twice = late.concat %v, %v axis 0 : tensor<?xf32>
      late.yield %twice : tensor<?xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<Late_Tensor>:$inits);
  let regions = (region SizedRegion<1>:$conditionRegion,
                        SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    `(` $inits `)` `:` functional-type($inits, $outputs)
    $conditionRegion `do` $bodyRegion attr-dict
  }];
  let hasVerifier = 1;
}

def Late_YieldOp : Late_Op<"yield", [
    Pure, Terminator,
    ParentOneOf<["ScopeOp", "IfOp", "WhileOp", "CustomGradientOp"]>]> {
  let summary = "Ends a scope, a branch, a part of a loop or a gradient";
  let description = [{
    The tensors may have more or less specific shapes than the parent states.
  }];
  let arguments = (ins Variadic<Late_Data>:$values);
  let builders = [OpBuilder<(ins)>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Late_AssertOp : Late_Op<"assert", [MemoryEffects<[MemWrite]>]> {
  let summary = "Fails the call unless a scalar is true";
  let description = [{
    The message may go on with tensors, each followed by more text. A failure
    shows the first `summarize` elements of each, or all if that is negative,
    but never more than 32.

    ```mlir
    late.assert %positive, "lengths must be positive" : tensor<i1>
    late.assert %fits, "cannot fit ", %lengths, " in ", %room {summarize = 8}
        : tensor<i1>, tensor<?xi32>, tensor<i32>
    ```
  }];
  let arguments = (ins Late_BoolTensor:$condition, StrAttr:$message,
                       Variadic<Late_Tensor>:$values,
                       DefaultValuedAttr<StrArrayAttr, "{}">:$suffixes,
                       DefaultValuedAttr<I64Attr, "3">:$summarize);
  let assemblyFormat = [{
    $condition `,` $message `` custom<ShownValues>($values, $suffixes) attr-dict
    `:` type($condition) (`,` type($values)^)?
  }];
  let hasVerifier = 1;
}

#endif // LATEBIND_DIALECT_LATE_IR_CONTROLFLOWOPS_TD
