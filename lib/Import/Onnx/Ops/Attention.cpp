//===- Attention.cpp - Attention and rotary embeddings --------------------===//

#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Attention.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

namespace {

enum AttentionInput : uint8_t {
  Query,
  Key,
  Values,
  Mask,
  PastKey,
  PastValues,
  KeyCounts
};

/// The operands of `Attention`, each as `[batch, heads, length, width]`.
class AttentionTranslation {
public:
  explicit AttentionTranslation(Node &n);
  Data finish();

private:
  void restrictTo(Tensor allowed) {
    options.mask = options.mask ? *options.mask & allowed : allowed;
  }
  void readMask();
  void readPositions(bool mayUseCausalKernel);
  Data spellOut(double cap, int64_t stage);

  Node &n;
  Tensor query, key, value;
  Size pastLength = 0;
  bool hasAKeyForEachQuery = false;
  AttentionOptions options;
};

} // namespace

static Tensor getHeads(Node &n, size_t input, StringRef attribute) {
  Tensor x = n.getRanked(input, 3, 4);
  if (x.getRank() == 3)
    return splitHeads(x, n.getPositiveInt(attribute));
  n.ignore({attribute});
  return x;
}

static Tensor getDefaultScale(Tensor key) {
  return rsqrt(convert(sizeOf(key, 3), key.getElementType()));
}

AttentionTranslation::AttentionTranslation(Node &n)
    : n(n), query(getHeads(n, Query, "q_num_heads")),
      key(getHeads(n, Key, "kv_num_heads")),
      value(getHeads(n, Values, "kv_num_heads")) {
  std::optional<int64_t> heads = query.getStaticSize(1),
                         keyHeads = key.getStaticSize(1);
  if (!n.require(heads && keyHeads > 0 && *heads % *keyHeads == 0,
                 "the numbers of heads must be known, and one a multiple of "
                 "the other"))
    return;
  options.headsPerKey = *heads / *keyHeads;
  options.scale = n.findFloat("scale");
  hasAKeyForEachQuery =
      (*query.getFacts().dims)[2] == (*key.getFacts().dims)[2];
  if (n.has(PastKey) || n.has(PastValues)) {
    pastLength = Size::of(n[PastKey], 2);
    key = concat({n[PastKey], key}, 2);
    value = concat({n[PastValues], value}, 2);
  }
}

/// A mask that is too short hides the keys after it.
void AttentionTranslation::readMask() {
  Tensor mask = n.getRanked(Mask, 1);
  if (n.getBuilder().hasError())
    return;
  bool isBias = mask.getElementType().isFloat();
  if (mask.getFacts().dims->back() != key.getFacts().dims->end()[-2])
    mask = padEnd(mask, -1, Size::of(key, 2) - Size::of(mask, -1),
                  isBias ? Operand(-kInfinity) : Operand(0));
  if (isBias)
    options.bias = mask;
  restrictTo(isBias ? notEqual(mask, -kInfinity) : mask);
}

void AttentionTranslation::readPositions(bool mayUseCausalKernel) {
  Tensor keys = range(0, sizeOf(key, 2));
  Tensor offset = pastLength.toScalar(n.getBuilder(), 64);
  if (n.has(KeyCounts)) {
    Tensor counts = appendUnitDims(n[KeyCounts], 3);
    restrictTo(keys < counts);
    offset = counts - sizeOf(query, 2);
  }
  Tensor behind = expandDims(range(0, sizeOf(query, 2)), 1) + offset - keys;
  if (n.getFlag("is_causal")) {
    options.isCausal =
        mayUseCausalKernel && hasAKeyForEachQuery && !n.has(KeyCounts);
    if (!options.isCausal)
      restrictTo(behind >= 0);
  }
  if (int64_t left = n.getInt("left_window_size", -1); left >= 0)
    restrictTo(behind <= left);
  if (int64_t right = n.getInt("right_window_size", -1); right >= 0)
    restrictTo(behind >= -right);
}

