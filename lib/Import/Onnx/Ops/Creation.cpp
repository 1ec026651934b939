//===- Creation.cpp - Constants, ranges and random numbers ----------------===//

#include "../Known.h"
#include "../Translator.h"
#include "Conventions.h"
#include "OpTable.h"

#include "latebind/Dialect/Late/Builder/Creation.h"
#include "latebind/Dialect/Late/Builder/Random.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;
using namespace latebind::onnx;

static Data translateConstant(Node &n) {
  GraphBuilder &builder = n.getBuilder();
  if (const auto *value = n.findAttribute("value", AttributeProto::TENSOR))
    return {Stored{&value->t(), /*isInitializer=*/false}};
  if (std::optional<double> number = n.findFloat("value_float"))
    return floats(builder, getF32(n), {}, *number);
  if (const auto *list =
          n.findAttribute("value_floats", AttributeProto::FLOATS))
    return floats(
        builder, getF32(n), list->floats_size(),
        SmallVector<double>(list->floats().begin(), list->floats().end()));
  if (const auto *number = n.findAttribute("value_int", AttributeProto::INT))
    return integers(builder, getI64(n), {}, number->i());
  if (std::optional<Integers> list = n.findInts("value_ints"))
    return integers(builder, getI64(n), static_cast<int64_t>(list->size()),
                    *list);
  n.refuseUnreadAttributes();
  return n.fail("it has no value");
}

static Tensor translateConstantOfShape(Node &n) {
  const auto *value = n.findAttribute("value", AttributeProto::TENSOR);
  return fill(value ? reshape(n.getTranslator().getInitializers().useAsConstant(
                                  value->t()),
                              Integers())
                    : floats(n.getBuilder(), getF32(n), {}, 0),
              n[0]);
}

static Tensor translateEyeLike(Node &n) {
  Tensor x = n.getRanked(0, 2, 2);
  Tensor offsets = positionsAlong(x, 1) - expandDims(positionsAlong(x, 0), 1);
  return convert(equal(convert(offsets, getI64(n)), n.getInt("k", 0)),
                 n.getType("dtype", x.getElementType()));
}

/// A range that leads away from its limit is empty.
static Tensor translateRange(Node &n) {
  n.ignore({"stash_type"});
  Tensor start = n.getScalar(0), limit = n.getScalar(1), delta = n.getScalar(2);
  if (start.getElementType().isFloat())
    return progression(start, delta,
                       convert(relu(ceil((limit - start) / delta)), getI64(n)));
  Tensor rises =
      foldCompare(Comparison::Greater, delta, Operand(0).buildLike(delta));
  return range(start,
               foldSelect(rises, maximum(limit, start), minimum(limit, start)),
               delta);
}

static Tensor translateOneHot(Node &n) {
  Tensor depth = foldConvert(n.getScalar(1), getI64(n));
  Tensor values = setShape(n[2], {{2}});
  return oneHot(wrapIndices(convert(n[0], getI64(n)), depth), depth,
                slice(values, Slice::at(1)), slice(values, Slice::at(0)),
                n.getInt("axis", -1));
}

//===----------------------------------------------------------------------===//
// Random numbers
//===----------------------------------------------------------------------===//

/// ONNX leaves the generator open, so a seed only picks another stream.
static Tensor drawKey(Node &n) {
  auto seed =
      llvm::bit_cast<int32_t>(static_cast<float>(n.getFloat("seed", 0)));
  return n.getTranslator().getInitializers().drawKey() +
         seed * (int64_t(1) << 32);
}

static Tensor drawUniform(Node &n, const Sizes &shape, Type type) {
  auto get = [&](StringRef name, float fallback) {
    return floats(n.getBuilder(), type, {}, n.getFloat(name, fallback));
  };
  return randomUniform(drawKey(n), shape, get("low", 0), get("high", 1));
}

static Tensor drawNormal(Node &n, const Sizes &shape, Type type) {
  auto get = [&](StringRef name, float fallback) {
    return floats(n.getBuilder(), type, {}, n.getFloat(name, fallback));
  };
  Tensor key = drawKey(n), otherKey = drawKey(n);
  return randomNormal(key, otherKey, shape, get("mean", 0), get("scale", 1));
}

static Tensor translateBernoulli(Node &n) {
  Tensor chances = n[0];
  Type type = chances.getElementType();
  return convert(random(drawKey(n), shapeOf(chances), type) < chances,
                 n.getType("dtype", type));
}

void latebind::onnx::addCreationOps(OpTable &ops) {
  ops.add("Bernoulli", translateBernoulli);
  ops.add("Constant", translateConstant);
  ops.add("ConstantOfShape", translateConstantOfShape);
  ops.add("EyeLike", translateEyeLike);
  ops.add("OneHot", translateOneHot);
  ops.addFormula("Range", translateRange);
  for (const auto &op : {std::pair("RandomNormal", &drawNormal),
                         std::pair("RandomUniform", &drawUniform)}) {
    ops.add(op.first, [draw = op.second](Node &n) {
      std::optional<Integers> shape = n.findInts("shape");
      n.require(shape.has_value(), "attribute 'shape' is missing");
      return draw(n, shape.value_or(Integers()), n.getType("dtype", getF32(n)));
    });
    ops.add(std::string(op.first) + "Like", [draw = op.second](Node &n) {
      return draw(n, shapeOf(n[0]), n.getType("dtype", n[0].getElementType()));
    });
  }
}
