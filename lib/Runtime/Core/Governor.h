//===- Governor.h - Whether small tasks are worth sharing ---------*- C -*-===//
//
// What it costs to hand a few microseconds of work to another core depends on
// how far apart the cores are and on what else they are doing. Both can change
// while a program runs. So an instance times its calls, mostly in the way that
// has been faster, and now and then in the other.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_RUNTIME_GOVERNOR_H
#define LATEBIND_LIB_RUNTIME_GOVERNOR_H

#include <stdbool.h>
#include <stdint.h>

/// All zeros is the state to start from.
typedef struct latebind_governor {
  /// The verdict: whether the caller does small tasks by itself.
  bool works_alone;
  /// The calls so far of the current sample.
  int64_t nanoseconds, work;
  /// The cost of this round's first sample, or 0. A cost is time over work.
  int64_t first_cost;
  /// The cost of the last round in each way, by `works_alone`.
  int64_t costs[2];
  /// The rounds that this way has won in a row, and how many times running it
  /// has been tested against the other.
  int32_t wins, tests;
} latebind_governor;

/// Takes note of a call that had small tasks. `work` is positive, in any unit.
void latebind_rt_govern(latebind_governor *governor, int64_t nanoseconds,
                        int64_t work);

#endif // LATEBIND_LIB_RUNTIME_GOVERNOR_H
