//===- DimAlgebra.cpp - The symbols that dims are made of -----------------===//

#include "latebind/Shape/DimAlgebra.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace latebind;

using Kind = DimSymbol::Kind;

Dim DimAlgebra::add(DimSymbol symbol) {
  symbols.push_back(std::move(symbol));
  return Dim::fromSymbol(symbols.size() - 1);
}

Dim DimAlgebra::addInput(StringRef name, Value argument, int64_t axis) {
  return add({Kind::Input, /*operands=*/{}, argument, axis, name.str(),
              /*isNonNegative=*/true, /*dependsOnData=*/false});
}

Dim DimAlgebra::addExtent(Value tensor, int64_t axis) {
  return add({Kind::Extent, /*operands=*/{}, tensor, axis, /*name=*/"",
              /*isNonNegative=*/true, /*dependsOnData=*/true});
}

Dim DimAlgebra::addOpaque() {
  return add({Kind::Opaque, /*operands=*/{}, Value(), /*index=*/0, /*name=*/"",
              /*isNonNegative=*/true, /*dependsOnData=*/true});
}

Dim DimAlgebra::getElement(Value tensor, int64_t index) {
  auto [entry, isNew] = elements.try_emplace({tensor, index});
  if (isNew)
    entry->second =
        add({Kind::Element, /*operands=*/{}, tensor, index, /*name=*/"",
             /*isNonNegative=*/false, /*dependsOnData=*/true});
  return entry->second;
}

Dim DimAlgebra::define(Kind kind, Dims operands, bool isNonNegative) {
  if (llvm::any_of(operands, [](const Dim &dim) { return dim.isUnknown(); }))
    return Dim::unknown();
  auto [entry, isNew] = definitions.try_emplace({kind, operands});
  if (isNew) {
    bool needsData = llvm::any_of(
        operands, [&](const Dim &dim) { return dependsOnData(dim); });
    entry->second = add({kind, std::move(operands), Value(), /*index=*/0,
                         /*name=*/"", isNonNegative, needsData});
  }
  return entry->second;
}

