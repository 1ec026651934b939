//===- Linux.c - Linux and Android ----------------------------------------===//

#include "Posix.h"

enum { AT_HWCAP = 16, O_CLOEXEC = 02000000, O_RDONLY = 0 };

int clock_getres(clockid_t clock, void *resolution);
int close(int file);
unsigned long getauxval(unsigned long type);
int open(const char *path, int flags, ...);
int pthread_getcpuclockid(pthread_t thread, clockid_t *clock);
long read(int file, void *to, size_t bytes);
int sched_getaffinity(int thread, size_t bytes, void *mask);
int sem_destroy(void *semaphore);
int sem_init(void *semaphore, int is_shared, unsigned value);
int sem_post(void *semaphore);
int sem_wait(void *semaphore);

bool latebind_os_has_capabilities(unsigned long mask) {
  return (getauxval(AT_HWCAP) & mask) == mask;
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

/// The ID of a thread's CPU clock takes no system call to get, differs in the
/// child of a fork, and is valid only in the thread's own process. So a fork
/// needs no handler, and costs other calls nothing.
int32_t latebind_os_this_thread(void) {
  clockid_t clock = -1;
  pthread_getcpuclockid(pthread_self(), &clock);
  return clock;
}

/// Where a sandbox hides these clocks, no thread counts as lost.
bool latebind_os_is_lost(int32_t thread) {
  return clock_getres(thread, NULL) != 0 &&
         clock_getres(latebind_os_this_thread(), NULL) == 0;
}

bool latebind_os_create_alarm(latebind_thread *thread) {
  return sem_init(thread->alarm, /*is_shared=*/0, /*value=*/0) == 0;
}

void latebind_os_destroy_alarm(latebind_thread *thread) {
  sem_destroy(thread->alarm);
}

void latebind_os_sleep(latebind_thread *self) { sem_wait(self->alarm); }

void latebind_os_wake(latebind_thread *thread) { sem_post(thread->alarm); }

//===----------------------------------------------------------------------===//
// The number of CPUs
//===----------------------------------------------------------------------===//

enum { PATH_BYTES = 512 };

static int64_t least(int64_t left, int64_t right) {
  return left < right ? left : right;
}

static int64_t count_allowed_cpus(void) {
  // Linux runs on at most 8,192.
  uint64_t mask[128] = {0};
  if (sched_getaffinity(0, sizeof mask, mask))
    return INT64_MAX;
  int64_t count = 0;
  for (size_t i = 0; i < sizeof mask / sizeof *mask; ++i)
    for (; mask[i]; mask[i] &= mask[i] - 1)
      ++count;
  return count;
}

/// Returns the start of a file in `text`, which is empty if there is no file.
static char *read_text(const char *path, char *text, size_t room) {
  long bytes = 0;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    bytes = read(file, text, room - 1);
    close(file);
  }
  text[bytes > 0 ? bytes : 0] = '\0';
  return text;
}

/// Rounds up. A group with no limit has a quota of "max" or -1.
static int64_t count_paid_cpus(long quota, long period) {
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : INT64_MAX;
}

/// In version 1 of cgroups, a container sees its own group as the root.
static int64_t read_v1_quota(void) {
  char text[32];
  read_text("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", text, sizeof text);
  long quota = strtol(text, NULL, 10);
  read_text("/sys/fs/cgroup/cpu/cpu.cfs_period_us", text, sizeof text);
  return count_paid_cpus(quota, strtol(text, NULL, 10));
}

/// In version 2, this process's group and each one above it may set a limit.
static int64_t read_v2_quota(void) {
  char groups[PATH_BYTES];
  const char *group =
      strstr(read_text("/proc/self/cgroup", groups, sizeof groups), "0::/");
  group = group ? group + sizeof "0::" - 1 : "/";
  int64_t count = INT64_MAX;
  for (int end = 0;; ++end) {
    bool is_last = group[end] == '\n' || group[end] == '\0';
    if (is_last || group[end] == '/') {
      char path[2 * PATH_BYTES], text[64], *period;
      snprintf(path, sizeof path, "/sys/fs/cgroup%.*s/cpu.max", end, group);
      long quota = strtol(read_text(path, text, sizeof text), &period, 10);
      count = least(count, count_paid_cpus(quota, strtol(period, NULL, 10)));
    }
    if (is_last)
      return count;
  }
}

int64_t latebind_os_count_cpus(void) {
  return least(count_allowed_cpus(), least(read_v1_quota(), read_v2_quota()));
}
