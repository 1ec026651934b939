//===- Platform.h - All that differs between systems --------------*- C -*-===//
//
// The rest of the runtime uses only this, and the standard functions in Libc.h.
// CMakeLists.txt says which files define it for each target.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_RUNTIME_PLATFORM_H
#define LATEBIND_LIB_RUNTIME_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

//===----------------------------------------------------------------------===//
// Every system
//===----------------------------------------------------------------------===//

/// Returns null if there is no memory, or no heap.
void *latebind_os_allocate(size_t bytes, size_t alignment);
void latebind_os_free(void *memory);

/// Returns a message if this CPU lacks one of `features`, which are spelled as
/// ",avx,fma,". Otherwise returns null.
const char *latebind_os_check_cpu(const char *features);

/// The rounding mode of this thread, and how it treats denormals and errors.
uint64_t latebind_os_get_float_mode(void);
void latebind_os_set_float_mode(uint64_t mode);
uint64_t latebind_os_without_denormals(uint64_t mode);

/// Returns a number other than 0 that no other running thread has.
int32_t latebind_os_this_thread(void);
/// Whether `thread` stayed behind in a process that this one was forked from.
bool latebind_os_is_lost(int32_t thread);
void latebind_os_yield(void);

//===----------------------------------------------------------------------===//
// A system that has threads
//===----------------------------------------------------------------------===//

typedef struct latebind_thread {
  void (*run)(struct latebind_thread *self);
  uintptr_t handle;
  /// Room for the system's semaphore.
  _Alignas(8) char alarm[32];
} latebind_thread;

/// Has a new thread call `thread->run`.
bool latebind_os_start(latebind_thread *thread);
void latebind_os_join(latebind_thread *thread);
/// Each wake ends one sleep, though it come before it.
void latebind_os_sleep(latebind_thread *self);
void latebind_os_wake(latebind_thread *thread);

/// Tells the CPU that this thread is polling.
void latebind_os_relax(void);
bool latebind_os_has_traps(uint64_t float_mode);
/// Returns how many threads of this process can run at once.
int64_t latebind_os_count_cpus(void);
int32_t latebind_os_this_process(void);
/// Reads a clock that never goes back.
int64_t latebind_os_nanoseconds(void);

/// Whether an AArch64 CPU has the features of these bits of Linux's AT_HWCAP.
bool latebind_os_has_capabilities(unsigned long mask);

#endif // LATEBIND_LIB_RUNTIME_PLATFORM_H
