//===- Elementwise.h - Constants and arithmetic -----------------*- C++ -*-===//

#ifndef LATEBIND_DIALECT_LATE_BUILDER_ELEMENTWISE_H
#define LATEBIND_DIALECT_LATE_BUILDER_ELEMENTWISE_H

#include "latebind/Dialect/Late/Builder/GraphBuilder.h"

#include <variant>

namespace latebind::graph {

/// A tensor, or a number that takes the element type of the tensor beside it.
class Operand {
public:
  /*implicit*/ Operand(Tensor tensor) : held(tensor) {}
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  /*implicit*/ Operand(T number)
      : held(std::conditional_t<std::is_integral_v<T>, int64_t, double>(
            number)) {}

  const Tensor *getIfTensor() const { return std::get_if<Tensor>(&held); }
  /// Returns the value of an integer, or of a scalar whose value is known.
  std::optional<int64_t> getStaticInteger() const;
  /// Returns the tensor, or the number as a scalar of `elementType`.
  Tensor build(GraphBuilder &builder, mlir::Type elementType) const;
  Tensor buildLike(Tensor other) const {
    return build(other.getBuilder(), other.getElementType());
  }

private:
  std::variant<Tensor, int64_t, double> held;
};

Tensor constant(GraphBuilder &builder, mlir::ElementsAttr value);
/// These two convert `values`, in row-major order, to `elementType`.
Tensor floats(GraphBuilder &builder, mlir::Type elementType,
              mlir::ArrayRef<int64_t> shape, mlir::ArrayRef<double> values);
Tensor integers(GraphBuilder &builder, mlir::Type elementType,
                mlir::ArrayRef<int64_t> shape, mlir::ArrayRef<int64_t> values);

/// `late.cast`, unless `x` already has the type.
Tensor convert(Tensor x, mlir::Type elementType);

Tensor neg(Tensor x);
Tensor abs(Tensor x);
Tensor exp(Tensor x);
Tensor expm1(Tensor x);
Tensor log(Tensor x);
Tensor log1p(Tensor x);
Tensor sqrt(Tensor x);
Tensor rsqrt(Tensor x);
Tensor sin(Tensor x);
Tensor cos(Tensor x);
Tensor tan(Tensor x);
Tensor asin(Tensor x);
Tensor acos(Tensor x);
Tensor atan(Tensor x);
Tensor sinh(Tensor x);
Tensor cosh(Tensor x);
Tensor tanh(Tensor x);
Tensor asinh(Tensor x);
Tensor acosh(Tensor x);
Tensor atanh(Tensor x);
Tensor erf(Tensor x);
Tensor erfc(Tensor x);
Tensor sigmoid(Tensor x);
Tensor relu(Tensor x);
Tensor floor(Tensor x);
Tensor ceil(Tensor x);
Tensor round(Tensor x);
Tensor logicalNot(Tensor x);

// At least one operand of each of these must be a tensor.
Tensor add(Operand lhs, Operand rhs);
Tensor sub(Operand lhs, Operand rhs);
Tensor mul(Operand lhs, Operand rhs);
Tensor div(Operand lhs, Operand rhs);
Tensor floorDiv(Operand lhs, Operand rhs);
Tensor floorMod(Operand lhs, Operand rhs);
Tensor minimum(Operand lhs, Operand rhs);
Tensor maximum(Operand lhs, Operand rhs);
Tensor pow(Operand lhs, Operand rhs);
Tensor atan2(Operand lhs, Operand rhs);
Tensor logicalAnd(Operand lhs, Operand rhs);
Tensor logicalOr(Operand lhs, Operand rhs);
Tensor compare(late::Comparison comparison, Operand lhs, Operand rhs);
Tensor select(Tensor condition, Operand onTrue, Operand onFalse);

inline Tensor operator-(Tensor x) { return neg(x); }
inline Tensor operator+(Operand lhs, Operand rhs) { return add(lhs, rhs); }
inline Tensor operator-(Operand lhs, Operand rhs) { return sub(lhs, rhs); }
inline Tensor operator*(Operand lhs, Operand rhs) { return mul(lhs, rhs); }
inline Tensor operator/(Operand lhs, Operand rhs) { return div(lhs, rhs); }
inline Tensor operator&(Operand lhs, Operand rhs) {
  return logicalAnd(lhs, rhs);
}
inline Tensor operator|(Operand lhs, Operand rhs) {
  return logicalOr(lhs, rhs);
}
inline Tensor operator<(Operand lhs, Operand rhs) {
  return compare(late::Comparison::Less, lhs, rhs);
}
inline Tensor operator<=(Operand lhs, Operand rhs) {
  return compare(late::Comparison::LessEqual, lhs, rhs);
}
inline Tensor operator>(Operand lhs, Operand rhs) {
  return compare(late::Comparison::Greater, lhs, rhs);
}
inline Tensor operator>=(Operand lhs, Operand rhs) {
  return compare(late::Comparison::GreaterEqual, lhs, rhs);
}
inline Tensor equal(Operand lhs, Operand rhs) {
  return compare(late::Comparison::Equal, lhs, rhs);
}
inline Tensor notEqual(Operand lhs, Operand rhs) {
  return compare(late::Comparison::NotEqual, lhs, rhs);
}

Tensor philox(Tensor key, Tensor counterLow, Tensor counterHigh,
              Tensor position);

} // namespace latebind::graph

#endif // LATEBIND_DIALECT_LATE_BUILDER_ELEMENTWISE_H
