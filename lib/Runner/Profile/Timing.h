//===- Timing.h - The clock, and samples of it ------------------*- C++ -*-===//

#ifndef LATEBIND_LIB_RUNNER_PROFILE_TIMING_H
#define LATEBIND_LIB_RUNNER_PROFILE_TIMING_H

#include "llvm/ADT/ArrayRef.h"

#include <algorithm>
#include <chrono>

namespace latebind {

using Clock = std::chrono::steady_clock;

inline double getSeconds(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

/// Unlike a mean, it ignores the few times that another program got the CPU.
inline double findMedian(llvm::MutableArrayRef<double> samples) {
  if (samples.empty())
    return 0;
  double *middle = samples.begin() + (samples.size() - 1) / 2;
  std::nth_element(samples.begin(), middle, samples.end());
  return *middle;
}

} // namespace latebind

#endif // LATEBIND_LIB_RUNNER_PROFILE_TIMING_H
