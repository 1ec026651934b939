//===- Exponentials.cpp - exp, and the functions made from it -------------===//

#include "Functions.h"
#include "Polynomials.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using namespace latebind::lanewise;

using llvm::numbers::ln2;
using llvm::numbers::log2e;

namespace {
/// The integer n that is nearest to `times` x / ln 2.
struct Octave {
  Octave(Reals x, int offset, int times = 1) {
    double shifter = x.getShifter() + offset;
    Reals shifted = mulAdd(x, times * log2e, shifter);
    n = shifted - shifter;
    field = toBits(shifted);
  }

  /// Returns x - n ln 2, so that e^x is 2^n times e to this power.
  Reals reduce(Reals x) const {
    return mulAdd(n, -Ln2(x).low, mulAdd(n, -Ln2(x).high, x));
  }

  Reals n;
  /// Has n + offset in its low bits.
  Ints field;
};
} // namespace

/// Softmax, sigmoid and the like are written with -|x|, which cannot overflow.
static bool isNeverPositive(Reals x) {
  auto negation = x.value.getDefiningOp<arith::NegFOp>();
  return negation && negation.getOperand().getDefiningOp<math::AbsFOp>();
}

/// Returns e^r times 2^`exponent`, for a reduced r.
static Reals getScaledExp(Reals r, int exponent) {
  SmallVector<double> coefficients(r.pick(kExpm1F32, kExpm1F64));
  coefficients.append({1, 1});
  for (double &coefficient : coefficients)
    coefficient = std::ldexp(coefficient, exponent);
  return polynomial(r, coefficients);
}

/// Returns e^r - 1, for a reduced r.
static Reals getExcess(Reals r) {
  Reals square = r * r;
  return mulAdd(polynomial(r, r.pick(kExpm1F32, kExpm1F64)), square, r);
}

/// Returns the least n for which 2^-n e^r always rounds to zero.
static int getVanishingPower(Reals x) {
  return x.getExponentBias() + x.getMantissaBits() + 1;
}

Reals lanewise::exp(Reals x) {
  // The scale is offset to be a normal number where the result is a denormal,
  // and zero at the lower bound. So the zeros of a masked softmax come without
  // an underflow, which is slow on some CPUs.
  int bias = x.getExponentBias(), offset = getVanishingPower(x);
  Reals bounded = atLeast(x, -offset * ln2);
  if (isNeverPositive(x)) {
    Octave octave(bounded, offset);
    Reals mantissa = getScaledExp(octave.reduce(bounded), bias - offset);
    return mantissa * fromExponent(octave.field);
  }
  // It takes two scales to reach both the denormals and infinity.
  bounded = atMost(bounded, (bias + 1.25) * ln2);
  Octave octave(bounded, offset + 1);
  Reals mantissa = getScaledExp(octave.reduce(bounded), 2 * bias - offset - 1);
  Ints half = octave.field >> 1;
  mantissa = mantissa * fromExponent(half);
  return mantissa * fromExponent(octave.field - half);
}

Reals lanewise::expm1(Reals x) {
  int bias = x.getExponentBias(), digits = x.getMantissaBits() + 1;
  Reals bounded = atLeast(x, -(digits + 2) * ln2);
  if (isNeverPositive(x)) {
    Octave octave(bounded, bias);
    Reals scale = fromExponent(octave.field);
    Reals excess = getExcess(octave.reduce(bounded));
    return -abs(mulAdd(scale, excess, scale - 1));
  }
  // The whole scale may overflow where the result does not.
  bounded = atMost(bounded, (bias + 1.25) * ln2);
  Octave octave(bounded, bias - 1);
  Reals scale = fromExponent(octave.field);
  Reals excess = getExcess(octave.reduce(bounded));
  Reals half = mulAdd(scale, excess, scale - 0.5);
  Mask isTiny = abs(x) < std::ldexp(1, -digits);
  return select(isTiny, x, half + half);
}

//===----------------------------------------------------------------------===//
// Hyperbolic functions
//===----------------------------------------------------------------------===//

/// Returns (e^x + `sign` e^-x) / 2, by the formula for a sum of n ln 2 and r.
static Reals addOpposite(Reals size, int sign) {
  // Quarters of 2^n and 2^-n, of which the first never overflows.
  int64_t quarter = size.getExponentBias() - 2;
  size = atMost(size, 89.5);
  Octave octave(size, quarter);
  Reals up = fromExponent(octave.field);
  Reals down = fromBits(
      atLeast((2 * quarter << size.getMantissaBits()) - toBits(up), 0));
  Reals same = up + down, other = up - down;
  if (sign < 0)
    std::swap(same, other);

  Reals r = octave.reduce(size), square = r * r;
  Reals coshExcess = polynomial(square, kCosh) * square;
  Reals evenPart = same * coshExcess;
  Reals half = same + mulAdd(oddPolynomial(r, kSinh), other, evenPart);
  return half + half;
}

Reals lanewise::sinh(Reals x) {
  Reals size = abs(x), result = copySign(addOpposite(size, -1), x);
  return select(size < 0x1p-12, x, result);
}

Reals lanewise::cosh(Reals x) { return addOpposite(abs(x), 1); }

Reals lanewise::tanh(Reals x) {
  // One polynomial serves both a small x and the reduced form of a large one.
  Reals size = atMost(abs(x), x.isF64() ? 20 : 10);
  Mask isLarge = size > 0.625;
  Octave octave(size, x.getExponentBias() - 1, /*times=*/2);
  Reals r = mulAdd(select(isLarge, octave.n, 0), -ln2 / 2, size);
  Reals t = oddPolynomial(r, x.pick(kTanhF32, kTanhF64));

  // e^2x is 2^n (1 + t) / (1 - t), and 1 - tanh(x) is 2 / (e^2x + 1).
  Reals scale = fromExponent(octave.field), dividend = 1 - t;
  Reals slope = scale - 0.5;
  Reals shortfall = dividend / mulAdd(slope, t, scale + 0.5);
  return copySign(select(isLarge, 1 - shortfall, t), x);
}

//===----------------------------------------------------------------------===//
// Error functions
//===----------------------------------------------------------------------===//

Reals lanewise::erf(Reals x) {
  Reals size = atMost(abs(x), 4);
  Reals logarithm = -mulAdd(polynomial(size, kErf), size, size);
  // ln 2 needs no second part, as its error grows more slowly than 2^n shrinks.
  Octave octave(logarithm, x.getExponentBias());
  Reals excess = getExcess(mulAdd(octave.n, -ln2, logarithm));
  Reals scale = fromExponent(octave.field);
  return copySign(mulAdd(scale, excess, scale - 1), x);
}

Reals lanewise::erfc(Reals x) {
  Reals size = atMost(abs(x), 10.2);
  Reals ratio = size / (size + 2);
  Reals dividend = mulAdd(polynomial(ratio, kErfc), ratio, 1);
  Reals factor = dividend / mulAdd(size, 2, 1);

  // e^(-x^2) would magnify the rounding of x^2, but 12 bits square exactly.
  int offset = getVanishingPower(x);
  Reals head = fromBits(toBits(size) & -(1 << 12));
  Octave octave(-size * size, offset);
  Reals r = octave.reduce(-head * head), rest = head - size;
  r = mulAdd(rest, head + size, r);
  Reals mantissa = getScaledExp(r, x.getExponentBias() - offset) * factor;
  Reals result = mantissa * fromExponent(octave.field);
  Reals reflected = 2 - result;
  return select(x < 0, reflected, result);
}
