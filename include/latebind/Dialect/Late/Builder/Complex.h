//===- Complex.h - Arithmetic on complex tensors ----------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_COMPLEX_H
#define LATEBIND_DIALECT_LATE_BUILDER_COMPLEX_H

#include "latebind/Dialect/Late/Builder/Fourier.h"

namespace latebind::graph {

/// Broadcasts the two parts to one shape.
Complex makeComplex(Tensor real, Tensor imag);

Complex complexConjugate(Complex z);
Tensor magnitude(Complex z);
/// Returns the angle from the real axis, from -pi to pi.
Tensor phase(Complex z);
Complex complexExp(Complex z);
Complex complexLog(Complex z);

// These broadcast, as their real forms do.

Complex complexAdd(Complex lhs, Complex rhs);
Complex complexSub(Complex lhs, Complex rhs);
Complex complexMul(Complex lhs, Complex rhs);
Complex complexDiv(Complex lhs, Complex rhs);
Tensor complexEqual(Complex lhs, Complex rhs);
Tensor complexNotEqual(Complex lhs, Complex rhs);
/// Transposing an operand does not conjugate it.
Complex complexMatmul(Complex lhs, Complex rhs, bool transposeLhs = false,
                      bool transposeRhs = false);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_COMPLEX_H
