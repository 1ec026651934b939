//===- Half.cpp - Floats of 16 bits in the compiler's own code ------------===//

#include "latebind/Support/Half.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>
#include <vector>

using namespace latebind;
using llvm::APFloat;

template <int ExponentBits>
Half<ExponentBits>::Half(float value) {
  constexpr int kFractionBits = 15 - ExponentBits;
  constexpr int kLeastExponent = 2 - (1 << (ExponentBits - 1));
  constexpr int kInfinity = ((1 << ExponentBits) - 1) << kFractionBits;
  int size = std::isnan(value) ? 0x7fff : kInfinity;
  if (std::isfinite(value)) {
    // A fraction that rounds up to 2 carries into the exponent.
    int exponent = std::max(std::ilogb(value), kLeastExponent);
    long units =
        std::lrint(std::ldexp(std::abs(value), kFractionBits - exponent));
    size = std::min<int>(((exponent - kLeastExponent) << kFractionBits) + units,
                         kInfinity);
  }
  bits = (std::signbit(value) << 15) | size;
}

template <int ExponentBits>
Half<ExponentBits>::operator float() const {
  static const std::vector<float> values = [] {
    std::vector<float> all;
    for (uint64_t pattern = 0; pattern <= UINT16_MAX; ++pattern)
      all.push_back(
          APFloat(ExponentBits == 8 ? APFloat::BFloat() : APFloat::IEEEhalf(),
                  llvm::APInt(16, pattern))
              .convertToFloat());
    return all;
  }();
  return values[bits];
}

template struct latebind::Half<5>;
template struct latebind::Half<8>;
