//===- QuantizedLayers.cpp - Ops that take levels -------------------------===//
//
// Each is translated as the op on floats or integers that it stands for.
// `-late-form-narrow-products` later moves the products back onto the levels.
//
//===----------------------------------------------------------------------===//

#include "../Translator.h"
#include "Conventions.h"
#include "Levels.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Math.h"
#include "latebind/Dialect/Late/Builder/Quantization.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

/// The axes along which an operand of a product may have several scales.
static constexpr int64_t kRows = -2, kColumns = -1, kFilters = 0;

/// Returns what the levels in one input stand for, given two other inputs.
static Tensor decode(Node &n, size_t input, size_t scale, size_t zeroPoint,
                     int64_t axis) {
  Tensor levels = n[input];
  return Quantization::read(n, scale, zeroPoint, levels.getElementType())
      .along(n, axis, levels)
      .dequantize(levels);
}

/// The same, where the scale and the zero point follow the levels.
static Tensor decode(Node &n, size_t input, int64_t axis = kColumns) {
  return decode(n, input, input + 1, input + 2, axis);
}

/// Quantizes `x` by the input `scale` and the zero point after it. Without
/// that, the levels have the type of the input `like`.
static Tensor encode(Node &n, Tensor x, size_t scale, size_t like = 0) {
  return Quantization::read(n, scale, scale + 1, n[like].getElementType())
      .along(n, kColumns, x)
      .quantize(x);
}

static Tensor apply(Node &n, StringRef op, const Data &inputs,
                    std::optional<int64_t> opset = {}) {
  return n.getTranslator().toTensor(n.translateAs(op, inputs, opset).front());
}

