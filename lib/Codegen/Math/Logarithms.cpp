//===- Logarithms.cpp - log, and the functions made from it ---------------===//

#include "Functions.h"
#include "Polynomials.h"

#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using namespace latebind::lanewise;

/// A constant whole power up to this one is a few multiplications.
static constexpr int kMaxMultipliedPower = 64;
static constexpr double kRsqrtSeries[] = {3.0 / 8, 1.0 / 2};

namespace {
/// A number as 2^exponent times a mantissa between sqrt(1/2) and sqrt(2).
struct Factored {
  Reals mantissa, exponent;
  /// The exponent with its bias.
  Ints field;
};
} // namespace

/// `x` is positive and normal. Any other bits still give finite factors.
static Factored factorNormal(Reals x) {
  int width = x.getMantissaBits();
  Ints least = toBits(x.like(llvm::numbers::inv_sqrt2));
  Ints carry = (int64_t(x.getExponentBias()) << width) - least;
  Ints carried = toBits(x) + carry, field = carried >> width;
  Reals mantissa = fromBits((carried & llvm::maxUIntN(width)) + least);
  Reals shifted = fromBits(field | toBits(x.like(x.getShifter())));
  return {mantissa, shifted - (x.getShifter() + x.getExponentBias()), field};
}

/// Returns where `x` is not a positive normal number below `limit`.
static Mask isAbnormal(Reals x, double limit) {
  Ints bits = toBits(x);
  return isOutside(bits, int64_t(1) << x.getMantissaBits(),
                   toBits(x.like(limit)));
}

/// Returns the logarithm of zero, infinity, a negative number or a NaN.
static Reals getSpecialLogarithm(Reals x) {
  Reals other = select(x < 0, kNaN, x);
  return select(x == 0, -kInfinity, other);
}

/// Where the logarithm of `x` is not finite, it takes the exponent's place.
static Factored factorAny(Reals x) {
  Mask isRare = isAbnormal(x, kInfinity);
  int width = x.getMantissaBits();
  auto repaired = repairIfAny(isRare, {x, x.like(0)}, [&] {
    Mask isDenormal = isRare & (x > 0);
    isDenormal = isDenormal & (x < 1);
    Reals offset = select(isRare, getSpecialLogarithm(x), 0);
    return SmallVector<Reals, 2>{
        select(isDenormal, x * std::ldexp(1, width), x),
        select(isDenormal, -width, offset)};
  });
  Factored factors = factorNormal(repaired[0]);
  factors.exponent = factors.exponent + repaired[1];
  return factors;
}

/// Returns log((1 + f) 2^n).
static Reals getLogarithm(Reals f, Reals n) {
  Reals square = f * f, low = n * Ln2(f).low;
  Reals tail = polynomial(f, f.pick(kLog1pF32, kLog1pF64));
  return mulAdd(n, Ln2(f).high, mulAdd(tail, square, low) + f);
}

Reals lanewise::log(Reals x) {
  Factored factors = factorAny(x);
  return getLogarithm(factors.mantissa - 1, factors.exponent);
}

/// Returns log((1 + x) 2^`extra`), but not the sign of a zero.
static Reals getLog1p(Reals x, Reals extra) {
  constexpr int kHeadroom = 4;
  Reals sum = x + 1;
  Mask isRare = isAbnormal(sum, std::ldexp(1, x.getExponentBias() - 1));
  auto repaired = repairIfAny(isRare, {x, extra}, [&] {
    Mask isHuge = isRare & (x > 1);
    isHuge = isHuge & (x < kInfinity);
    Reals offset = select(isHuge, kHeadroom, getSpecialLogarithm(sum));
    Reals shrunk = select(isHuge, x * std::ldexp(1, -kHeadroom), 0);
    return SmallVector<Reals, 2>{select(isRare, shrunk, x),
                                 select(isRare, extra + offset, extra)};
  });
  // 1 + x has lost digits of x, so it gives only the exponent.
  Factored factors = factorNormal(repaired[0] + 1);
  Reals scale = fromExponent(2 * x.getExponentBias() - factors.field);
  Reals f = mulAdd(repaired[0], scale, scale - 1);
  return getLogarithm(f, factors.exponent + repaired[1]);
}

Reals lanewise::log1p(Reals x) { return copySign(getLog1p(x, x.like(0)), x); }

//===----------------------------------------------------------------------===//
// Inverse hyperbolic functions
//===----------------------------------------------------------------------===//

/// Returns log(1 + `excess`). If `x` is so large that `excess` may have
/// overflowed, returns log(2x), which both asinh and acosh then equal.
static Reals getLog1pUnlessHuge(Reals x, Reals excess) {
  Mask isHuge = x > 0x1p32;
  Reals extra = select(isHuge, x.like(1), 0);
  return getLog1p(select(isHuge, x - 1, excess), extra);
}

