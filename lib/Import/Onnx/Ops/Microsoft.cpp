//===- Microsoft.cpp - ONNX Runtime's fused ops ---------------------------===//

#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Attention.h"
#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Layers.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Normalizations.h"
#include "latebind/Dialect/Late/Builder/Recurrent.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Slicing.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

static Tensor addIfGiven(Tensor x, std::optional<Tensor> term) {
  return term ? x + *term : x;
}

static double getFusedEpsilon(Node &n) { return n.getFloat("epsilon", 1e-12F); }

/// The two outputs between the result and the sum are only for training.
static Data giveNormAndSum(Node &n, Tensor normalized, Tensor sum) {
  n.require(!n.wants(1) && !n.wants(2),
            "the mean and the deviation are not implemented");
  return {normalized, {}, {}, sum};
}

static Data translateSkipLayerNorm(Node &n) {
  Tensor sum = addIfGiven(n[0], n.find(4)) + n[1];
  return giveNormAndSum(
      n, layerNorm(sum, n[2], n.find(3), -1, getFusedEpsilon(n)), sum);
}

static Data translateSkipRmsNorm(Node &n) {
  Tensor sum = addIfGiven(n[0], n.find(3)) + n[1];
  return giveNormAndSum(
      n, rmsNorm(sum, n[2], std::nullopt, -1, getFusedEpsilon(n)), sum);
}

static Data translateEmbedLayerNorm(Node &n) {
  enum Input : uint8_t {
    Ids,
    SegmentIds,
    Words,
    Positions,
    Segments,
    Scale,
    Offset,
    Mask,
    PositionIds
  };
  n.ignore({"mask_index_type"});
  Tensor ids = n.getRanked(Ids, 2, 2);
  Tensor sum =
      gather(n[Words], ids) +
      gather(n[Positions],
             n.has(PositionIds) ? n[PositionIds] : range(0, sizeOf(ids, 1)));
  if (n.has(SegmentIds))
    sum = sum + gather(n[Segments], n[SegmentIds]);
  Tensor lengths = reduce(
      Reduction::Sum, n.has(Mask) ? toI32(equal(n[Mask], 1)) : ids * 0, {{1}});
  return {layerNorm(sum, n[Scale], n[Offset], -1, getFusedEpsilon(n)), lengths,
          sum};
}

static Tensor translateFusedMatMul(Node &n) {
  n.require(!n.getFlag("transBatchA") && !n.getFlag("transBatchB"),
            "transposed batches are not implemented");
  return matmul(n[0], n[1], n.getFlag("transA"), n.getFlag("transB")) *
         n.getFloat("alpha", 1);
}

//===----------------------------------------------------------------------===//
// Attention
//===----------------------------------------------------------------------===//

static void refuseInputsFrom(Node &n, size_t first) {
  for (size_t input = first; input < n.countInputs(); ++input)
    n.require(!n.has(input), "input " + Twine(input) + " is not implemented");
}

static std::optional<double> findScale(Node &n) {
  double scale = n.getFloat("scale", 0);
  return scale != 0 ? std::optional(scale) : std::nullopt;
}

static Tensor appendToCache(std::optional<Tensor> past, Tensor x) {
  return past ? concat({*past, x}, 2) : x;
}

/// Takes the query, key and value in heads. The mask has a length for each
/// sequence, or a flag for each key, or one for each query and key.
static Tensor attendWithPadding(Node &n, ArrayRef<Tensor> heads,
                                std::optional<Tensor> mask,
                                std::optional<Tensor> bias) {
  AttentionOptions options{bias, std::nullopt, findScale(n),
                           n.getFlag("unidirectional")};
  double hidden = n.getFloat("mask_filter_value", -10000);
  if (mask) {
    n.require(mask->getRank() >= 1 && mask->getRank() <= 3,
              "a mask of this rank is not implemented");
    Tensor isSeen = mask->getRank() == 1
                        ? positionsAlong(heads[1], 2) <
                              reshape(*mask, {Size::of(heads[0], 0), 1})
                        : *mask > 0;
    isSeen =
        expandDims(isSeen.getRank() == 2 ? expandDims(isSeen, 1) : isSeen, 1);
    options.bias = addIfGiven(
        select(isSeen, 0, Operand(hidden).buildLike(heads[0])), bias);
  }
  return mergeHeads(attention(heads[0], heads[1], heads[2], options));
}

