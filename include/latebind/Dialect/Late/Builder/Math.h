//===- Math.h - Functions made of the primitive ones ------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_MATH_H
#define LATEBIND_DIALECT_LATE_BUILDER_MATH_H

#include "latebind/Dialect/Late/Builder/Elementwise.h"

namespace latebind::graph {

/// `late.cast` to the two types that sizes and indices have.
Tensor toI32(Tensor x);
Tensor toI64(Tensor x);

/// Returns f32 for a float of 16 bits, and any other type as it is.
mlir::Type getComputedType(mlir::Type elementType);

Tensor isFinite(Tensor x);
/// A zero or a NaN stays as it is.
Tensor sign(Tensor x);

/// These round the quotient toward zero, as C does.
Tensor truncateDiv(Tensor lhs, Tensor rhs);
Tensor truncateMod(Tensor lhs, Tensor rhs);
/// A negative exponent fails the call.
Tensor integerPow(Tensor base, Tensor exponent);

/// These shift integers, and the second keeps the sign. An amount that is
/// negative or past the width shifts every bit out.
Tensor shiftLeft(Tensor x, Tensor amounts);
Tensor shiftRight(Tensor x, Tensor amounts);

/// These combine the bits of two integers.
Tensor bitwiseAnd(Tensor lhs, Tensor rhs);
Tensor bitwiseOr(Tensor lhs, Tensor rhs);
Tensor bitwiseXor(Tensor lhs, Tensor rhs);

/// These give 0 where `rhs` is 0, whatever `lhs` is.
Tensor mulNoNan(Tensor lhs, Tensor rhs);
Tensor divNoNan(Tensor lhs, Tensor rhs);
/// These give 0 where `x` is 0, whatever `y` is.
Tensor xLogY(Tensor x, Tensor y);
Tensor xLog1pY(Tensor x, Tensor y);
Tensor xDivY(Tensor x, Tensor y);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_MATH_H
