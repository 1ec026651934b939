//===- Levels.h - What quantizers and kernels agree on ----------*- C++ -*-===//

#ifndef LATEBIND_SUPPORT_LEVELS_H
#define LATEBIND_SUPPORT_LEVELS_H

#include "llvm/ADT/ArrayRef.h"

#include <algorithm>

namespace latebind {

/// The level of 8 bits that the peak of some numbers is given.
inline constexpr float kPeakLevel = 127;
/// A lower peak counts as this one, so that its reciprocal is finite.
inline constexpr float kLeastPeak = 0x1p-118f;

/// The size of a group of a grouped product is a multiple of the first of
/// these, and at most the second.
inline constexpr int64_t kGroupGranule = 16, kMaxGroup = 1024;

/// x86 without VNNI adds the products of unsigned and signed bytes in 16 bits.
/// That is exact if the signed bytes of either sign add up to no more than
/// this.
inline constexpr int kMaxShortSum = 128;

/// Returns what a sum of `steps` pairs counts for, beside a peak that gets
/// `kPeakLevel`. Each of its terms may be rounded up by half a level.
constexpr float getShortSumWeight(size_t steps) {
  return kPeakLevel / float(kMaxShortSum - steps);
}

/// The kernel of a grouped product keeps whole rows of levels on the stack.
inline constexpr int64_t kMaxGroupedDepth = 1 << 15;

/// The steps of a grouped product of bytes whose products share 16 bits.
inline constexpr int64_t kGroupedShortSteps = 4;

/// Returns the most that the weights of one sign add up to, among those whose
/// products share 16 bits. A step takes four weights of the `column`, as two
/// pairs, and the pairs of one or two `steps` in a row are added.
template <typename T>
auto findGreatestShortSum(llvm::ArrayRef<T> column, int64_t channels,
                          size_t steps) {
  decltype(T() + T()) greatest = 0;
  // After an odd number of channels, any two neighbours may be a pair.
  for (size_t first = 0; first < column.size(); first += 2 - channels % 2) {
    if (first / 4 % steps != 0)
      continue;
    decltype(greatest) above = 0, below = 0;
    for (size_t step = 0; step < steps; ++step)
      for (T weight : column.drop_front(first + 4 * step).take_front(2))
        (weight > 0 ? above : below) += weight;
    greatest = std::max({greatest, above, -below});
  }
  return greatest;
}

/// Returns the most steps that can share 16 bits. They must not straddle two
/// runs of `channels`.
constexpr size_t getMaxShortSteps(int64_t channels) {
  return channels % 8 == 0 ? 2 : 1;
}

} // namespace latebind

#endif // LATEBIND_SUPPORT_LEVELS_H
