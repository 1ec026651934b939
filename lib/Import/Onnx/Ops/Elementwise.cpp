//===- Elementwise.cpp - Arithmetic, logic and activations ----------------===//

#include "../Known.h"
#include "Conventions.h"
#include "Idioms.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Activations.h"
#include "latebind/Dialect/Late/Builder/Layers.h"
#include "latebind/Dialect/Late/Builder/Math.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

static Tensor divide(Tensor lhs, Tensor rhs) {
  if (lhs.getElementType().isFloat())
    return lhs / rhs;
  // Inference follows a division that rounds down.
  return lhs.getElementType().isUnsignedInteger() ||
                 (isNonNegative(lhs) && isNonNegative(rhs))
             ? floorDiv(lhs, rhs)
             : truncateDiv(lhs, rhs);
}

static Tensor translatePow(Node &n) {
  Tensor base = n[0], exponent = n[1];
  Type type = base.getElementType();
  if (type.isFloat())
    return graph::pow(base, foldConvert(exponent, type));
  if (!exponent.getElementType().isFloat())
    return integerPow(base, convert(exponent, type));
  Type wide = n.getBuilder().getOpBuilder().getF64Type();
  return convert(graph::pow(convert(base, wide), convert(exponent, wide)),
                 type);
}

static Tensor translateClip(Node &n) {
  Tensor x = n[0];
  auto getBound = [&](StringRef name, size_t input) -> std::optional<Tensor> {
    if (std::optional<double> number = n.findFloat(name))
      return Operand(*number).buildLike(x);
    return n.has(input) ? std::optional(n.getScalar(input)) : std::nullopt;
  };
  std::optional<Tensor> low = getBound("min", 1), high = getBound("max", 2);
  auto is = [](std::optional<Tensor> bound, double number) {
    return bound && findFloats(*bound) == SmallVector<double>{number};
  };
  if (is(low, 0) && is(high, 6))
    return relu6(x);
  x = low ? maximum(x, *low) : x;
  return high ? minimum(x, *high) : x;
}

static Tensor translateIsInf(Node &n) {
  Tensor x = n[0];
  bool isAbove = n.getFlag("detect_positive", true),
       isBelow = n.getFlag("detect_negative", true);
  if (isAbove && isBelow)
    return equal(abs(x), kInfinity);
  return isAbove   ? equal(x, kInfinity)
         : isBelow ? equal(x, -kInfinity)
                   : x > kInfinity;
}

static Tensor translateGelu(Node &n) {
  return gelu(n[0],
              n.choose<bool>("approximate", {{"none", false}, {"tanh", true}}));
}

static Tensor translateSwish(Node &n) {
  Tensor x = n[0];
  double alpha = n.getFloat("alpha", 1);
  return alpha == 1 ? silu(x) : swish(x, Operand(alpha).buildLike(x));
}

static Tensor translateShrink(Node &n) {
  Tensor x = n[0];
  double bias = n.getFloat("bias", 0), bound = n.getFloat("lambd", 0.5);
  n.require(x.getElementType().isFloat(), "only floats are implemented");
  return select(x < -bound, x + bias, select(x > bound, x - bias, 0));
}

static Data translateDropout(Node &n) {
  n.ignore({"seed", "ratio"});
  n.require(!n.has(2) || n.getKnownInteger(2) == 0,
            "training_mode is not implemented");
  Tensor x = n[0];
  if (!n.wants(1))
    return x;
  Type type = n.getOpset() < 10 ? x.getElementType()
                                : n.getBuilder().getOpBuilder().getI1Type();
  return {x, fill(Operand(1).build(n.getBuilder(), type), shapeOf(x))};
}

/// The attributes matter only to floats of 8 bits.
static Tensor translateCast(Node &n, Type type) {
  n.ignore({"saturate", "round_mode"});
  return foldConvert(n[0], type);
}

static Tensor combineInputs(Node &n, Tensor (*combine)(Operand, Operand)) {
  Tensor result = n[0];
  for (size_t input = 1; input < n.countInputs(); ++input)
    result = combine(result, n[input]);
  return result;
}

static void addActivations(OpTable &ops) {
  ops.addFormula("Celu", [](Node &n) {
    double alpha = n.getFloat("alpha", 1);
    return alpha * elu(n[0] / alpha);
  });
  ops.addFormula("Elu",
                 [](Node &n) { return elu(n[0], n.getFloat("alpha", 1)); });
  ops.addFormula("GeGLU", [](Node &n) { return translateGelu(n) * n[1]; });
  ops.addFormula("Gelu", translateGelu);
  ops.addFormula("HardSigmoid", [](Node &n) {
    return hardSigmoid(n[0], n.getFloat("alpha", 0.2F),
                       n.getFloat("beta", 0.5));
  });
  ops.addFormula("HardSwish", [](Node &n) {
    return n[0] * hardSigmoid(n[0], 1.0 / 6, 0.5);
  });
  ops.addFormula("LeakyRelu", [](Node &n) {
    return leakyRelu(n[0], n.getFloat("alpha", 0.01F));
  });
  ops.addFormula("PRelu", [](Node &n) { return parametricRelu(n[0], n[1]); });
  ops.addFormula("Selu", [](Node &n) {
    return n.getFloat("gamma", 1.05070102F) *
           elu(n[0], n.getFloat("alpha", 1.67326319F));
  });
  ops.addFormula("Shrink", translateShrink);
  ops.addFormula("SwiGLU", [](Node &n) { return translateSwish(n) * n[1]; });
  ops.addFormula("Swish", translateSwish);
  ops.addFormula("ThresholdedRelu", [](Node &n) {
    return select(n[0] > n.getFloat("alpha", 1), n[0], 0);
  });
}

