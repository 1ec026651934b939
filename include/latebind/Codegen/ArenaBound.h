//===- ArenaBound.h - The most working memory of a call ---------*- C++ -*-===//

#ifndef LATEBIND_CODEGEN_ARENABOUND_H
#define LATEBIND_CODEGEN_ARENABOUND_H

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace latebind {

/// A polynomial in the amounts by which the dims of an entry's inputs exceed 1.
/// No coefficient is negative, so it never falls as a dim grows.
struct SizeBound {
  /// Some dims in order, each as the number of its input and its axis.
  using Product = std::vector<std::pair<unsigned, unsigned>>;

  /// Makes this no less than `other`.
  void cover(const SizeBound &other) {
    for (const auto &[product, coefficient] : other.terms)
      terms[product] = std::max(terms[product], coefficient);
  }

  std::map<Product, double> terms;
};

struct ArenaBound {
  /// All the blocks together.
  SizeBound bytes;
  int64_t blocks = 0;
};

/// Returns a bound for each public function, by its name, unless that has a
/// buffer whose size depends on the data. The arenas must have been planned.
std::map<std::string, ArenaBound> boundArenas(mlir::ModuleOp module);

} // namespace latebind

#endif // LATEBIND_CODEGEN_ARENABOUND_H
