//===- Attention.h - Attention ----------------------------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_ATTENTION_H
#define LATEBIND_DIALECT_LATE_BUILDER_ATTENTION_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

namespace latebind::graph {

/// The optional parts of `late.attention`.
struct AttentionOptions {
  std::optional<Tensor> bias, mask;
  std::optional<double> scale;
  bool isCausal = false;
  int64_t headsPerKey = 1;
};

Tensor attention(Tensor query, Tensor key, Tensor value,
                 const AttentionOptions &options = {});

/// How each step of a linear attention changes its state. Both broadcast to
/// the keys.
struct LinearUpdate {
  /// The logarithm of the share of the state that stays.
  std::optional<Tensor> decay;
  /// If given, a step adds this share of what the state lacks of its value.
  std::optional<Tensor> rate;
};

/// Attention through a state of `[batch, heads, depth, width]`, which gains the
/// outer product of each key and its value. The other operands are `[batch,
/// heads, length, ...]`, and several query heads in a row may share a head of
/// the state. Returns the results and the last state.
Tensors linearAttention(Tensor query, Tensor key, Tensor value, Tensor state,
                        const LinearUpdate &update = {});

/// A rotary embedding. It turns pairs of elements along the last dim, each by
/// its own angle. A pair is two neighbours if `isInterleaved`, and otherwise
/// has one element from each half. Elements beyond the pairs stay as they are.
Tensor rotatePairs(Tensor x, Tensor cosines, Tensor sines, bool isInterleaved);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_ATTENTION_H
