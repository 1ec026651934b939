//===- Libc.h - All that the runtime uses of the C library --------*- C -*-===//
//
// Declaring it here lets the runtime build for any target without its headers.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_RUNTIME_LIBC_H
#define LATEBIND_LIB_RUNTIME_LIBC_H

#include <stdarg.h>
#include <stddef.h>

void free(void *memory);
char *getenv(const char *name);
int memcmp(const void *left, const void *right, size_t bytes);
void *memcpy(void *to, const void *from, size_t bytes);
void *memset(void *to, int value, size_t bytes);
int posix_memalign(void **memory, size_t alignment, size_t bytes);
int snprintf(char *to, size_t room, const char *format, ...);
int strcmp(const char *left, const char *right);
char *strstr(const char *text, const char *part);
double strtod(const char *text, char **end);
long strtol(const char *text, char **end, int base);
int vsnprintf(char *to, size_t room, const char *format, va_list arguments);

// These types are as large as in glibc and musl, on both architectures.
typedef int clockid_t;
typedef unsigned long pthread_t;
typedef struct {
  long opaque[4];
} sem_t;
typedef struct {
  long opaque[16];
} sigset_t;
struct timespec {
  long tv_sec, tv_nsec;
};
#define AT_HWCAP 16
#define CLOCK_MONOTONIC 1
#define O_CLOEXEC 02000000
#define O_RDONLY 0
#define SIG_SETMASK 2
enum {
  SIGILL = 4,
  SIGTRAP = 5,
  SIGBUS = 7,
  SIGFPE = 8,
  SIGSEGV = 11,
  SIGSYS = 31
};

int clock_getres(clockid_t clock, void *resolution);
int clock_gettime(clockid_t clock, struct timespec *time);
int close(int file);
unsigned long getauxval(unsigned long type);
int getpid(void);
int open(const char *path, int flags, ...);
int pthread_create(pthread_t *thread, const void *attributes,
                   void *(*start)(void *), void *argument);
int pthread_getcpuclockid(pthread_t thread, clockid_t *clock);
int pthread_join(pthread_t thread, void **result);
pthread_t pthread_self(void);
int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous);
long read(int file, void *to, size_t bytes);
int sched_getaffinity(int thread, size_t bytes, void *mask);
int sched_yield(void);
int sem_init(sem_t *semaphore, int is_shared, unsigned value);
int sem_post(sem_t *semaphore);
int sem_wait(sem_t *semaphore);
int sigdelset(sigset_t *set, int signal);
int sigfillset(sigset_t *set);

#endif // LATEBIND_LIB_RUNTIME_LIBC_H
