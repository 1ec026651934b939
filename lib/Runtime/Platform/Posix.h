//===- Posix.h - All that the runtime uses of POSIX ---------------*- C -*-===//

#ifndef LATEBIND_LIB_RUNTIME_POSIX_H
#define LATEBIND_LIB_RUNTIME_POSIX_H

#include "Libc.h"
#include "Platform.h"

// These types are at least as large as in glibc, musl, Bionic and macOS.
typedef int clockid_t;
typedef unsigned long pthread_t;
typedef struct {
  long opaque[16];
} sigset_t;

struct timespec {
  long tv_sec, tv_nsec;
};

#ifdef __APPLE__
enum { CLOCK_MONOTONIC = 6, SIG_SETMASK = 3, SIGBUS = 10, SIGSYS = 12 };
#else
enum { CLOCK_MONOTONIC = 1, SIG_SETMASK = 2, SIGBUS = 7, SIGSYS = 31 };
#endif
enum { SIGILL = 4, SIGTRAP = 5, SIGFPE = 8, SIGSEGV = 11 };

int clock_gettime(clockid_t clock, struct timespec *time);
int getpid(void);
int posix_memalign(void **memory, size_t alignment, size_t bytes);
int pthread_create(pthread_t *thread, const void *attributes,
                   void *(*start)(void *), void *argument);
int pthread_join(pthread_t thread, void **result);
pthread_t pthread_self(void);
int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous);
int sched_yield(void);
int sigdelset(sigset_t *set, int signal);
int sigfillset(sigset_t *set);

/// Makes and frees a thread's semaphore, which differs between these systems.
bool latebind_os_create_alarm(latebind_thread *thread);
void latebind_os_destroy_alarm(latebind_thread *thread);

#endif // LATEBIND_LIB_RUNTIME_POSIX_H
