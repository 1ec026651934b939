//===- Microsoft.cpp - ONNX Runtime's fused ops ---------------------------===//

#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Attention.h"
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

/// Takes projections as `[batch, length, width]`. The mask has a length for
/// each sequence, or a flag for each key, or one for each query and key.
static Tensor attendWithPadding(Node &n, ArrayRef<Tensor> projections,
                                std::optional<Tensor> mask,
                                std::optional<Tensor> bias) {
  int64_t heads = n.getPositiveInt("num_heads");
  AttentionOptions options;
  options.bias = bias;
  options.isCausal = n.getFlag("unidirectional");
  if (double scale = n.getFloat("scale", 0); scale != 0)
    options.scale = scale;
  double hidden = n.getFloat("mask_filter_value", -10000);
  if (mask) {
    n.require(mask->getRank() >= 1 && mask->getRank() <= 3,
              "a mask of this rank is not implemented");
    Tensor isSeen = mask->getRank() == 1
                        ? range(0, toI32(sizeOf(projections[1], 1))) <
                              reshape(*mask, {Size::of(projections[0], 0), 1})
                        : *mask > 0;
    isSeen =
        expandDims(isSeen.getRank() == 2 ? expandDims(isSeen, 1) : isSeen, 1);
    options.bias = addIfGiven(
        select(isSeen, 0, Operand(hidden).buildLike(projections[0])), bias);
  }
  return mergeHeads(attention(splitHeads(projections[0], heads),
                              splitHeads(projections[1], heads),
                              splitHeads(projections[2], heads), options));
}

static void refuseInputsFrom(Node &n, size_t first) {
  for (size_t input = first; input < n.countInputs(); ++input)
    n.require(!n.has(input), "input " + Twine(input) + " is not implemented");
}

static Tensor translateFusedAttention(Node &n) {
  n.require(!n.has(4), "a past state is not implemented");
  refuseInputsFrom(n, 6);
  Tensor all = dense(n.getRanked(0, 3, 3), n[1], n.find(2));
  Integers widths = n.getInts("qkv_hidden_sizes", 3, 0);
  Tensors parts = widths[0]
                      ? split(all, 2, SizeList(widths.begin(), widths.end()))
                      : splitEvenly(all, 2, 3);
  return attendWithPadding(n, parts, n.find(3), n.find(5));
}

static Tensor translateMultiHeadAttention(Node &n) {
  refuseInputsFrom(n, 6);
  Tensors parts = {n.getRanked(0, 3, 3), n.getRanked(1, 3, 3),
                   n.getRanked(2, 3, 3)};
  if (n.has(3)) {
    Tensors biases = split(n[3], 0, llvm::map_to_vector<4>(parts, [](Tensor x) {
                             return Size::of(x, 2);
                           }));
    for (auto [part, bias] : llvm::zip_equal(parts, biases))
      part = part + bias;
  }
  return attendWithPadding(n, parts, n.find(4), n.find(5));
}

static Tensor translateFusedMatMul(Node &n) {
  n.require(!n.getFlag("transBatchA") && !n.getFlag("transBatchB"),
            "transposed batches are not implemented");
  return matmul(n[0], n[1], n.getFlag("transA"), n.getFlag("transB")) *
         n.getFloat("alpha", 1);
}

void latebind::onnx::addMicrosoftOps(OpTable &ops) {
  auto add = [&](StringRef name, Translation translation) {
    ops.add(("com.microsoft." + name).str(), std::move(translation));
  };
  add("Attention", translateFusedAttention);
  add("BiasGelu", [](Node &n) { return gelu(n[0] + n[1]); });
  add("EmbedLayerNormalization", translateEmbedLayerNorm);
  add("FastGelu", [](Node &n) {
    return gelu(addIfGiven(n[0], n.find(1)), /*approximate=*/true);
  });
  add("FusedMatMul", translateFusedMatMul);
  add("Gelu", [](Node &n) { return gelu(n[0]); });
  add("MultiHeadAttention", translateMultiHeadAttention);
  add("QuickGelu", [](Node &n) {
    return swish(n[0], Operand(n.getFloat("alpha", 1.702F)).buildLike(n[0]));
  });
  add("SkipLayerNormalization", translateSkipLayerNorm);
  add("SkipSimplifiedLayerNormalization", translateSkipRmsNorm);
}