/// The same, for a node that may say that its channels are last.
static Tensor applyToImages(Node &n, StringRef op, Tensor images,
                            Data inputs = {}) {
  bool areLast = n.getFlag("channels_last");
  inputs.insert(inputs.begin(), areLast ? toChannelsFirst(images) : images);
  Tensor result = apply(n, op, inputs);
  return areLast ? toChannelsLast(result) : result;
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// Returns one of two factors in i32. Their zero points follow them both.
static Tensor center(Node &n, size_t input, int64_t axis) {
  Tensor levels = n[input];
  return n.has(input + 2)
             ? centerLevels(levels, fitParameter(n, n[input + 2], axis, levels))
             : toI32(levels);
}

/// A bias of i32 has the scale of the sums that it is added to.
static Datum decodeBias(Node &n, size_t input, double factor = 1) {
  if (!n.has(input))
    return {};
  Tensor bias = n[input],
         scale = convert(n.getScalar(1), getF32(n)) * convert(n[4], getF32(n));
  return dequantize(bias, factor == 1 ? scale : scale * factor,
                    Operand(0).buildLike(bias));
}

static Tensor translateQLinearConv(Node &n) {
  return encode(n,
                applyToImages(n, "Conv", decode(n, 0),
                              {decode(n, 3, kFilters), decodeBias(n, 8)}),
                6);
}

static Tensor translateQGemm(Node &n) {
  Tensor sums =
      apply(n, "Gemm",
            {decode(n, 0), decode(n, 3, n.getFlag("transB") ? kRows : kColumns),
             decodeBias(n, 6, n.getFloat("alpha", 1))});
  return n.has(7) ? encode(n, sums, 7) : sums;
}

static Tensor multiplyAndAdd(Node &n, Tensor lhs, Tensor rhs, size_t bias) {
  Tensor product = apply(n, "MatMul", {lhs, rhs});
  return n.has(bias) ? product + convert(n[bias], getF32(n)) : product;
}

static Tensor translateDynamicMatMul(Node &n) {
  Tensor x = n[0];
  Quantization own = Quantization::span(x);
  return multiplyAndAdd(n, own.dequantize(own.quantize(x)), decode(n, 1), 4);
}

static Tensor translateMatMulToFloat(Node &n) {
  return convert(multiplyAndAdd(n, decode(n, 0, 2, 4, kRows),
                                decode(n, 1, 3, 5, kColumns), 6),
                 n[2].getElementType());
}

static void addProducts(OpTable &ops) {
  ops.add("ConvInteger", [](Node &n) {
    return apply(n, "Conv", {center(n, 0, kColumns), center(n, 1, kFilters)});
  });
  ops.add("MatMulInteger", [](Node &n) {
    return apply(n, "MatMul", {center(n, 0, kRows), center(n, 1, kColumns)});
  });
  ops.add("QLinearConv", translateQLinearConv);
  ops.add("QLinearMatMul", [](Node &n) {
    return encode(n, apply(n, "MatMul", {decode(n, 0, kRows), decode(n, 3)}),
                  6);
  });
  ops.add("com.microsoft.DynamicQuantizeMatMul", translateDynamicMatMul);
  ops.add("com.microsoft.MatMulIntegerToFloat", translateMatMulToFloat);
  ops.add("com.microsoft.QGemm", translateQGemm);
  ops.add("com.microsoft.QLinearConv", translateQLinearConv);
}

//===----------------------------------------------------------------------===//
// Other layers
//===----------------------------------------------------------------------===//

static Data translateQAttention(Node &n) {
  return n.translateAs("com.microsoft.Attention",
                       {decode(n, 0, 3, 6, kColumns),
                        decode(n, 1, 4, 7, kColumns), n.getDatum(2),
                        n.getDatum(5), n.getDatum(8)});
}

static Data translateQEmbedLayerNorm(Node &n) {
  constexpr size_t kLevels = 2, kMask = 7, kScales = 8, kZeroPoints = 13;
  Data inputs = {n.getDatum(0), n.getDatum(1)};
  for (size_t item : llvm::seq(kMask - kLevels))
    inputs.push_back(n.has(kLevels + item)
                         ? decode(n, kLevels + item, kScales + item,
                                  kZeroPoints + item, kColumns)
                         : Datum());
  inputs.push_back(n.getDatum(kMask));
  return n.translateAs("com.microsoft.EmbedLayerNormalization", inputs);
}

static Tensor translateQLinearConcat(Node &n) {
  Data parts = decode(n, 2);
  for (size_t input = 5; input < n.countInputs(); input += 3)
    parts.emplace_back(decode(n, input));
  return encode(n, apply(n, "Concat", parts), 0, /*like=*/2);
}

/// ONNX Runtime multiplies by a whole number of levels.
static Tensor translateQLinearSoftmax(Node &n) {
  Tensor shares = apply(n, "Softmax", decode(n, 0), n.getPositiveInt("opset"));
  Quantization output = Quantization::read(n, 3, 4, n[0].getElementType());
  output.scale = 1 / floor(1 / output.scale);
  return output.along(n, kColumns, shares).quantize(shares);
}

void latebind::onnx::addQuantizedLayerOps(OpTable &ops) {
  addProducts(ops);
  auto addLinear = [&](StringRef op, Translation translation) {
    ops.add(("com.microsoft.QLinear" + op).str(), std::move(translation));
  };
  for (StringRef op : {"LeakyRelu", "ReduceMean", "Sigmoid"})
    addLinear(
        op, [op](Node &n) { return encode(n, apply(n, op, decode(n, 0)), 3); });
  for (StringRef op : {"AveragePool", "GlobalAveragePool"})
    addLinear(op, [op](Node &n) {
      return encode(n, applyToImages(n, op, decode(n, 0)), 3);
    });
  for (StringRef op : {"Add", "Mul"})
    addLinear(op, [op](Node &n) {
      return encode(n, apply(n, op, {decode(n, 0), decode(n, 3)}), 6);
    });
  addLinear("Concat", translateQLinearConcat);
  addLinear("Softmax", translateQLinearSoftmax);
  addLinear("Where", [](Node &n) {
    return encode(n, apply(n, "Where", {n[0], decode(n, 1), decode(n, 4)}), 7,
                  /*like=*/1);
  });
  ops.add("com.microsoft.NhwcMaxPool", [](Node &n) {
    return toChannelsLast(apply(n, "MaxPool", toChannelsFirst(n[0])));
  });
  ops.add("com.microsoft.QAttention", translateQAttention);
  ops.add("com.microsoft.QEmbedLayerNormalization", translateQEmbedLayerNorm);
}
