//===- Complex.cpp - Arithmetic on complex tensors ------------------------===//

#include "latebind/Dialect/Late/Builder/Complex.h"

#include "latebind/Dialect/Late/Builder/Reductions.h"

using namespace mlir;
using namespace latebind;
using namespace latebind::graph;
using namespace latebind::late;

Complex graph::makeComplex(Tensor real, Tensor imag) {
  Tensor sizes = shapeOf(real + imag);
  return {broadcastTo(real, sizes), broadcastTo(imag, sizes)};
}

Complex graph::complexConjugate(Complex z) { return {z.real, -z.imag}; }

Tensor graph::magnitude(Complex z) {
  auto type = dyn_cast<FloatType>(z.real.getElementType());
  if (!type)
    return z.real.getBuilder().fail(BuildError::Kind::ElementType,
                                    "a complex tensor is made of floats",
                                    z.real);
  // A power of two scales the parts whose squares would overflow or vanish.
  int limit = APFloat::semanticsMaxExponent(type.getFloatSemantics()) + 1;
  double edge = std::ldexp(1.0, limit * 3 / 8);
  Tensor step = Operand(edge * edge).buildLike(z.real);
  Tensor largest = maximum(abs(z.real), abs(z.imag));
  Tensor scale =
      select(largest > edge, 1 / step, select(largest < 1 / edge, step, 1));
  Tensor real = z.real * scale, imag = z.imag * scale;
  // The selection stops the infinite gradient of the root at 0.
  return sqrt(select(equal(largest, 0), 0, real * real + imag * imag)) / scale;
}

Tensor graph::phase(Complex z) { return atan2(z.imag, z.real); }

Complex graph::complexExp(Complex z) {
  Tensor size = exp(z.real);
  return {size * cos(z.imag), size * sin(z.imag)};
}

Complex graph::complexLog(Complex z) { return {log(magnitude(z)), phase(z)}; }

Complex graph::complexAdd(Complex lhs, Complex rhs) {
  return {lhs.real + rhs.real, lhs.imag + rhs.imag};
}

Complex graph::complexSub(Complex lhs, Complex rhs) {
  return {lhs.real - rhs.real, lhs.imag - rhs.imag};
}

/// Extends a product of real tensors to complex ones.
static Complex extendProduct(Complex lhs, Complex rhs,
                             function_ref<Tensor(Tensor, Tensor)> times) {
  return {times(lhs.real, rhs.real) - times(lhs.imag, rhs.imag),
          times(lhs.real, rhs.imag) + times(lhs.imag, rhs.real)};
}

Complex graph::complexMul(Complex lhs, Complex rhs) {
  return extendProduct(lhs, rhs, [](Tensor x, Tensor y) { return x * y; });
}

Complex graph::complexMatmul(Complex lhs, Complex rhs, bool transposeLhs,
                             bool transposeRhs) {
  return extendProduct(lhs, rhs, [&](Tensor x, Tensor y) {
    return matmul(x, y, transposeLhs, transposeRhs);
  });
}

Complex graph::complexDiv(Complex lhs, Complex rhs) {
  // The square of the magnitude could overflow, so this divides by it twice.
  Tensor size = magnitude(rhs);
  Complex turned = complexMul(lhs, {rhs.real / size, -rhs.imag / size});
  return {turned.real / size, turned.imag / size};
}

Tensor graph::complexEqual(Complex lhs, Complex rhs) {
  return equal(lhs.real, rhs.real) & equal(lhs.imag, rhs.imag);
}

Tensor graph::complexNotEqual(Complex lhs, Complex rhs) {
  return notEqual(lhs.real, rhs.real) | notEqual(lhs.imag, rhs.imag);
}