/// Returns the result, and the scores as they are at one `stage`.
Data AttentionTranslation::spellOut(double cap, int64_t stage) {
  Type type = query.getElementType(),
       wide = holdsHalves(type) ? getF32(n) : type;
  auto share = [&](Tensor x) {
    return repeat(convert(x, wide),
                  integers(n.getBuilder(), getI64(n), {}, options.headsPerKey),
                  1);
  };
  Tensor queries = convert(query, wide), keys = share(key);
  Tensor scale = options.scale ? Operand(*options.scale).buildLike(queries)
                               : getDefaultScale(keys);
  Tensor raw = matmul(queries, keys, false, /*transposeRhs=*/true) * scale;
  Tensor capped = cap > 0 ? tanh(raw / cap) * cap : raw;
  Tensor masked = options.bias ? capped + convert(*options.bias, wide) : capped;
  masked = options.mask ? select(*options.mask, masked, -kInfinity) : masked;
  Tensor weights =
      select(equal(maxAlong(masked, -1), -kInfinity), 0, softmax(masked));
  n.require(stage >= 0 && stage < 4, "qk_matmul_output_mode must be 0 to 3");
  return {convert(matmul(weights, share(value)), type),
          convert(Tensors{raw, capped, masked, weights}[stage & 3], type)};
}

Data AttentionTranslation::finish() {
  // The softmax has the precision of the operands, and f32 at least.
  n.ignore({"softmax_precision"});
  double cap = n.getFloat("softcap", 0);
  int64_t stage = n.getInt("qk_matmul_output_mode", 0);
  bool needsScores = cap > 0 || n.wants(3);
  if (n.has(Mask))
    readMask();
  readPositions(!needsScores);
  Data results = needsScores ? spellOut(cap, stage)
                             : attention(query, key, value, options);
  if (n[Query].getRank() == 3)
    results.front() = mergeHeads(std::get<Tensor>(results.front()));
  results.insert(results.begin() + 1, {key, value});
  return results;
}

static Tensors translateLinearAttention(Node &n) {
  n.ignore({"chunk_size"});
  int64_t keyHeads = n.getPositiveInt("kv_num_heads");
  int64_t heads =
      n.getInt("v_num_heads", 0) ? n.getPositiveInt("v_num_heads") : keyHeads;
  auto getShared = [&](size_t input, int64_t count) {
    Tensor x = splitHeads(n.getRanked(input, 3, 3), count);
    return heads == keyHeads ? x
                             : repeat(x,
                                      integers(n.getBuilder(), getI64(n), {},
                                               heads / keyHeads),
                                      1);
  };
  Tensor query = getShared(0, n.getPositiveInt("q_num_heads")),
         key = getShared(1, keyHeads);
  Tensor value = splitHeads(n.getRanked(2, 3, 3), heads);

  auto [decays, corrects] = n.choose<std::pair<bool, bool>>(
      "update_rule", {{"gated_delta", {true, true}},
                      {"linear", {false, false}},
                      {"gated", {true, false}},
                      {"delta", {false, true}}});
  LinearUpdate update;
  if (decays)
    update.decay = splitHeads(n.getRanked(4, 3, 3), heads);
  if (corrects)
    update.rate = expandDims(swapAxes(n.getRanked(5, 3, 3), 1, 2), 3);
  Tensor state = n.has(3) ? n[3]
                          : zeros(n.getBuilder(), key.getElementType(),
                                  {Size::of(key, 0), heads, Size::of(key, 3),
                                   Size::of(value, 3)});
  Tensors results = linearAttention(query, key, value, state, update);
  double scale = n.getFloat("scale", 0);
  results[0] = mergeHeads(results[0]) *
               (scale != 0 ? Operand(scale) : getDefaultScale(key));
  return results;
}

static Tensor translateRotaryEmbedding(Node &n) {
  Tensor x = getHeads(n, 0, "num_heads");
  auto getTable = [&](size_t input) {
    return expandDims(n.has(3) ? gather(n[input], n[3]) : n[input], 1);
  };
  // The tables say how much of a head turns.
  n.ignore({"rotary_embedding_dim"});
  Tensor turned =
      rotatePairs(x, getTable(1), getTable(2), n.getFlag("interleaved"));
  return n[0].getRank() == 3 ? mergeHeads(turned) : turned;
}

void latebind::onnx::addAttentionOps(OpTable &ops) {
  ops.add("Attention",
          [](Node &n) { return AttentionTranslation(n).finish(); });
  ops.addFormula("LinearAttention", translateLinearAttention, {0, 3});
  ops.addFormula("RotaryEmbedding", translateRotaryEmbedding);
}
