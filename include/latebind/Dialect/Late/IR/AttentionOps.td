//===- AttentionOps.td - Attention -------------------------*- tablegen -*-===//

#ifndef LATEBIND_DIALECT_LATE_IR_ATTENTIONOPS_TD
#define LATEBIND_DIALECT_LATE_IR_ATTENTIONOPS_TD

include "latebind/Dialect/Late/IR/TensorOpBase.td"

def Late_AttentionOp : Late_TensorOp<"attention", [
    Late_Composite, DeclareOpInterfaceMethods<Late_OwnKernelOpInterface>,
    AttrSizedOperandSegments, Late_OneFloatType]> {
  let summary = "Scaled dot-product attention";
  let description = [{
    Computes `softmax(query @ key^T * scale + bias) @ value`. The operands are
    `[..., queries, depth]`, `[..., keys, depth]` and `[..., keys, width]`. Their
    leading dims, such as the batch and the heads, are broadcast together.
    `scale` defaults to `1 / sqrt(depth)`.

    `bias` and `mask` must broadcast to the scores, `[..., queries, keys]`. A key
    has no weight where `mask` is false, and a query that is left with no key
    gives zeros.

    With `causal`, the queries are the last of the keys' positions, as they are
    when earlier keys come from a cache, and each sees no key after its own.

    Other libraries mask in other ways, which differ where a query has no key.
    `masked_score` is the score that a hidden key has in the softmax, in place of
    minus infinity. With `keep_masked`, such a key keeps the weight that the
    softmax gives it.

    With `heads_per_key`, the third dim from the end counts heads, and that many
    query heads in a row share one head of the keys and values.

    ```mlir
    %y = late.attention %query, %key, %value causal heads_per_key 4
        : (tensor<?x8x?x64xf32>, tensor<?x2x?x64xf32>, tensor<?x2x?x64xf32>)
        -> tensor<?x8x?x64xf32>
    ```
  }];
  let arguments = (ins Late_FloatTensor:$query, Late_FloatTensor:$key,
      Late_FloatTensor:$value, Optional<Late_FloatTensor>:$bias,
      Optional<Late_BoolTensor>:$mask, OptionalAttr<F64Attr>:$scale,
      UnitAttr:$causal,
      DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>,
                        "1">:$heads_per_key,
      OptionalAttr<F64Attr>:$masked_score, UnitAttr:$keep_masked);
  let results = (outs Late_FloatTensor:$result);
  let assemblyFormat = [{
    $query `,` $key `,` $value (`bias` $bias^)? (`mask` $mask^)?
    (`scale` $scale^)? (`causal` $causal^)? (`heads_per_key` $heads_per_key^)?
    (`masked_score` $masked_score^)? (`keep_masked` $keep_masked^)?
    attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = ruleDeclaration # [{
    /// Returns the scale, unless it follows from a depth that is not static.
    std::optional<double> getStaticScale();
    double getMaskedScoreOrDefault();
    /// Returns whether the weights of hidden keys have to be set to zero.
    bool zeroesMasked();
  }];
}

#endif // LATEBIND_DIALECT_LATE_IR_ATTENTIONOPS_TD
