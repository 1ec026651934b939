//===- Trigonometry.cpp - sin, cos, tan and their inverses ----------------===//

#include "Functions.h"
#include "Polynomials.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::lanewise;

using llvm::numbers::pi;

/// A larger angle needs more digits of pi than three floats have.
static constexpr double kMaxAngle = 0x1p18;
/// pi / 2 as a sum of three f32.
static constexpr double kRightAngleF32[] = {0x1.921fb6p0, -0x1.777a5cp-25,
                                            -0x1.ee59dap-50};
/// The first two parts are so short that their multiples are exact without FMA.
static constexpr double kRightAngleF64[] = {0x1.921fb544p0, 0x1.0b4611a6p-34,
                                            0x1.3198a2e037073p-69};

namespace {
/// The size of an angle, as a number of right angles and what is left.
struct Quadrant {
  explicit Quadrant(Reals angle);

  /// Returns `usual`, or libm's result where the angle is too large.
  Reals unlessHuge(Reals usual) const {
    return {{usual.builder, useScalarOpWhere(size > kMaxAngle, usual)}};
  }

  Reals size, rest;
  /// Has the number in its low bits.
  Ints count;
};
} // namespace

Quadrant::Quadrant(Reals angle) : size(abs(angle)) {
  Reals shifted = mulAdd(size, 2 / pi, size.getShifter());
  Reals n = shifted - size.getShifter();
  count = toBits(shifted);
  rest = size;
  if (!angle.builder->hasFma) {
    n = toF64(n);
    rest = toF64(rest);
  }
  for (double part : rest.pick(kRightAngleF32, kRightAngleF64))
    rest = mulAdd(n, -part, rest);
  if (!angle.isF64())
    rest = toF32(rest);
}

/// Moves bit number `bit` to the place of the sign.
static Ints toSign(Ints bits, int bit) {
  return bits << (bits.getWidth() - 1 - bit);
}

/// Returns the sine of `count` right angles plus `rest`.
static Reals getSine(Ints count, Reals rest) {
  Reals square = rest * rest;
  Reals sine = oddPolynomial(rest, rest.pick(kSinF32, kSinF64));
  Reals cosine =
      mulAdd(polynomial(square, rest.pick(kCosF32, kCosF64)), square, 1);
  Reals size = select(isNegative(toSign(count, 0)), cosine, sine);
  return flipSign(size, toSign(count, 1));
}

Reals lanewise::sin(Reals x) {
  Quadrant quadrant(x);
  Reals sine = getSine(quadrant.count, quadrant.rest);
  return quadrant.unlessHuge(flipSign(sine, toBits(x)));
}

Reals lanewise::cos(Reals x) {
  Quadrant quadrant(x);
  return quadrant.unlessHuge(getSine(quadrant.count + 1, quadrant.rest));
}

Reals lanewise::tan(Reals x) {
  Quadrant quadrant(x);
  Reals tangent = oddPolynomial(quadrant.rest, x.pick(kTanF32, kTanF64));
  Mask isOdd = isNegative(toSign(quadrant.count, 0));
  tangent = select(isOdd, -1 / tangent, tangent);
  return quadrant.unlessHuge(flipSign(tangent, toBits(x)));
}

//===----------------------------------------------------------------------===//
// Inverses
//===----------------------------------------------------------------------===//

/// Adds `angle` to `base`, which is 0, pi / 2 or pi as an f32 rounds them.
static Reals addToRightAngles(RealOperand base, Reals angle) {
  Reals rounded = base.buildLike(angle);
  return rounded +
         mulAdd(rounded, kRightAngleF32[1] / kRightAngleF32[0], angle);
}

/// Returns asin(size) or, where `isSteep`, acos(size) by its half angle.
static Reals getArc(Reals size, Mask isSteep) {
  Reals halfVersine = mulAdd(size, -0.5, 0.5);
  Reals square = select(isSteep, halfVersine, size * size);
  Reals root = sqrt(halfVersine), sine = select(isSteep, root + root, size);
  return mulAdd(polynomial(square, kAsin) * square, sine, sine);
}

Reals lanewise::asin(Reals x) {
  Reals size = abs(x);
  Mask isSteep = size > 0.5;
  Reals arc = getArc(size, isSteep);
  return copySign(select(isSteep, addToRightAngles(pi / 2, -arc), arc), x);
}

Reals lanewise::acos(Reals x) {
  Reals size = abs(x);
  Mask isSteep = size > 0.5;
  Reals arc = copySign(getArc(size, isSteep), x);
  Reals base = select(isNegative(toBits(x)), x.like(pi), 0);
  base = select(isSteep, base, pi / 2);
  return addToRightAngles(base, select(isSteep, arc, -arc));
}

Reals lanewise::atan(Reals x) {
  Reals size = abs(x);
  Mask isSteep = size > 1;
  Reals arc = oddPolynomial(select(isSteep, 1 / size, size), kAtan);
  return copySign(select(isSteep, addToRightAngles(pi / 2, -arc), arc), x);
}

Reals lanewise::atan2(Reals y, Reals x) {
  Reals rise = abs(y), run = abs(x);
  Mask isSteep = rise > run, isLeft = isNegative(toBits(x));
  Reals shorter = select(isSteep, run, rise);
  Reals slope = shorter / select(isSteep, rise, run);
  // Two zeros or two infinities have no quotient.
  Reals ofEquals = select(rise > 0, x.like(1), 0);
  Reals arc = oddPolynomial(select(rise == run, ofEquals, slope), kAtan);

  Reals base = select(isSteep, pi / 2, select(isLeft, x.like(pi), 0));
  Mask turnsBack = isSteep ^ isLeft;
  return copySign(addToRightAngles(base, select(turnsBack, -arc, arc)), y);
}
