//===- Quantization.cpp - Floats as levels of a scale ---------------------===//

#include "latebind/Dialect/Late/Builder/Quantization.h"

#include "latebind/Dialect/Late/Builder/Math.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::quantize(Tensor x, Tensor scale, Tensor zeroPoint,
                       const std::optional<SmallVector<int64_t>> &range) {
  GraphBuilder &b = x.getBuilder();
  return b.create<QuantizeOp>(zeroPoint.getElementType(), x, scale, zeroPoint,
                              b.getListAttr(range));
}

Tensor graph::dequantize(Tensor levels, Tensor scale, Tensor zeroPoint) {
  return levels.getBuilder().create<DequantizeOp>(scale.getElementType(),
                                                  levels, scale, zeroPoint);
}

Tensor graph::centerLevels(Tensor levels, Tensor zeroPoint) {
  Tensor wide = toI32(levels);
  return wide - toI32(zeroPoint);
}

Tensor graph::groupedMatmul(Tensor x, Tensor weights, Tensor scales,
                            int64_t group, bool roundsInput) {
  GraphBuilder &b = x.getBuilder();
  Type own = x.getElementType(), f32 = b.getOpBuilder().getF32Type();
  return convert(b.create<GroupedMatmulOp>(f32,
                                           own.isFloat() ? convert(x, f32) : x,
                                           weights, scales, group, roundsInput),
                 own);
}
