//===- Attention.cpp - What attention means -------------------------------===//

#include "Decompositions.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// Multiplies each head of `rows` by the head of `shared` that serves it. The
/// heads that share one become one taller matrix, so `shared` is not copied.
static Tensor multiplyHeads(Tensor rows, Tensor shared, bool transposeShared,
                            int64_t headsPerKey) {
  if (headsPerKey == 1)
    return matmul(rows, shared, /*transposeLhs=*/false, transposeShared);
  auto withHeads = [](Tensor x, Tensor heads, Tensor height) {
    Tensors sizes = sizesOf(x);
    if (x.getBuilder().hasError())
      return x;
    sizes.end()[-3] = heads;
    sizes.end()[-2] = height;
    return reshape(x, sizes);
  };
  Tensor heads = sizeOf(rows, -3), height = sizeOf(rows, -2);
  Tensor sharedHeads = sizeOf(shared, -3);
  Tensor stacked = withHeads(rows, sharedHeads, height * headsPerKey);
  return withHeads(
      matmul(stacked, shared, /*transposeLhs=*/false, transposeShared), heads,
      height);
}

static Tensor scaleScores(AttentionOp op, Tensor scores, Tensor query) {
  if (std::optional<double> scale = op.getStaticScale())
    return *scale == 1 ? scores : scores * *scale;
  return scores /
         sqrt(convert(maximum(sizeOf(query, -1), 1), query.getElementType()));
}

/// Returns `[queries, keys]`, true where the key is not after the query.
static Tensor buildCausalMask(Tensor scores) {
  Tensor queries = sizeOf(scores, -2), keys = sizeOf(scores, -1);
  Tensor positions = expandDims(range(0, queries) + (keys - queries), 1);
  return range(0, keys) <= positions;
}

static Tensor decomposeAttention(GraphBuilder &b, AttentionOp op) {
  Tensor query = b.wrap(op.getQuery());
  Tensor scores = multiplyHeads(query, b.wrap(op.getKey()),
                                /*transposeShared=*/true, op.getHeadsPerKey());
  scores = scaleScores(op, scores, query);
  if (op.getBias())
    scores = scores + b.wrap(op.getBias());

  std::optional<Tensor> mask = b.wrapIfPresent(op.getMask());
  if (op.getCausal())
    mask = mask ? *mask & buildCausalMask(scores) : buildCausalMask(scores);
  if (mask)
    scores = select(*mask, scores, op.getMaskedScoreOrDefault());
  Tensor weights = softmax(scores);
  if (op.zeroesMasked())
    weights = select(*mask, weights, 0);
  return multiplyHeads(weights, b.wrap(op.getValue()),
                       /*transposeShared=*/false, op.getHeadsPerKey());
}

void late::attachAttention(MLIRContext &context) {
  attachDecompositions<decomposeAttention>(context);
}
