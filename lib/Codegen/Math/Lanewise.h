//===- Lanewise.h - Formulas on vectors, written as C++ ---------*- C++ -*-===//
//
// Each operator here emits one op, so that a numerical method reads as its
// formula. A plain number stands for a vector of the other operand's type.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_CODEGEN_MATH_LANEWISE_H
#define LATEBIND_LIB_CODEGEN_MATH_LANEWISE_H

#include "mlir/IR/Builders.h"

#include <limits>

namespace latebind::lanewise {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// Emits the formula that is to replace `op`.
struct FormulaBuilder : mlir::ImplicitLocOpBuilder {
  FormulaBuilder(mlir::Operation *op, bool hasFma, bool hasRounding)
      : ImplicitLocOpBuilder(op->getLoc(), op), op(op), hasFma(hasFma),
        hasRounding(hasRounding) {}
  /// For a formula that replaces nothing, and goes where `builder` is.
  explicit FormulaBuilder(const mlir::ImplicitLocOpBuilder &builder)
      : ImplicitLocOpBuilder(builder) {}

  mlir::Operation *op = nullptr;
  /// Whether the CPU fuses `mulAdd`, and whether it can round to an integer.
  bool hasFma = false, hasRounding = false;
};

struct Vector {
  mlir::VectorType getType() const {
    return mlir::cast<mlir::VectorType>(value.getType());
  }
  unsigned getWidth() const { return getType().getElementTypeBitWidth(); }

  FormulaBuilder *builder = nullptr;
  mlir::Value value;
};

struct Mask : Vector {};

struct Ints : Vector {
  Ints like(int64_t number) const;
};

/// A vector of f32 or of f64.
struct Reals : Vector {
  Reals like(double number) const;

  bool isF64() const { return getWidth() == 64; }
  /// Returns the coefficients that were fitted for this type.
  llvm::ArrayRef<double> pick(llvm::ArrayRef<double> forF32,
                              llvm::ArrayRef<double> forF64) const {
    return isF64() ? forF64 : forF32;
  }
  int getMantissaBits() const { return isF64() ? 52 : 23; }
  int getExponentBias() const { return isF64() ? 1023 : 127; }
  /// Adding this number rounds to an integer, and leaves that in the low bits.
  double getShifter() const { return isF64() ? 0x1.8p52 : 0x1.8p23; }
};

/// A vector, or a plain number.
template <typename V, typename Number>
struct Operand {
  /*implicit*/ Operand(V vector) : vector(vector) {}
  /*implicit*/ Operand(Number number) : number(number) {}

  V buildLike(V other) const {
    return vector.value ? vector : other.like(number);
  }

  V vector;
  Number number = 0;
};
using RealOperand = Operand<Reals, double>;
using IntOperand = Operand<Ints, int64_t>;

Reals operator-(Reals x);
Reals operator+(RealOperand x, RealOperand y);
Reals operator-(RealOperand x, RealOperand y);
Reals operator*(RealOperand x, RealOperand y);
Reals operator/(RealOperand x, RealOperand y);
Reals mulAdd(Reals x, RealOperand y, RealOperand addend);
Reals abs(Reals x);
Reals sqrt(Reals x);
Reals copySign(Reals size, Reals sign);
/// Negates the lanes of `x` in which `sign` is negative.
Reals flipSign(Reals x, Ints sign);
/// These keep a NaN in `x`.
Reals atMost(Reals x, double bound);
Reals atLeast(Reals x, double bound);

/// No comparison holds for a NaN.
Mask operator<(RealOperand x, RealOperand y);
Mask operator>(RealOperand x, RealOperand y);
Mask operator==(RealOperand x, RealOperand y);
Mask isNaN(Reals x);

Ints operator+(IntOperand x, IntOperand y);
Ints operator-(IntOperand x, IntOperand y);
Ints operator&(IntOperand x, IntOperand y);
Ints operator|(IntOperand x, IntOperand y);
Ints operator<<(Ints x, int count);
/// Shifts in zeros.
Ints operator>>(Ints x, int count);
Ints atLeast(Ints x, int64_t bound);
Mask isNegative(Ints x);
/// Returns where `x` is not in `[low, high)`.
Mask isOutside(Ints x, IntOperand low, IntOperand high);

Mask operator!(Mask x);
Mask operator&(Mask x, Mask y);
Mask operator|(Mask x, Mask y);
Mask operator^(Mask x, Mask y);
Reals select(Mask condition, RealOperand ifTrue, RealOperand ifFalse);

Ints toBits(Reals x);
Reals fromBits(Ints bits);
/// Returns the power of two whose biased exponent is in the low bits of
/// `field`.
Reals fromExponent(Ints field);
Reals toF32(Reals x);
Reals toF64(Reals x);

/// Takes the highest power's coefficient first.
Reals polynomial(Reals x, llvm::ArrayRef<double> coefficients);
/// Returns x + x^3 P(x^2).
Reals oddPolynomial(Reals x, llvm::ArrayRef<double> coefficients);

/// Returns `usual`, unless any lane `isRare`: a branch then gives what `repair`
/// returns. That must leave the other lanes as they are, so that no result
/// depends on its neighbours.
llvm::SmallVector<Reals, 2>
repairIfAny(Mask isRare, llvm::ArrayRef<Reals> usual,
            llvm::function_ref<llvm::SmallVector<Reals, 2>()> repair);

/// Returns `usual`, but in the lanes that are rare, what the op that is being
/// replaced gives for scalars. For floats that is a call of libm.
mlir::Value useScalarOpWhere(Mask isRare, Vector usual);

} // namespace latebind::lanewise

#endif // LATEBIND_LIB_CODEGEN_MATH_LANEWISE_H
