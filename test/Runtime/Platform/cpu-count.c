// RUN: %link-model -Wl,--wrap=open,--wrap=pthread_create,--wrap=sched_getaffinity
// RUN: %t/test

// An instance starts no more threads than can run at once.

#define _GNU_SOURCE

#include "../Inputs/check.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

/// The system that the runtime sees. Zero CPUs leaves it the real mask.
static int cpus;
static const char *const *files;
static int started;

int __wrap_open(const char *path, int flags, ...) {
  (void)flags;
  for (const char *const *file = files; file && *file; file += 2) {
    int ends[2];
    if (strcmp(file[0], path) != 0)
      continue;
    REQUIRE(!pipe(ends) && write(ends[1], file[1], strlen(file[1])) >= 0);
    close(ends[1]);
    return ends[0];
  }
  return -1;
}

int __real_sched_getaffinity(pid_t thread, size_t bytes, cpu_set_t *mask);
int __wrap_sched_getaffinity(pid_t thread, size_t bytes, cpu_set_t *mask) {
  if (cpus == 0)
    return __real_sched_getaffinity(thread, bytes, mask);
  for (int cpu = 0; cpu < cpus; ++cpu)
    CPU_SET_S(100 * cpu, bytes, mask);
  return 0;
}

int __real_pthread_create(pthread_t *, const pthread_attr_t *,
                          void *(*)(void *), void *);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument) {
  ++started;
  return __real_pthread_create(thread, attributes, start, argument);
}

static int countThreads(int32_t asked) {
  latebind_options options = {.threads = asked};
  model_instance *instance;
  started = 0;
  REQUIRE(!model_create(&instance, &options));
  model_destroy(instance);
  return started + 1;
}

/// Takes the path and the text of each file.
#define WITH_FILES(...)                                                        \
  (files = (const char *const[]){__VA_ARGS__, NULL}, countThreads(8))
#define GROUPS "/proc/self/cgroup"
#define ROOT "/sys/fs/cgroup"

// NOLINTBEGIN(bugprone-suspicious-missing-comma): ROOT starts a path.
static void testQuotas(void) {
  REQUIRE(WITH_FILES(ROOT "/cpu.max", "max 100000\n") == 6);
  REQUIRE(WITH_FILES(ROOT "/cpu.max", "900000 100000\n") == 6);
  REQUIRE(WITH_FILES(ROOT "/cpu.max", "100000 0\n") == 6);
  REQUIRE(WITH_FILES(ROOT "/cpu.max", "") == 6);
  REQUIRE(WITH_FILES(ROOT "/cpu.max", "250000 100000\n") == 3);
  REQUIRE(WITH_FILES(GROUPS, "0::/\n", ROOT "/cpu.max", "5000 100000\n") == 1);
  REQUIRE(WITH_FILES(GROUPS, "1:pids:/c\n0::/a/b\n", ROOT "/a/b/cpu.max",
                     "4000 1000\n") == 4);
  REQUIRE(WITH_FILES(GROUPS, "0::/a/b\n", ROOT "/a/b/cpu.max", "4000 1000\n",
                     ROOT "/a/cpu.max", "2000 1000\n") == 2);
  REQUIRE(WITH_FILES(ROOT "/cpu/cpu.cfs_quota_us", "-1\n",
                     ROOT "/cpu/cpu.cfs_period_us", "100000\n") == 6);
  REQUIRE(WITH_FILES(ROOT "/cpu/cpu.cfs_quota_us", "200000\n",
                     ROOT "/cpu/cpu.cfs_period_us", "100000\n") == 2);
  files = NULL;
}
// NOLINTEND(bugprone-suspicious-missing-comma)

int main(void) {
  unsetenv("LATEBIND_CPU_COUNT");
  cpus = 6;
  REQUIRE(countThreads(0) == 1 && countThreads(4) == 4);
  REQUIRE(countThreads(64) == 6);
  testQuotas();

  cpus = 0;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(!sched_setaffinity(0, sizeof one, &one));
  REQUIRE(countThreads(64) == 1);
  setenv("LATEBIND_CPU_COUNT", "5", 1);
  REQUIRE(countThreads(64) == 5 && countThreads(3) == 3);
  setenv("LATEBIND_CPU_COUNT", "many", 1);
  REQUIRE(countThreads(64) == 1);
  return 0;
}
