//===- Attention.cpp - Attention ------------------------------------------===//

#include "latebind/Dialect/Late/Builder/Attention.h"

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
