//===- Casts.cpp - Conversions that mind a type's range -------------------===//

#include "latebind/Dialect/Late/Builder/Casts.h"

#include "latebind/Dialect/Late/Builder/Elementwise.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

/// Returns how many bits of an integer type hold a value that is not negative.
static unsigned countValueBits(Type type) {
  return type.getIntOrFloatBitWidth() - !type.isUnsignedInteger();
}

/// Returns the lowest and the highest finite value of `type`, each rounded
/// toward zero in `format`. A float may have no value as near to a bound as an
/// integer has.
static std::pair<double, double>
getValueRange(Type type, const llvm::fltSemantics &format) {
  APFloat highest(format);
  if (auto real = dyn_cast<FloatType>(type)) {
    bool losesInfo = false;
    highest = APFloat::getLargest(real.getFloatSemantics());
    highest.convert(format, APFloat::rmTowardZero, &losesInfo);
    return {-highest.convertToDouble(), highest.convertToDouble()};
  }
  unsigned bits = countValueBits(type);
  highest.convertFromAPInt(APInt::getAllOnes(bits), /*IsSigned=*/false,
                           APFloat::rmTowardZero);
  return {type.isUnsignedInteger() ? 0 : -std::ldexp(1.0, bits),
          highest.convertToDouble()};
}

static LogicalResult checkHasRange(Tensor x, Type elementType) {
  if (x.getElementType().isInteger(1) || elementType.isInteger(1))
    x.getBuilder().fail(BuildError::Kind::ElementType,
                        "bool has no range of values to convert", x);
  return failure(x.getBuilder().hasError());
}

Tensor graph::saturateCast(Tensor x, Type elementType) {
  if (failed(checkHasRange(x, elementType)))
    return x.getBuilder().wrap(Value());
  auto real = dyn_cast<FloatType>(x.getElementType());
  const auto &format = real ? real.getFloatSemantics() : APFloat::IEEEdouble();
  auto [ownLow, ownHigh] = getValueRange(x.getElementType(), format);
  auto [low, high] = getValueRange(elementType, format);
  if (ownLow < low)
    x = maximum(x, low);
  // A double does not hold the greatest i64.
  if (ownHigh > high && !real && !elementType.isFloat())
    x = minimum(x, llvm::maxIntN(countValueBits(elementType) + 1));
  else if (ownHigh > high)
    x = minimum(x, high);
  return convert(x, elementType);
}

Tensor graph::convertIntensities(Tensor x, Type elementType, bool saturates) {
  Type own = x.getElementType();
  if (own == elementType || (own.isFloat() && elementType.isFloat()))
    return convert(x, elementType);
  if (failed(checkHasRange(x, elementType)))
    return x.getBuilder().wrap(Value());

  auto getHighest = [](Type type) {
    return static_cast<double>(llvm::maxUIntN(countValueBits(type)));
  };
  auto narrow = saturates ? saturateCast : convert;
  if (elementType.isFloat())
    return convert(x, elementType) * (1 / getHighest(own));
  if (own.isFloat())
    return narrow(x * (getHighest(elementType) + 0.5), elementType);
  unsigned from = countValueBits(own), to = countValueBits(elementType);
  if (from > to)
    return narrow(floorDiv(x, int64_t(1) << (from - to)), elementType);
  return narrow(x, elementType) * (int64_t(1) << (to - from));
}