static Data translateFusedAttention(Node &n) {
  enum Input : uint8_t { Steps, Weights, Biases, Mask, Past, ScoreBias, Count };
  refuseInputsFrom(n, Count);
  Tensor all = dense(n.getRanked(Steps, 3, 3), n[Weights], n.find(Biases));
  Integers widths = n.getInts("qkv_hidden_sizes", 3, 0);
  Tensors parts = widths[0]
                      ? split(all, 2, SizeList(widths.begin(), widths.end()))
                      : splitEvenly(all, 2, 3);
  for (Tensor &part : parts)
    part = splitHeads(part, n.getPositiveInt("num_heads"));
  if (n.has(Past))
    for (auto [past, part] :
         llvm::zip(unstack(n[Past], 0, 2), llvm::drop_begin(parts)))
      part = appendToCache(past, part);
  Data results = attendWithPadding(n, parts, n.find(Mask), n.find(ScoreBias));
  if (n.wants(1))
    results.emplace_back(stack(ArrayRef(parts).drop_front(), 0));
  return results;
}

static Data translateMultiHeadAttention(Node &n) {
  enum Input : uint8_t {
    Query,
    Key,
    Values,
    Biases,
    Mask,
    ScoreBias,
    PastKey,
    PastValues,
    Count
  };
  refuseInputsFrom(n, Count);
  Tensors parts = {n.getRanked(Query, 3, 3), n.getRanked(Key, 3, 4),
                   n.getRanked(Values, 3, 4)};
  Size start = 0;
  for (Tensor &part : parts) {
    // Keys and values that are in heads already have had their bias.
    if (part.getRank() != 3)
      continue;
    Size width = Size::of(part, 2);
    part = splitHeads(n.has(Biases) ? part + crop(n[Biases], 0, start, width)
                                    : part,
                      n.getPositiveInt("num_heads"));
    start = start + width;
  }
  parts[1] = appendToCache(n.find(PastKey), parts[1]);
  parts[2] = appendToCache(n.find(PastValues), parts[2]);
  return {attendWithPadding(n, parts, n.find(Mask), n.find(ScoreBias)),
          parts[1], parts[2]};
}

/// Takes `[batch, heads, length, width]`, and positions that broadcast to
/// `[batch, length]`.
static Tensor rotateAt(Tensor x, Tensor positions, Tensor cosines, Tensor sines,
                       bool isInterleaved) {
  auto lookUp = [&](Tensor table) {
    return expandDims(gather(table, positions), -3);
  };
  return rotatePairs(x, lookUp(cosines), lookUp(sines), isInterleaved);
}

static Tensor translateFusedRotaryEmbedding(Node &n) {
  n.require(n.getFloat("scale", 1) == 1 && !n.getFlag("is_packed_batching"),
            "scale and is_packed_batching are not implemented");
  // The tables say how much of a head turns.
  n.ignore({"rotary_embedding_dim"});
  Tensor given = n.getRanked(0, 3, 4), x = given,
         positions = n.getRanked(1, 0, 2);
  int64_t heads = n.getInt("num_heads", 0);
  if (given.getRank() == 3) {
    heads = heads ? heads
                  : (Size::of(given, 2) / (Size::of(n[2], 1) * 2).atLeast(1))
                        .getStatic()
                        .value_or(0);
    if (!n.require(heads > 0, "the number of heads must be known"))
      return given;
    x = splitHeads(given, heads);
  }
  if (positions.getRank() < 2)
    positions = n.getScalar(1) + range(0, sizeOf(x, 2));
  x = rotateAt(x, positions, n[2], n[3], n.getFlag("interleaved"));
  return given.getRank() == 3 ? mergeHeads(x) : x;
}