void latebind::onnx::addElementwiseOps(OpTable &ops) {
  const std::pair<StringRef, Tensor (*)(Tensor)> unary[] = {
      {"Acos", graph::acos},
      {"Acosh", graph::acosh},
      {"Asin", graph::asin},
      {"Asinh", graph::asinh},
      {"Atan", graph::atan},
      {"Atanh", graph::atanh},
      {"Ceil", graph::ceil},
      {"Cos", graph::cos},
      {"Cosh", graph::cosh},
      {"Erf", graph::erf},
      {"Exp", graph::exp},
      {"Expm1", graph::expm1},
      {"Floor", graph::floor},
      {"Log", graph::log},
      {"Log1p", graph::log1p},
      {"Mish", mish},
      {"Neg", neg},
      {"Not", foldNot},
      {"Relu", relu},
      {"Round", graph::round},
      {"Sigmoid", sigmoid},
      {"Sign", sign},
      {"Sin", graph::sin},
      {"Sinh", graph::sinh},
      {"Softplus", softplus},
      {"Softsign", softsign},
      {"Sqrt", graph::sqrt},
      {"Tan", graph::tan},
      {"Tanh", graph::tanh}};
  for (const auto &op : unary)
    ops.addFormula(op.first,
                   [build = op.second](Node &n) { return build(n[0]); });

  const std::pair<StringRef, Tensor (*)(Operand, Operand)> variadic[] = {
      {"Add", add}, {"Max", maximum}, {"Min", minimum},
      {"Mul", mul}, {"Sub", sub},     {"Sum", add},
  };
  for (const auto &op : variadic)
    ops.addFormula(op.first, [build = op.second](Node &n) {
      return combineInputs(n, build);
    });

  const std::pair<StringRef, Comparison> comparisons[] = {
      {"Equal", Comparison::Equal},
      {"Greater", Comparison::Greater},
      {"GreaterOrEqual", Comparison::GreaterEqual},
      {"Less", Comparison::Less},
      {"LessOrEqual", Comparison::LessEqual},
      {"Xor", Comparison::NotEqual}};
  for (const auto &op : comparisons)
    ops.add(op.first, [kind = op.second](Node &n) {
      return foldCompare(kind, n[0], n[1]);
    });

  ops.addFormula("Abs", [](Node &n) {
    return n[0].getElementType().isUnsignedInteger() ? n[0] : abs(n[0]);
  });
  ops.add("And", [](Node &n) { return foldAnd(n[0], n[1]); });
  ops.add("BitwiseAnd", [](Node &n) { return bitwiseAnd(n[0], n[1]); });
  ops.add("BitwiseNot", [](Node &n) {
    return bitwiseXor(n[0], Operand(-1).buildLike(n[0]));
  });
  ops.add("BitwiseOr", [](Node &n) { return bitwiseOr(n[0], n[1]); });
  ops.add("BitwiseXor", [](Node &n) { return bitwiseXor(n[0], n[1]); });
  ops.add("BitShift", [](Node &n) {
    n.require(!n[0].getElementType().isFloat(), "it needs integers");
    return n.choose<decltype(&shiftLeft)>(
        "direction", {{"LEFT", shiftLeft}, {"RIGHT", shiftRight}})(n[0], n[1]);
  });
  ops.add("Cast", [](Node &n) { return translateCast(n, n.getType("to")); });
  ops.add("CastLike",
          [](Node &n) { return translateCast(n, n[1].getElementType()); });
  ops.addFormula("Clip", translateClip);
  ops.addFormula("Div", [](Node &n) { return divide(n[0], n[1]); });
  ops.add("Dropout", translateDropout);
  ops.add("IsInf", translateIsInf);
  ops.add("IsNaN", [](Node &n) { return notEqual(n[0], n[0]); });
  ops.addFormula(
      "Mean", [](Node &n) { return combineInputs(n, add) / n.countInputs(); });
  ops.add("Mod", [](Node &n) {
    return n.getFlag("fmod") ? truncateMod(n[0], n[1]) : floorMod(n[0], n[1]);
  });
  ops.add("Or", [](Node &n) { return foldOr(n[0], n[1]); });
  ops.addFormula("Pow", translatePow);
  ops.addFormula("Reciprocal", [](Node &n) { return 1 / n[0]; });
  ops.addFormula("Where",
                 [](Node &n) {
                   return simplifyGuardedSoftmax(foldSelect(n[0], n[1], n[2]));
                 },
                 {1});
  addActivations(ops);
}
