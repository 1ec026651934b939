//===- Levels.h - How ONNX stores quantized numbers -------------*- C++ -*-===//

#ifndef LATEBIND_LIB_IMPORT_ONNX_OPS_LEVELS_H
#define LATEBIND_LIB_IMPORT_ONNX_OPS_LEVELS_H

#include "../Node.h"

#include "latebind/Dialect/Late/Builder/Size.h"

namespace latebind::onnx {

/// What relates levels to the floats that they stand for.
struct Quantization {
  /// Reads two inputs of `n`. If the second is absent, it is zeros of `type`.
  static Quantization read(Node &n, size_t scale, size_t zeroPoint,
                           mlir::Type type);
  /// Returns the scale and zero point that spread `x` and 0 over a byte.
  static Quantization span(Tensor x);

  /// Makes vectors broadcast along one axis of `x`, which may be negative.
  Quantization along(Node &n, int64_t axis, Tensor x) const;

  Tensor quantize(Tensor x, const std::optional<Integers> &range = {}) const;
  Tensor dequantize(Tensor levels) const;

  /// The scale is f32, as is the arithmetic of ONNX Runtime on any levels.
  Tensor scale, zeroPoint;
};

/// Makes a vector broadcast along one axis of `x`. A tensor of one element
/// becomes a scalar, and any other is left as it is.
Tensor fitParameter(Node &n, Tensor parameter, int64_t axis, Tensor x);

using Conversion = mlir::function_ref<Tensor(Tensor, const Quantization &)>;

/// Applies `convert` to `x`, where `blocks` has a scale and a zero point for
/// each run of `blockSize` elements along `axis`.
Tensor convertInBlocks(Tensor x, const Quantization &blocks, int64_t axis,
                       int64_t blockSize, Conversion convert);
Tensor dequantizeBlocks(Tensor levels, const Quantization &blocks, int64_t axis,
                        int64_t blockSize);
/// Rounds up.
graph::Size countBlocks(const graph::Size &size, int64_t blockSize);

/// Splits each byte along the last dim into levels of `bits`, the lowest first,
/// and keeps `count` of them.
Tensor unpackLevels(Tensor bytes, int64_t bits, const graph::Size &count);
/// Makes levels of 4 bits unsigned, by adding 8 to signed ones.
Tensor toNibbles(Tensor levels);
/// Joins each two nibbles along the last dim, whose size must be static.
Tensor packNibbles(Tensor nibbles);
/// Reads the attribute that gives the width of such levels.
int64_t getBits(Node &n);

} // namespace latebind::onnx

#endif // LATEBIND_LIB_IMPORT_ONNX_OPS_LEVELS_H