Reals lanewise::asinh(Reals x) {
  Reals size = abs(x), square = size * size;
  Reals excess = size + square / (1 + sqrt(square + 1));
  return copySign(getLog1pUnlessHuge(size, excess), x);
}

Reals lanewise::acosh(Reals x) {
  Reals above = x - 1;
  Reals excess = above + sqrt(mulAdd(above, above, above + above));
  Reals result = getLog1pUnlessHuge(x, excess);
  return select(x < 1, kNaN, result);
}

Reals lanewise::atanh(Reals x) {
  Reals size = abs(x), twice = size + size;
  Reals excess = twice / (1 - size);
  return copySign(getLog1p(excess, x.like(0)) * 0.5, x);
}

//===----------------------------------------------------------------------===//
// Powers
//===----------------------------------------------------------------------===//

/// A square root and a division would take turns at one slow unit.
Reals lanewise::rsqrt(Reals x) {
  // Halving the bits halves the exponent, which is right to within 3.5%.
  Reals y =
      fromBits((3 * x.getExponentBias() << 22) - 0x88000 - (toBits(x) >> 1));
  // The rest is a factor of (1 - e)^(-1/2), taken to second and then first
  // order.
  for (ArrayRef<double> series :
       {ArrayRef(kRsqrtSeries), ArrayRef(kRsqrtSeries).drop_front()}) {
    Reals e = mulAdd(-(x * y), y, 1), slope = polynomial(e, series);
    y = mulAdd(y * e, slope, y);
  }
  Mask isRare = isAbnormal(x, kInfinity);
  return repairIfAny(isRare, y, [&] {
    return SmallVector<Reals, 2>{select(isRare, 1 / sqrt(x), y)};
  })[0];
}

static Reals multiplyOut(Reals x, unsigned power) {
  if (power == 1)
    return x;
  Reals rest = multiplyOut(x * x, power / 2);
  return power % 2 ? rest * x : rest;
}

/// Returns x^`power`, if there is a shorter way to it than a logarithm.
static std::optional<Reals> getConstantPower(Reals x, double power) {
  double size = std::abs(power);
  auto invertIfNegative = [&](Reals y) { return power < 0 ? 1 / y : y; };
  if (size == 0.5) {
    // Unlike their roots, these powers of -0 and -infinity are positive.
    Reals root = abs(sqrt(x));
    return invertIfNegative(select(x == -kInfinity, kInfinity, root));
  }
  if (size < 1 || size > kMaxMultipliedPower || size != std::floor(size))
    return std::nullopt;
  // More than two roundings need the digits of an f64.
  Reals base = power >= -1 && power <= 3 ? x : toF64(x);
  return toF32(invertIfNegative(multiplyOut(base, unsigned(size))));
}

/// Returns 2^(y log2 x), in f64 since the power magnifies the logarithm's
/// error.
static Reals getPositivePower(Reals x, Reals y) {
  Factored factors = factorAny(x);
  Reals mantissa = toF64(factors.mantissa), below = mantissa - 1;
  Reals s = below / (mantissa + 1), slope = polynomial(s * s, kPowLog2);
  Reals logarithm = mulAdd(slope, s, toF64(factors.exponent));
  Reals power = atLeast(atMost(toF64(y) * logarithm, 200), -200);

  double shifter = power.getShifter() + power.getExponentBias();
  Reals shifted = power + shifter, r = power - (shifted - shifter);
  Reals fraction = mulAdd(polynomial(r, kPowExp2), r, 1);
  return toF32(fraction * fromExponent(toBits(shifted)));
}

Reals lanewise::pow(Reals x, Reals y) {
  APFloat constant(0.0);
  if (matchPattern(y.value, m_ConstantFloat(&constant)))
    if (auto result = getConstantPower(x, constant.convertToDouble()))
      return *result;

  Reals size = abs(x), usual = getPositivePower(size, y);
  Mask hasSign = isNegative(toBits(x));
  return repairIfAny(hasSign | isNaN(usual), usual, [&] {
    // These are the cases in which the power was zero times infinity or NaN.
    Mask isOne = x == 1;
    isOne = isOne | (y == 0);
    Mask isUnit = size == 1;
    isOne = isOne | (isUnit & !isNaN(y));
    Reals result = select(isOne, 1, usual), half = y * 0.5;

    Mask isWhole = roundEven(y) == y;
    Mask isOdd = isWhole & !(roundEven(half) == half);
    result = select(isOdd, copySign(result, x), result);
    Mask isComplex = (x < 0) & !isWhole;
    isComplex = isComplex & (size < kInfinity);
    return SmallVector<Reals, 2>{select(isComplex, kNaN, result)};
  })[0];
}
