//===- Functions.h - Math functions on vectors ------------------*- C++ -*-===//
//
// Each function gives what libm's does for NaN, infinities, signed zeros and
// denormals. docs/codegen.md states their errors, and whether they take f64.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_CODEGEN_MATH_FUNCTIONS_H
#define LATEBIND_LIB_CODEGEN_MATH_FUNCTIONS_H

#include "Lanewise.h"

namespace latebind::lanewise {

/// ln 2 in two parts, the first so short that any exponent times it is exact.
struct Ln2 {
  explicit Ln2(Reals model)
      : high(model.isF64() ? 0x1.62e42fefa2p-1 : 0x1.62e4p-1),
        low(model.isF64() ? 0x1.9ef35793c7673p-41 : 0x1.7f7d1cp-20) {}

  double high, low;
};

// Exponentials.cpp
Reals exp(Reals x);
Reals expm1(Reals x);
Reals sinh(Reals x);
Reals cosh(Reals x);
Reals tanh(Reals x);
Reals erf(Reals x);
Reals erfc(Reals x);

// Logarithms.cpp
Reals log(Reals x);
Reals log1p(Reals x);
Reals asinh(Reals x);
Reals acosh(Reals x);
Reals atanh(Reals x);
Reals rsqrt(Reals x);
Reals pow(Reals x, Reals y);

// Trigonometry.cpp
Reals sin(Reals x);
Reals cos(Reals x);
Reals tan(Reals x);
Reals asin(Reals x);
Reals acos(Reals x);
Reals atan(Reals x);
Reals atan2(Reals y, Reals x);

// Rounding.cpp, whose results are exact.
Reals roundEven(Reals x);
Reals floor(Reals x);
Reals ceil(Reals x);
Reals fmod(Reals x, Reals y);
/// Takes signed integers of 32 or 64 bits, and rounds toward zero.
Ints divide(Ints x, Ints y);

} // namespace latebind::lanewise

#endif // LATEBIND_LIB_CODEGEN_MATH_FUNCTIONS_H