void DimAlgebra::retireSymbols(SymbolId first) {
  for (const DimSymbol &symbol : llvm::drop_begin(symbols, first)) {
    if (symbol.kind == Kind::Element)
      elements.erase({symbol.value, symbol.index});
    else if (symbol.dependsOnData)
      definitions.erase({symbol.kind, symbol.operands});
  }
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

Dim DimAlgebra::floorDiv(const Dim &lhs, const Dim &rhs) {
  if (rhs == 0)
    return 0;
  if (std::optional<Dim> quotient = lhs.divideExactly(rhs))
    return *quotient;
  std::optional<int64_t> divisor = rhs.getConstant();
  if (!divisor || lhs.isUnknown())
    return define(Kind::FloorDiv, {lhs, rhs},
                  isNonNegative(lhs) && isNonNegative(rhs));
  if (*divisor < 0)
    return floorDiv(-lhs, -rhs);

  // Taking out all that divides gives different spellings one symbol.
  Dim whole, rest;
  for (const Dim::Term &term : lhs.getTerms()) {
    if (term.symbols.empty()) {
      whole = llvm::divideFloorSigned(term.coefficient, *divisor);
      rest = llvm::mod(term.coefficient, *divisor);
    } else if (term.coefficient % *divisor == 0) {
      whole =
          whole + Dim::fromTerm({term.symbols, term.coefficient / *divisor});
    } else {
      rest = rest + Dim::fromTerm(term);
    }
  }
  if (rest.getConstant())
    return whole;
  // Rounding `n` up to a multiple divides `-n`. Mirrored, the sign is known.
  if (Dim mirrored = rhs - 1 - rest; isNonNegative(mirrored))
    return whole - floorDiv(mirrored, rhs);
  return whole + define(Kind::FloorDiv, {rest, rhs}, isNonNegative(rest));
}

Dim DimAlgebra::ceilDiv(const Dim &lhs, const Dim &rhs) {
  if (isPositive(rhs))
    return floorDiv(lhs + rhs - 1, rhs);
  return -floorDiv(-lhs, rhs);
}

/// Orders the operands of a commutative operation.
static Dims sorted(const Dim &lhs, const Dim &rhs) {
  return rhs < lhs ? Dims{rhs, lhs} : Dims{lhs, rhs};
}

Dim DimAlgebra::min(const Dim &lhs, const Dim &rhs) {
  if (isNonNegative(lhs - rhs))
    return rhs;
  if (isNonNegative(rhs - lhs))
    return lhs;
  return define(Kind::Min, sorted(lhs, rhs),
                isNonNegative(lhs) && isNonNegative(rhs));
}

Dim DimAlgebra::max(const Dim &lhs, const Dim &rhs) {
  if (isNonNegative(lhs - rhs))
    return lhs;
  if (isNonNegative(rhs - lhs))
    return rhs;
  return define(Kind::Max, sorted(lhs, rhs),
                isNonNegative(lhs) || isNonNegative(rhs));
}

Dim DimAlgebra::broadcast(const Dim &lhs, const Dim &rhs) {
  if (lhs == 1)
    return rhs;
  if (rhs == 1 || lhs == rhs || lhs.getConstant())
    return lhs;
  if (rhs.getConstant())
    return rhs;

  // A residual connection broadcasts against the same size again and again.
  auto absorbs = [&](const Dim &outer, const Dim &inner) {
    std::optional<SymbolId> id = outer.getSymbol();
    return id && symbols[*id].kind == Kind::Broadcast &&
           llvm::is_contained(symbols[*id].operands, inner);
  };
  if (absorbs(lhs, rhs))
    return lhs;
  if (absorbs(rhs, lhs))
    return rhs;
  return define(Kind::Broadcast, sorted(lhs, rhs), /*isNonNegative=*/true);
}

Dim DimAlgebra::ifZero(const Dim &condition, const Dim &then,
                       const Dim &otherwise) {
  if (condition == 0 || then == otherwise)
    return then;
  if (isPositive(condition) || isPositive(-condition))
    return otherwise;
  return define(Kind::IfZero, {condition, then, otherwise},
                isNonNegative(then) && isNonNegative(otherwise));
}

Dim DimAlgebra::ifNegative(const Dim &condition, const Dim &then,
                           const Dim &otherwise) {
  return ifZero(min(condition, 0), otherwise, then);
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

bool DimAlgebra::isNonNegative(const Dim &dim) const {
  auto isNonNegativeTerm = [&](const Dim::Term &term) {
    return term.coefficient > 0 && llvm::all_of(term.symbols, [&](SymbolId id) {
             return symbols[id].isNonNegative;
           });
  };
  return !dim.isUnknown() && llvm::all_of(dim.getTerms(), isNonNegativeTerm);
}

bool DimAlgebra::dependsOnData(const Dim &dim) const {
  return llvm::any_of(dim.getTerms(), [&](const Dim::Term &term) {
    return llvm::any_of(term.symbols,
                        [&](SymbolId id) { return symbols[id].dependsOnData; });
  });
}

SmallVector<SymbolId> DimAlgebra::getInputsOf(const Dim &dim) const {
  llvm::SetVector<SymbolId> reached;
  auto reach = [&](const Dim &operand) {
    for (const Dim::Term &term : operand.getTerms())
      reached.insert_range(term.symbols);
  };
  reach(dim);
  size_t visited = 0;
  while (visited < reached.size())
    llvm::for_each(symbols[reached[visited++]].operands, reach);

  SmallVector<SymbolId> inputs(llvm::make_filter_range(
      reached, [&](SymbolId id) { return symbols[id].kind == Kind::Input; }));
  llvm::sort(inputs);
  return inputs;
}

//===----------------------------------------------------------------------===//
// Printing
//===----------------------------------------------------------------------===//

/// Symbols share their operands, so a full spelling can be exponentially long.
static constexpr unsigned kMaxPrintedDepth = 4;

static StringRef getFunctionName(Kind kind) {
  switch (kind) {
  case Kind::FloorDiv:
    return "floordiv";
  case Kind::Min:
    return "min";
  case Kind::Max:
    return "max";
  case Kind::Broadcast:
    return "broadcast";
  case Kind::IfZero:
    return "ifzero";
  default:
    llvm_unreachable("not an operation");
  }
}

void DimAlgebra::print(raw_ostream &os, const DimSymbol &symbol,
                       unsigned depth) const {
  if (symbol.kind == Kind::Input) {
    os << symbol.name;
    return;
  }
  os << getFunctionName(symbol.kind) << '(';
  if (depth == kMaxPrintedDepth)
    os << "...";
  else
    llvm::interleaveComma(symbol.operands, os,
                          [&](const Dim &dim) { print(os, dim, depth + 1); });
  os << ')';
}

void DimAlgebra::print(raw_ostream &os, const Dim &dim, unsigned depth) const {
  if (std::optional<int64_t> constant = dim.getConstant()) {
    os << *constant;
    return;
  }
  SmallVector<Dim::Term> terms(dim.getTerms());
  if (terms.front().symbols.empty())
    std::rotate(terms.begin(), terms.begin() + 1, terms.end());
  for (auto [position, term] : llvm::enumerate(terms)) {
    if (position > 0)
      os << (term.coefficient < 0 ? " - " : " + ");
    else if (term.coefficient < 0)
      os << '-';
    int64_t magnitude = std::abs(term.coefficient);
    if (magnitude != 1 || term.symbols.empty())
      os << magnitude << (term.symbols.empty() ? "" : "*");
    llvm::interleave(
        term.symbols, os, [&](SymbolId id) { print(os, symbols[id], depth); },
        "*");
  }
}

std::string DimAlgebra::toString(const Dim &dim) const {
  if (dim.isUnknown() || dependsOnData(dim))
    return "?";
  std::string text;
  llvm::raw_string_ostream os(text);
  print(os, dim, /*depth=*/0);
  return text;
}

std::string DimAlgebra::toString(ArrayRef<Dim> dims) const {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::interleaveComma(dims, os, [&](const Dim &dim) { os << toString(dim); });
  return "[" + text + "]";
}
