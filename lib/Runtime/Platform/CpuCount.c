//===- CpuCount.c - How many threads can run at once ----------------------===//

#include "../Core/Internal.h"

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

int32_t latebind_rt_limit_threads(int32_t threads) {
  if (threads <= 1)
    return 1;
  const char *setting = getenv("LATEBIND_CPU_COUNT");
  int64_t cpus = setting ? strtol(setting, NULL, 10) : 0;
  if (cpus <= 0)
    cpus = least(count_allowed_cpus(), least(read_v1_quota(), read_v2_quota()));
  return (int32_t)least(threads, cpus);
}
