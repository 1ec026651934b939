//===- Levels.cpp - How ONNX stores quantized numbers ---------------------===//

#include "Levels.h"

#include "../Known.h"
#include "Conventions.h"

#include "latebind/Dialect/Late/Builder/Checks.h"
#include "latebind/Dialect/Late/Builder/Quantization.h"
#include "latebind/Dialect/Late/Builder/Rearrange.h"
#include "latebind/Dialect/Late/Builder/Reductions.h"
#include "latebind/Support/MlirTypes.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

Quantization Quantization::read(Node &n, size_t scale, size_t zeroPoint,
                                Type type) {
  return {foldConvert(n[scale], getF32(n)),
          n.has(zeroPoint) ? n.getLevels(zeroPoint)
                           : Operand(0).build(n.getBuilder(), type)};
}

Quantization Quantization::span(Tensor x) {
  GraphBuilder &b = x.getBuilder();
  Tensor low = minimum(reduce(Reduction::Min, x, std::nullopt), 0),
         high = maximum(reduce(Reduction::Max, x, std::nullopt), 0);
  Tensor scale = select(equal(low, high), 1, (high - low) / UINT8_MAX);
  Tensor zero = Operand(0).build(b, getModelType(b.getContext(), DType::U8));
  return {scale, graph::quantize(-low, scale, zero)};
}

Quantization Quantization::along(Node &n, int64_t axis, Tensor x) const {
  return {fitParameter(n, scale, axis, x), fitParameter(n, zeroPoint, axis, x)};
}

Tensor Quantization::quantize(Tensor x,
                              const std::optional<Integers> &range) const {
  return graph::quantize(x, scale, zeroPoint, range);
}

Tensor Quantization::dequantize(Tensor levels) const {
  return graph::dequantize(levels, scale, zeroPoint);
}

Tensor latebind::onnx::fitParameter(Node &n, Tensor parameter, int64_t axis,
                                    Tensor x) {
  if (parameter.getRank() == 0)
    return parameter;
  if (productOf(Size::allOf(parameter)).getStatic() == 1)
    return reshape(parameter, Integers());
  if (parameter.getRank() > 1)
    return parameter;
  axis = n.wrapAxis(axis, x.getRank());
  requireSizes(parameter, Size::of(parameter, 0), Size::of(x, axis),
               "a scale or zero point does not fit its axis");
  return appendUnitDims(parameter,
                        std::max<int64_t>(x.getRank() - 1 - axis, 0));
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

Size latebind::onnx::countBlocks(const Size &size, int64_t blockSize) {
  return (size + (blockSize - 1)) / blockSize;
}

Tensor latebind::onnx::convertInBlocks(Tensor x, const Quantization &blocks,
                                       int64_t axis, int64_t blockSize,
                                       Conversion convert) {
  SizeList shape = Size::allOf(x);
  if (x.getBuilder().hasError())
    return x;
  Size length = shape[axis];
  // A block that is longer than the axis would only add padding.
  if (std::optional<int64_t> known = length.getStatic(); known > 0)
    blockSize = std::min(blockSize, *known);
  Size count = countBlocks(length, blockSize), padded = count * blockSize;
  auto withAxis = [&](ArrayRef<Size> sizes) {
    return join({ArrayRef(shape).take_front(axis), sizes,
                 ArrayRef(shape).drop_front(axis + 1)});
  };
  auto fit = [&](Tensor parameter) {
    if (parameter.getRank() == 0)
      return parameter;
    requireSizes(parameter, Size::allOf(parameter), withAxis(count),
                 "a scale or zero point does not fit the blocks");
    return expandDims(parameter, axis + 1);
  };
  bool isWhole = (padded - length).getStatic() == 0;
  Tensor cut = reshape(isWhole ? x : padEnd(x, axis, padded - length),
                       withAxis({count, blockSize}));
  Tensor result =
      reshape(convert(cut, {fit(blocks.scale), fit(blocks.zeroPoint)}),
              withAxis(padded));
  return isWhole ? result : crop(result, axis, Size(0), length);
}

Tensor latebind::onnx::dequantizeBlocks(Tensor levels,
                                        const Quantization &blocks,
                                        int64_t axis, int64_t blockSize) {
  return convertInBlocks(
      levels, blocks, axis, blockSize,
      [](Tensor cut, const Quantization &own) { return own.dequantize(cut); });
}

//===----------------------------------------------------------------------===//
// Several levels in a byte
//===----------------------------------------------------------------------===//

Tensor latebind::onnx::unpackLevels(Tensor bytes, int64_t bits,
                                    const Size &count) {
  SizeList shape = Size::allOf(bytes);
  if (bits == 8 || shape.empty())
    return bytes;
  Tensors parts;
  for (int64_t shift = 0; shift < 8; shift += bits)
    parts.push_back(floorMod(floorDiv(bytes, 1 << shift), 1 << bits));
  shape.back() = shape.back() * parts.size();
  return sliceAxis(reshape(stack(parts, -1), shape), -1,
                   Slice::range({}, Operand(count)));
}

Tensor latebind::onnx::toNibbles(Tensor levels) {
  Type byte = getModelType(levels.getBuilder().getContext(), DType::U8);
  return levels.getElementType() == byte ? levels : convert(levels + 8, byte);
}

Tensor latebind::onnx::packNibbles(Tensor nibbles) {
  if (nibbles.getStaticSize(-1).value_or(0) % 2 != 0)
    nibbles = padEnd(nibbles, -1, 1);
  return sliceAxis(nibbles, -1, Slice::range(0, {}, 2)) +
         sliceAxis(nibbles, -1, Slice::range(1, {}, 2)) * 16;
}

int64_t latebind::onnx::getBits(Node &n) {
  int64_t bits = n.getInt("bits", 4);
  return n.require(bits == 2 || bits == 4 || bits == 8,
                   "bits must be 2, 4 or 8")
             ? bits
             : 8;
}
