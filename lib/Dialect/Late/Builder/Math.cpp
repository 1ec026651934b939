//===- Math.cpp - Functions made of the primitive ones --------------------===//

#include "latebind/Dialect/Late/Builder/Math.h"

#include "latebind/Dialect/Late/Builder/Checks.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Tensor graph::toI32(Tensor x) {
  return convert(x, x.getBuilder().getOpBuilder().getI32Type());
}

Tensor graph::toI64(Tensor x) {
  return convert(x, x.getBuilder().getOpBuilder().getI64Type());
}

Type graph::getComputedType(Type elementType) {
  if (isa<Float16Type, BFloat16Type>(elementType))
    return Float32Type::get(elementType.getContext());
  return elementType;
}

Tensor graph::isFinite(Tensor x) {
  if (!x.getElementType().isFloat())
    return x.getBuilder().fail(BuildError::Kind::ElementType,
                               "only floats can be tested for being finite", x);
  return abs(x) < std::numeric_limits<double>::infinity();
}

Tensor graph::sign(Tensor x) {
  // The product keeps a zero or a NaN, and gives it no slope.
  Tensor positive = select(x > 0, 1, x * 0);
  if (x.getElementType().isUnsignedInteger())
    return positive;
  return select(x < 0, -1, positive);
}

//===----------------------------------------------------------------------===//
// Quotients and products
//===----------------------------------------------------------------------===//

Tensor graph::truncateDiv(Tensor lhs, Tensor rhs) {
  Tensor quotient = floorDiv(lhs, rhs);
  if (lhs.getElementType().isFloat())
    return select(quotient < 0, ceil(lhs / rhs), quotient);
  // The least integer has no absolute value, so the rounding is undone instead.
  Tensor wasRounded = (quotient < 0) & notEqual(quotient * rhs, lhs);
  return quotient + convert(wasRounded, lhs.getElementType());
}

Tensor graph::truncateMod(Tensor lhs, Tensor rhs) {
  if (lhs.getElementType().isFloat())
    return sign(lhs) * floorMod(abs(lhs), abs(rhs));
  return lhs - truncateDiv(lhs, rhs) * rhs;
}

Tensor graph::integerPow(Tensor base, Tensor exponent) {
  requireAll(exponent >= 0, "integers cannot be raised to negative powers");
  // Past this many bits, any power overflows except those of -1, 0 and 1.
  constexpr int bits = 6;
  exponent = minimum(exponent, (1 << bits) - 2 + floorMod(exponent, 2));
  Tensor power = Operand(1).buildLike(base);
  for (int bit = 0; bit < bits; ++bit) {
    power = power * select(equal(floorMod(exponent, 2), 1), base, 1);
    base = base * base;
    exponent = floorDiv(exponent, 2);
  }
  return power;
}

Tensor graph::shiftLeft(Tensor x, Tensor amounts) {
  return x.getBuilder().create<ShiftLeftOp>(x.getElementType(), x, amounts);
}

Tensor graph::shiftRight(Tensor x, Tensor amounts) {
  return x.getBuilder().create<ShiftRightOp>(x.getElementType(), x, amounts);
}

Tensor graph::bitwiseAnd(Tensor lhs, Tensor rhs) {
  return lhs.getBuilder().create<BitwiseAndOp>(lhs.getElementType(), lhs, rhs);
}

Tensor graph::bitwiseOr(Tensor lhs, Tensor rhs) {
  Tensor both = bitwiseAnd(lhs, rhs);
  return lhs + rhs - both;
}

Tensor graph::bitwiseXor(Tensor lhs, Tensor rhs) {
  Tensor both = bitwiseAnd(lhs, rhs);
  return lhs + rhs - 2 * both;
}

// Each of these replaces an operand that would give a NaN. Dropping only the
// result would leave that NaN in the gradient.

Tensor graph::mulNoNan(Tensor lhs, Tensor rhs) {
  if (!lhs.getElementType().isFloat())
    return lhs * rhs;
  Tensor isZero = equal(rhs, 0);
  Tensor product = select(isZero & logicalNot(isFinite(lhs)), 0, lhs) * rhs;
  // Adding 0 drops the sign of a zero.
  return select(isZero, product + 0, product);
}

static Tensor divideUnless(Tensor isDropped, Tensor lhs, Tensor rhs) {
  return select(isDropped, 0, lhs / select(isDropped, 1, rhs));
}

Tensor graph::divNoNan(Tensor lhs, Tensor rhs) {
  return divideUnless(equal(rhs, 0), lhs, rhs);
}

Tensor graph::xDivY(Tensor x, Tensor y) {
  return divideUnless(equal(x, 0), x, y);
}

Tensor graph::xLogY(Tensor x, Tensor y) {
  return mulNoNan(log(select(equal(x, 0) & logicalNot(y > 0), 1, y)), x);
}

Tensor graph::xLog1pY(Tensor x, Tensor y) {
  return mulNoNan(log1p(select(equal(x, 0) & logicalNot(y > -1), 0, y)), x);
}
