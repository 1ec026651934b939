// RUN: %cc %s %root/lib/Runtime/Core/Governor.c -o %t && %t

// Made-up calls settle on the faster way, and follow it when that changes.

#include "../../../lib/Runtime/Core/Governor.h"
#include "../Inputs/require.h"

static latebind_governor governor;

/// Returns the time of two seconds of calls, in percent of the least possible.
/// One call in `interrupted` takes a millisecond more, which does not count.
static int64_t simulate(int64_t shared, int64_t alone, int64_t interrupted) {
  int64_t best = shared < alone ? shared : alone, total = 0;
  int64_t calls = 2000000000 / best;
  for (int64_t call = 1; call <= calls; ++call) {
    int64_t size = 1 + call % 3, time = governor.works_alone ? alone : shared;
    total += time;
    latebind_rt_govern(&governor,
                       size * time + (call % interrupted ? 0 : 1000000), size);
  }
  return 100 * total / (calls * best);
}

int main(void) {
  // A program that makes a single call shares it.
  REQUIRE(!governor.works_alone);
  for (int64_t time = 3000; time <= 300000; time *= 10) {
    REQUIRE(simulate(time, 2 * time, INT64_MAX) <= 101);
    REQUIRE(simulate(5 * time, 2 * time, INT64_MAX) <= 101);
    // Only a test can show that the way that is not in use has improved.
    REQUIRE(simulate(time, 2 * time, INT64_MAX) <= 110);
    REQUIRE(simulate(time, 2 * time, 3000000 / time) <= 101);
  }
  return 0;
}
