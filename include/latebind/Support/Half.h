//===- Half.h - Floats of 16 bits in the compiler's own code ----*- C++ -*-===//

#ifndef LATEBIND_SUPPORT_HALF_H
#define LATEBIND_SUPPORT_HALF_H

#include <cstdint>

namespace latebind {

/// A float of 16 bits: a bfloat16 if its exponent has 8, and otherwise IEEE's
/// binary16. Unlike `llvm::APFloat`, it is quick enough for a model's weights.
template <int ExponentBits>
struct Half {
  Half() = default;
  /// Rounds to the nearest, and a tie to even.
  explicit Half(float value);
  /*implicit*/ operator float() const;

  uint16_t bits;
};

using Float16 = Half<5>;
using BFloat16 = Half<8>;

extern template struct Half<5>;
extern template struct Half<8>;

} // namespace latebind

#endif // LATEBIND_SUPPORT_HALF_H
