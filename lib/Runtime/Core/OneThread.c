//===- OneThread.c - In place of Threads.c, where there are none ----------===//

#include "Internal.h"

const int64_t latebind_rt_worker_bytes = 0;

int32_t latebind_rt_limit_threads(int32_t threads) { return 1; }

bool latebind_rt_start_workers(latebind_pool *pool, int32_t count) {
  return count == 0;
}

void latebind_rt_stop_workers(latebind_pool *pool) {}

void latebind_rt_parallel(latebind_call *call, latebind_task task,
                          const void *closure, int64_t most_parts) {
  task(closure, 0, 1);
}

void latebind_rt_report_time(const latebind_call *call) {}

int32_t latebind_os_this_thread(void) { return 1; }
bool latebind_os_is_lost(int32_t thread) { return false; }
void latebind_os_yield(void) {}
