//===- Levels.h - What quantizers and kernels agree on ----------*- C++ -*-===//

#ifndef LATEBIND_SUPPORT_LEVELS_H
#define LATEBIND_SUPPORT_LEVELS_H

#include <cstdint>

namespace latebind {

/// The level of 8 bits that the peak of some numbers is given.
inline constexpr float kPeakLevel = 127;
/// A lower peak counts as this one, so that its reciprocal is finite.
inline constexpr float kLeastPeak = 0x1p-118f;

/// Two signed bytes whose sum is no further from zero can multiply any two
/// unsigned ones, and the sum of the products fits in 16 bits.
inline constexpr int kMaxPairSum = 128;

/// Returns how far apart along the depth such pairs start. After a run of an
/// odd number of `channels`, a kernel may pair any two neighbours.
constexpr int64_t getPairPitch(int64_t channels) {
  return channels % 2 == 0 ? 2 : 1;
}

} // namespace latebind

#endif // LATEBIND_SUPPORT_LEVELS_H
