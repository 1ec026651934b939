//===- Attention.cpp - Attention ------------------------------------------===//

#include "latebind/Dialect/Late/Builder/Attention.h"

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