static Data translateGroupQueryAttention(Node &n) {
  enum Input : uint8_t {
    Query,
    Key,
    Values,
    PastKey,
    PastValues,
    LastPlaces,
    Total,
    Cosines,
    Sines,
    Positions,
    ScoreBias,
    Count
  };
  refuseInputsFrom(n, Count);
  n.require(n.getFloat("softcap", 0) == 0 && n.getInt("smooth_softmax", 0) <= 0,
            "softcap and smooth_softmax are not implemented");
  int64_t heads = n.getPositiveInt("num_heads"),
          keyHeads = n.getPositiveInt("kv_num_heads");
  Tensor given = n.getRanked(Query, 3, 3);
  Tensors parts = n.has(Key) ? Tensors{splitHeads(given, heads),
                                       splitHeads(n[Key], keyHeads),
                                       splitHeads(n[Values], keyHeads)}
                             : split(splitHeads(given, heads + 2 * keyHeads), 1,
                                     {heads, keyHeads, keyHeads});

  Tensor past = (n.has(PastKey) ? Size::of(n[PastKey], 2) : 0)
                    .toScalar(n.getBuilder(), 32);
  Tensor places = past + positionsAlong(given, 1),
         total = past + toI32(sizeOf(given, 1));
  Tensor lengths = reshape(n[LastPlaces], {Size::of(given, 0), 1, 1, 1}) + 1;
  requireAll(equal(past, 0) | equal(lengths, total),
             "a cache with padding, or with room to spare, is not implemented");
  bool isInterleaved = n.getFlag("rotary_interleaved");
  if (n.getFlag("do_rotary"))
    for (Tensor &part : MutableArrayRef(parts).take_front(2))
      part = rotateAt(part, n.find(Positions).value_or(places), n[Cosines],
                      n[Sines], isInterleaved);
  parts[1] = appendToCache(n.find(PastKey), parts[1]);
  parts[2] = appendToCache(n.find(PastValues), parts[2]);

  Tensor keys = positionsAlong(parts[1], 2), isSeen = keys < lengths;
  if (int64_t window = n.getInt("local_window_size", -1); window > 0)
    isSeen = isSeen & (expandDims(places, 1) - keys <
                       std::min<int64_t>(window, INT32_MAX));
  AttentionOptions options{n.find(ScoreBias), isSeen, findScale(n),
                           /*isCausal=*/true, heads / keyHeads};
  return {mergeHeads(attention(parts[0], parts[1], parts[2], options)),
          parts[1], parts[2]};
}

void latebind::onnx::addMicrosoftOps(OpTable &ops) {
  auto add = [&](StringRef name, Translation translation) {
    ops.add(("com.microsoft." + name).str(), std::move(translation));
  };
  auto addFormula = [&](StringRef name, Translation translation) {
    ops.addFormula(("com.microsoft." + name).str(), std::move(translation));
  };
  add("Attention", translateFusedAttention);
  addFormula("BiasGelu", [](Node &n) { return gelu(n[0] + n[1]); });
  add("EmbedLayerNormalization", translateEmbedLayerNorm);
  addFormula("FastGelu", [](Node &n) {
    return gelu(addIfGiven(n[0], n.find(1)), /*approximate=*/true);
  });
  addFormula("FusedMatMul", translateFusedMatMul);
  addFormula("Gelu", [](Node &n) { return gelu(n[0]); });
  add("GroupQueryAttention", translateGroupQueryAttention);
  add("MultiHeadAttention", translateMultiHeadAttention);
  addFormula("QuickGelu", [](Node &n) {
    return swish(n[0], Operand(n.getFloat("alpha", 1.702F)).buildLike(n[0]));
  });
  addFormula("RotaryEmbedding", translateFusedRotaryEmbedding);
  addFormula("SkipLayerNormalization", translateSkipLayerNorm);
  addFormula("SkipSimplifiedLayerNormalization", translateSkipRmsNorm);
}
