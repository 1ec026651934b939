//===- Dim.cpp - A size as a polynomial of symbols ------------------------===//

#include "latebind/Shape/Dim.h"

#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

#include <limits>

using namespace mlir;
using namespace latebind;

/// Repeated squaring would otherwise take exponential time.
static constexpr size_t kMaxDegree = 32;

static auto asKey(const Dim::Term &term) {
  return std::tie(term.symbols, term.coefficient);
}

Dim::Dim(int64_t constant) {
  // Leaving the lowest value out makes negation and division safe.
  if (constant == std::numeric_limits<int64_t>::min())
    known = false;
  else if (constant != 0)
    terms.push_back({{}, constant});
}

Dim Dim::fromSymbol(SymbolId symbol) { return fromTerm({{symbol}, 1}); }

Dim Dim::fromTerm(Term term) {
  SmallVector<Term, 1> terms = {std::move(term)};
  return sum(terms);
}

Dim Dim::unknown() {
  Dim dim;
  dim.known = false;
  return dim;
}

Dim Dim::sum(SmallVectorImpl<Term> &terms) {
  llvm::sort(terms, [](const Term &lhs, const Term &rhs) {
    return asKey(lhs) < asKey(rhs);
  });
  Dim result;
  for (Term &term : terms) {
    if (result.terms.empty() || result.terms.back().symbols != term.symbols) {
      result.terms.push_back(std::move(term));
      continue;
    }
    int64_t &total = result.terms.back().coefficient;
    if (llvm::AddOverflow(total, term.coefficient, total))
      return unknown();
  }
  llvm::erase_if(result.terms,
                 [](const Term &term) { return term.coefficient == 0; });
  auto isTooLarge = [](const Term &term) {
    return term.symbols.size() > kMaxDegree ||
           term.coefficient == std::numeric_limits<int64_t>::min();
  };
  if (result.terms.size() > kMaxTerms || llvm::any_of(result.terms, isTooLarge))
    return unknown();
  return result;
}

std::optional<int64_t> Dim::getConstant() const {
  if (known && terms.empty())
    return 0;
  if (terms.size() == 1 && terms[0].symbols.empty())
    return terms[0].coefficient;
  return std::nullopt;
}

std::optional<SymbolId> Dim::getSymbol() const {
  if (terms.size() == 1 && terms[0].symbols.size() == 1 &&
      terms[0].coefficient == 1)
    return terms[0].symbols[0];
  return std::nullopt;
}

std::optional<Dim> Dim::divideExactly(const Dim &divisor) const {
  if (!known || divisor.terms.size() != 1)
    return std::nullopt;
  const Term &factor = divisor.terms[0];
  SmallVector<Term> quotients;
  for (const Term &term : terms) {
    if (term.coefficient % factor.coefficient != 0 ||
        !llvm::includes(term.symbols, factor.symbols))
      return std::nullopt;
    Term &quotient = quotients.emplace_back();
    quotient.coefficient = term.coefficient / factor.coefficient;
    std::set_difference(term.symbols.begin(), term.symbols.end(),
                        factor.symbols.begin(), factor.symbols.end(),
                        std::back_inserter(quotient.symbols));
  }
  return sum(quotients);
}

Dim Dim::substitute(function_ref<Dim(SymbolId)> replace) const {
  if (!known)
    return *this;
  Dim result;
  for (const Term &term : terms) {
    Dim replaced = term.coefficient;
    for (SymbolId symbol : term.symbols)
      replaced = replaced * replace(symbol);
    result = result + replaced;
  }
  return result;
}

Dim Dim::withOrigin(LocationAttr location) const {
  Dim result = *this;
  result.origin = location;
  return result;
}

namespace latebind {

Dim operator+(const Dim &lhs, const Dim &rhs) {
  if (!lhs.known || !rhs.known)
    return Dim::unknown();
  SmallVector<Dim::Term> terms(lhs.getTerms());
  llvm::append_range(terms, rhs.terms);
  return Dim::sum(terms);
}

Dim operator*(const Dim &lhs, const Dim &rhs) {
  if (!lhs.known || !rhs.known)
    return Dim::unknown();
  SmallVector<Dim::Term> terms;
  for (const Dim::Term &left : lhs.terms) {
    for (const Dim::Term &right : rhs.terms) {
      Dim::Term &term = terms.emplace_back();
      if (llvm::MulOverflow(left.coefficient, right.coefficient,
                            term.coefficient))
        return Dim::unknown();
      std::merge(left.symbols.begin(), left.symbols.end(),
                 right.symbols.begin(), right.symbols.end(),
                 std::back_inserter(term.symbols));
    }
  }
  return Dim::sum(terms);
}

bool operator==(const Dim &lhs, const Dim &rhs) {
  return lhs.known && rhs.known && !(lhs < rhs) && !(rhs < lhs);
}

bool operator<(const Dim &lhs, const Dim &rhs) {
  if (lhs.known != rhs.known)
    return rhs.known;
  return std::lexicographical_compare(
      lhs.terms.begin(), lhs.terms.end(), rhs.terms.begin(), rhs.terms.end(),
      [](const Dim::Term &left, const Dim::Term &right) {
        return asKey(left) < asKey(right);
      });
}

} // namespace latebind

Dim latebind::product(ArrayRef<Dim> dims) {
  Dim result = 1;
  for (const Dim &dim : dims)
    result = result * dim;
  return result;
}

SmallVector<int64_t> latebind::getStaticShape(ArrayRef<Dim> dims) {
  return llvm::map_to_vector(dims, [](const Dim &dim) {
    return dim.getConstant().value_or(ShapedType::kDynamic);
  });
}
