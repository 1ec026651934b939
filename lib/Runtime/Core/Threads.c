//===- Threads.c - The threads that share an instance's work --------------===//
//
// The caller offers one part of a task to each worker, does the first itself,
// and then takes back any part that has not been started. A worker that is
// asleep, descheduled or lost in a fork therefore delays nothing.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

/// An idle worker polls for a few microseconds at a time, and in between offers
/// its core to any other thread, which may be the caller.
#define WORKER_POLLS 128
/// It sleeps after this long, which bridges the gaps between a call's kernels.
#define AWAKE_NANOSECONDS 300000
/// The caller holds on to its core for longer, since getting it back from
/// another program takes milliseconds.
#define CALLER_POLLS 4096
/// A task with at least this many parts always repays sharing.
#define LARGE_TASK_PARTS 64

enum { IDLE, OFFERED, TAKEN, DISMISSED };

struct latebind_worker {
  latebind_thread thread;
  _Alignas(LATEBIND_ALIGNMENT) atomic_int state;
  atomic_bool is_asleep;
  /// The part on offer. The caller writes these only while the state is IDLE.
  latebind_task task;
  const void *closure;
  int64_t part, parts;
  uint64_t float_mode;
};

static bool claim(latebind_worker *worker, int next) {
  int expected = OFFERED;
  return atomic_load(&worker->state) == OFFERED &&
         atomic_compare_exchange_strong(&worker->state, &expected, next);
}

static void notify(latebind_worker *worker, int state) {
  atomic_store(&worker->state, state);
  if (atomic_load(&worker->is_asleep) &&
      atomic_exchange(&worker->is_asleep, false))
    latebind_os_wake(&worker->thread);
}

/// May return early, since an alarm can outlast the offer that rang it.
static void sleep_while_idle(latebind_worker *worker) {
  atomic_store(&worker->is_asleep, true);
  if (atomic_load(&worker->state) == IDLE)
    latebind_os_sleep(&worker->thread);
  atomic_store(&worker->is_asleep, false);
}

/// Returns whether the worker is still idle after a short while.
static bool stays_idle(latebind_worker *worker) {
  for (int polls = 0; polls < WORKER_POLLS; ++polls, latebind_os_relax())
    if (atomic_load(&worker->state) != IDLE)
      return false;
  return true;
}

static void wait_while_idle(latebind_worker *worker) {
  if (!stays_idle(worker))
    return;
  int64_t bedtime = latebind_os_nanoseconds() + AWAKE_NANOSECONDS;
  do {
    if (latebind_os_nanoseconds() < bedtime)
      latebind_os_yield();
    else
      sleep_while_idle(worker);
  } while (stays_idle(worker));
}

static void work(latebind_thread *self) {
  latebind_worker *worker = (latebind_worker *)self;
  for (; atomic_load(&worker->state) != DISMISSED; wait_while_idle(worker)) {
    if (claim(worker, TAKEN)) {
      latebind_os_set_float_mode(worker->float_mode);
      worker->task(worker->closure, worker->part, worker->parts);
      atomic_store_explicit(&worker->state, IDLE, memory_order_release);
    }
  }
}

const int64_t latebind_rt_worker_bytes = sizeof(latebind_worker);

int32_t latebind_rt_limit_threads(int32_t threads) {
  if (threads <= 1)
    return 1;
  const char *setting = getenv("LATEBIND_CPU_COUNT");
  int64_t cpus = setting ? strtol(setting, NULL, 10) : 0;
  if (cpus <= 0)
    cpus = latebind_os_count_cpus();
  return threads < cpus ? threads : (int32_t)cpus;
}

bool latebind_rt_start_workers(latebind_pool *pool, int32_t count) {
  pool->process = latebind_os_this_process();
  for (pool->count = 0; pool->count < count; ++pool->count) {
    latebind_worker *worker = &pool->workers[pool->count];
    memset(worker, 0, sizeof *worker);
    worker->thread.run = work;
    if (!latebind_os_start(&worker->thread))
      break;
  }
  return pool->count == count;
}

void latebind_rt_stop_workers(latebind_pool *pool) {
  if (pool->count == 0 || pool->process != latebind_os_this_process())
    return;
  for (int32_t i = 0; i < pool->count; ++i)
    notify(&pool->workers[i], DISMISSED);
  for (int32_t i = 0; i < pool->count; ++i)
    latebind_os_join(&pool->workers[i].thread);
}

static void wait_until_idle(latebind_worker *worker) {
  for (int64_t polls = 0; atomic_load(&worker->state) != IDLE; ++polls) {
    if (polls < CALLER_POLLS)
      latebind_os_relax();
    else
      latebind_os_yield();
  }
}

static void share(latebind_pool *pool, latebind_task task, const void *closure,
                  int64_t parts) {
  for (int64_t part = 1; part < parts; ++part) {
    latebind_worker *worker = &pool->workers[part - 1];
    worker->task = task;
    worker->closure = closure;
    worker->part = part;
    worker->parts = parts;
    worker->float_mode = latebind_os_get_float_mode();
    notify(worker, OFFERED);
  }
  task(closure, 0, parts);

  bool took_back = false;
  for (int64_t part = 1; part < parts; ++part) {
    if (claim(&pool->workers[part - 1], IDLE)) {
      task(closure, part, parts);
      took_back = true;
    }
  }
  for (int64_t part = 1; part < parts; ++part)
    wait_until_idle(&pool->workers[part - 1]);
  // The child of a fork has no threads until it starts its own.
  if (took_back && pool->process != latebind_os_this_process())
    latebind_rt_start_workers(pool, pool->count);
}

/// Out of line, so that a lone thread does not pay to save these registers.
__attribute__((noinline)) static void consider_sharing(latebind_call *call,
                                                       latebind_task task,
                                                       const void *closure,
                                                       int64_t most_parts) {
  latebind_pool *pool = &call->instance->pool;
  bool is_small = most_parts < LARGE_TASK_PARTS;
  if (call->work == 0)
    call->start = latebind_os_nanoseconds();
  call->work += most_parts;
  call->has_small_tasks |= is_small;
  // A trap belongs on the thread that enabled it, where a handler expects it.
  if ((is_small && pool->governor.works_alone) ||
      latebind_os_has_traps(latebind_os_get_float_mode()))
    task(closure, 0, 1);
  else
    share(pool, task, closure,
          most_parts <= pool->count ? most_parts : pool->count + 1);
}

void latebind_rt_parallel(latebind_call *call, latebind_task task,
                          const void *closure, int64_t most_parts) {
  if (most_parts <= 1 || call->instance->pool.count == 0)
    task(closure, 0, 1);
  else
    consider_sharing(call, task, closure, most_parts);
}

void latebind_rt_report_time(const latebind_call *call) {
  latebind_rt_govern(&call->instance->pool.governor,
                     latebind_os_nanoseconds() - call->start, call->work);
}
