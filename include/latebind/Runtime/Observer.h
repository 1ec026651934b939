//===- Observer.h - How a profiled library reports its steps ------*- C -*-===//
//
// Only a library that was compiled with --profile has any of this.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_RUNTIME_OBSERVER_H
#define LATEBIND_RUNTIME_OBSERVER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Receives the event of a `kernel.probe` as JSON, and its counts. An event's
/// text lasts as long as the library, so its address identifies it.
typedef void latebind_observer(const char *event, int64_t first,
                               int64_t second);

/// Has every instance in the library call `observer`, or nothing if it is null.
void latebind_observe(latebind_observer *observer);

/// What a probe calls.
latebind_observer latebind_rt_probe;

#ifdef __cplusplus
}
#endif

#endif // LATEBIND_RUNTIME_OBSERVER_H
