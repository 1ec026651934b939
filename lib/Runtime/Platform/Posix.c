//===- Posix.c - What Linux, Android and macOS share ----------------------===//

#include "Posix.h"

void *latebind_os_allocate(size_t bytes, size_t alignment) {
  void *memory;
  return posix_memalign(&memory, alignment, bytes) ? NULL : memory;
}

void latebind_os_free(void *memory) { free(memory); }

void latebind_os_yield(void) { sched_yield(); }

int32_t latebind_os_this_process(void) { return getpid(); }

int64_t latebind_os_nanoseconds(void) {
  struct timespec time = {0};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

/// The host's signals are for the host's threads. But a thread that has blocked
/// one that it raises itself ends the process, and the host's handler never
/// runs.
static void block_outside_signals(sigset_t *previous) {
  static const int faults[] = {SIGILL, SIGTRAP, SIGBUS,
                               SIGFPE, SIGSEGV, SIGSYS};
  sigset_t blocked;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; ++i)
    sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, previous);
}

static void *run(void *argument) {
  latebind_thread *thread = argument;
  thread->run(thread);
  return NULL;
}

bool latebind_os_start(latebind_thread *thread) {
  if (!latebind_os_create_alarm(thread))
    return false;
  sigset_t previous;
  block_outside_signals(&previous);
  bool has_started = pthread_create(&thread->handle, NULL, run, thread) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  if (!has_started)
    latebind_os_destroy_alarm(thread);
  return has_started;
}

void latebind_os_join(latebind_thread *thread) {
  pthread_join(thread->handle, NULL);
  latebind_os_destroy_alarm(thread);
}
