//===- Rounding.cpp - Whole numbers, quotients and remainders -------------===//

#include "Functions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace latebind;
using namespace latebind::lanewise;

template <typename Op>
static Reals roundByInstruction(Reals x) {
  return {{x.builder, Op::create(*x.builder, x.value)}};
}

Reals lanewise::roundEven(Reals x) {
  if (x.builder->hasRounding)
    return roundByInstruction<math::RoundEvenOp>(x);
  // From this number on, every float is whole.
  double whole = std::ldexp(1, x.getMantissaBits());
  Reals size = abs(x), rounded = copySign(size + whole - whole, x);
  return select(size < whole, rounded, x);
}

Reals lanewise::floor(Reals x) {
  if (x.builder->hasRounding)
    return roundByInstruction<math::FloorOp>(x);
  Reals nearest = roundEven(x);
  return nearest - select(nearest > x, x.like(1), 0);
}

Reals lanewise::ceil(Reals x) {
  if (x.builder->hasRounding)
    return roundByInstruction<math::CeilOp>(x);
  return -floor(-x);
}

Reals lanewise::fmod(Reals x, Reals y) {
  // An f64 has room for the digits of an f32 times a quotient up to this one.
  constexpr double kMaxQuotient = 0x1p28;
  Reals size = abs(x), step = abs(y);
  Reals dividend = toF64(size), divisor = toF64(step);
  Reals rest = toF32(mulAdd(-floor(dividend / divisor), divisor, dividend));
  Reals usual = copySign(select(size < step, size, rest), x);
  return {{x.builder, useScalarOpWhere(size > step * kMaxQuotient, usual)}};
}

/// The quotient of two integers that an f64 holds never rounds up to the next
/// whole number.
Ints lanewise::divide(Ints x, Ints y) {
  FormulaBuilder &b = *x.builder;
  if (x.getWidth() == 32) {
    auto widen = [&](Ints whole) -> Reals {
      Type type = whole.getType().clone(b.getF64Type());
      return {{&b, arith::SIToFPOp::create(b, type, whole.value)}};
    };
    Reals dividend = widen(x), quotient = dividend / widen(y);
    return {{&b, arith::FPToSIOp::create(b, x.getType(), quotient.value)}};
  }

  // Only AVX-512 converts an i64 on x86, but a small one fits in a shifter.
  constexpr int64_t kLimit = int64_t(1) << 51;
  double shifter = fromBits(x).getShifter();
  auto shifterBits = llvm::bit_cast<int64_t>(shifter);
  Reals dividend = fromBits(x + shifterBits) - shifter;
  Reals quotient = dividend / (fromBits(y + shifterBits) - shifter);
  Reals whole = copySign(floor(abs(quotient)), quotient);
  Ints usual = toBits(whole + shifter) - shifterBits;
  Mask isLarge = isOutside(x, 1 - kLimit, kLimit);
  isLarge = isLarge | isOutside(y, 1 - kLimit, kLimit);
  return {{&b, useScalarOpWhere(isLarge, usual)}};
}
