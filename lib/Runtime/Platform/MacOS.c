//===- MacOS.c - macOS ----------------------------------------------------===//

#include "Posix.h"

enum { SC_NPROCESSORS_ONLN = 58 };

void dispatch_release(void *object);
void *dispatch_semaphore_create(long value);
long dispatch_semaphore_signal(void *semaphore);
long dispatch_semaphore_wait(void *semaphore, uint64_t deadline);
unsigned pthread_mach_thread_np(pthread_t thread);
long sysconf(int name);

/// Apple's first CPU has all the features in the table.
bool latebind_os_has_capabilities(unsigned long mask) { return true; }

int64_t latebind_os_count_cpus(void) { return sysconf(SC_NPROCESSORS_ONLN); }

int32_t latebind_os_this_thread(void) {
  return (int32_t)pthread_mach_thread_np(pthread_self());
}

/// The child of a process that has threads may only call exec here.
bool latebind_os_is_lost(int32_t thread) { return false; }

static void **get_semaphore(latebind_thread *thread) {
  return (void **)thread->alarm;
}

bool latebind_os_create_alarm(latebind_thread *thread) {
  return (*get_semaphore(thread) = dispatch_semaphore_create(0)) != NULL;
}

void latebind_os_destroy_alarm(latebind_thread *thread) {
  dispatch_release(*get_semaphore(thread));
}

void latebind_os_sleep(latebind_thread *self) {
  dispatch_semaphore_wait(*get_semaphore(self), /*deadline=*/UINT64_MAX);
}

void latebind_os_wake(latebind_thread *thread) {
  dispatch_semaphore_signal(*get_semaphore(thread));
}
