//===- Attention.cpp - Attention ------------------------------------------===//

#include "latebind/Dialect/Late/Builder/Attention.h"

#include "latebind/Dialect/Late/Builder/ControlFlow.h"
#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Indexing.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Dialect/Late/Builder/Slicing.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::attention(Tensor query, Tensor key, Tensor value,
                        const AttentionOptions &options) {
  GraphBuilder &builder = query.getBuilder();
  return builder.create<AttentionOp>(
      query.getElementType(), query, key, value, options.bias, options.mask,
      builder.getFloatAttr(options.scale), options.isCausal,
      options.headsPerKey, /*maskedScore=*/FloatAttr(), /*keepMasked=*/false);
}

Tensors graph::linearAttention(Tensor query, Tensor key, Tensor value,
                               Tensor state, const LinearUpdate &update) {
  Size batch = Size::of(key, 0), heads = Size::of(key, 1),
       length = Size::of(key, 2);
  Size queryHeads = Size::of(query, 1), width = Size::of(value, 3);
  auto step = [&](Tensor turn, ArrayRef<Tensor> now) {
    auto getRow = [&](Tensor x) { return expandDims(gather(x, turn, 2), 2); };
    Tensor held = now[0], row = getRow(key), added = getRow(value);
    if (update.decay)
      held = held * swapAxes(exp(getRow(*update.decay)), 2, 3);
    if (update.rate)
      added = getRow(*update.rate) * (added - matmul(row, held));
    held = held + swapAxes(row, 2, 3) * added;
    Tensor results = matmul(
        reshape(getRow(query), {batch, heads, -1, Size::of(key, 3)}), held);
    return Tensors{held,
                   scatterRows(now[1], turn,
                               reshape(results, {batch, queryHeads, width}))};
  };
  Tensor blank = zeros(query.getBuilder(), query.getElementType(),
                       {length, batch, queryHeads, width});
  Tensors last =
      forLoop(length.toScalar(query.getBuilder(), 32), {state, blank}, step);
  return {permute(last[1], {1, 2, 0, 3}), last[0]};
}

Tensor graph::rotatePairs(Tensor x, Tensor cosines, Tensor sines,
                          bool isInterleaved) {
  Size width = Size::of(cosines, -1) * 2;
  Tensors parts = split(x, -1, {width, -1});
  Tensors pairs = isInterleaved
                      ? Tensors{sliceAxis(parts[0], -1, Slice::range(0, {}, 2)),
                                sliceAxis(parts[0], -1, Slice::range(1, {}, 2))}
                      : splitEvenly(parts[0], -1, 2);
  Tensors turned = {pairs[0] * cosines - pairs[1] * sines,
                    pairs[0] * sines + pairs[1] * cosines};
  if (isInterleaved)
    turned = {reshape(stack(turned, -1), shapeOf(parts[0]))};
  if (parts[1].getStaticSize(-1) != 0)
    turned.push_back(parts[1]);
  return concat(turned, -1);
}
