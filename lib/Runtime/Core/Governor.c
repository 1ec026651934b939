//===- Governor.c - Whether small tasks are worth sharing -----------------===//

#include "Governor.h"

/// A sample lasts long enough for a worker to wake.
#define SAMPLE_NANOSECONDS 250000
/// The other way is tested after this many wins, and then ever more seldom.
#define FIRST_TEST 2
#define MOST_DOUBLINGS 7

static void judge_round(latebind_governor *governor, int64_t cost) {
  governor->costs[governor->works_alone] = cost;
  if (governor->costs[!governor->works_alone] < cost) {
    // Unless a test has just failed, conditions have changed.
    if (governor->wins)
      governor->tests = 0;
  } else if (++governor->wins < FIRST_TEST << governor->tests) {
    return;
  } else if (governor->tests < MOST_DOUBLINGS) {
    ++governor->tests;
  }
  governor->works_alone = !governor->works_alone;
  governor->wins = 0;
}

void latebind_rt_govern(latebind_governor *governor, int64_t nanoseconds,
                        int64_t work) {
  governor->nanoseconds += nanoseconds;
  governor->work += work;
  if (governor->nanoseconds < SAMPLE_NANOSECONDS)
    return;
  int64_t cost = 1 + governor->nanoseconds / governor->work;
  int64_t first = governor->first_cost;
  governor->nanoseconds = governor->work = 0;
  // A round is the better of two samples, since one may have been interrupted,
  // or spent on moving data between the cores' caches.
  governor->first_cost = first ? 0 : cost;
  if (first)
    judge_round(governor, first < cost ? first : cost);
}
