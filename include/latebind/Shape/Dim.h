//===- Dim.h - A size as a polynomial of symbols ----------------*- C++ -*-===//

#ifndef LATEBIND_SHAPE_DIM_H
#define LATEBIND_SHAPE_DIM_H

#include "mlir/IR/Location.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace latebind {

/// Names a size that is known only when the model runs. Newer symbols have
/// higher ids.
using SymbolId = unsigned;

/// An integer such as `784`, `batch` or `3*batch*seq + 1`, in a canonical form,
/// so that equal polynomials compare equal. `AffineExpr` has no such form for
/// the products of symbols that a reshape makes.
///
/// A result that overflows or grows unreasonably long is *unknown*, which then
/// spreads through arithmetic as a NaN does.
class Dim {
public:
  struct Term {
    /// The symbols that are multiplied, in order. A constant has none.
    mlir::SmallVector<SymbolId, 2> symbols;
    int64_t coefficient;
  };

  static constexpr size_t kMaxTerms = 256;

  /*implicit*/ Dim(int64_t constant = 0);
  static Dim fromSymbol(SymbolId symbol);
  static Dim fromTerm(Term term);
  static Dim unknown();

  bool isUnknown() const { return !known; }
  std::optional<int64_t> getConstant() const;
  /// Returns the symbol, if this is one symbol and nothing more.
  std::optional<SymbolId> getSymbol() const;
  /// Returns the terms, the constant one first. None is zero.
  mlir::ArrayRef<Term> getTerms() const { return terms; }

  /// Returns the quotient, if `divisor` is one term that divides every term.
  std::optional<Dim> divideExactly(const Dim &divisor) const;
  /// Replaces each symbol by what `replace` returns for it.
  Dim substitute(mlir::function_ref<Dim(SymbolId)> replace) const;

  /// The place in the model that fixed this size, for the notes of an error.
  /// Comparisons ignore it, and arithmetic drops it.
  mlir::LocationAttr getOrigin() const { return origin; }
  Dim withOrigin(mlir::LocationAttr location) const;

  friend Dim operator+(const Dim &lhs, const Dim &rhs);
  friend Dim operator*(const Dim &lhs, const Dim &rhs);
  friend bool operator==(const Dim &lhs, const Dim &rhs);
  /// An arbitrary total order, for keys.
  friend bool operator<(const Dim &lhs, const Dim &rhs);

private:
  static Dim sum(mlir::SmallVectorImpl<Term> &terms);

  mlir::SmallVector<Term, 1> terms;
  bool known = true;
  mlir::LocationAttr origin;
};

inline Dim operator-(const Dim &dim) { return dim * -1; }
inline Dim operator-(const Dim &lhs, const Dim &rhs) { return lhs + -rhs; }
inline bool operator!=(const Dim &lhs, const Dim &rhs) { return !(lhs == rhs); }

using Dims = mlir::SmallVector<Dim, 2>;

Dim product(mlir::ArrayRef<Dim> dims);

/// Returns the shape as a type holds it, with all but constants dynamic.
mlir::SmallVector<int64_t> getStaticShape(mlir::ArrayRef<Dim> dims);

} // namespace latebind

#endif // LATEBIND_SHAPE_DIM_H
