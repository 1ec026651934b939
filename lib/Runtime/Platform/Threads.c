//===- Threads.c - The threads that share an instance's work --------------===//
//
// The caller offers one part of a task to each worker, does the first itself,
// and then takes back any part that has not been started. A worker that is
// asleep, descheduled or lost in a fork therefore delays nothing.
//
//===----------------------------------------------------------------------===//

#include "../Core/Internal.h"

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
  _Alignas(LATEBIND_ALIGNMENT) atomic_int state;
  atomic_bool is_asleep;
  /// The part on offer. The caller writes these only while the state is IDLE.
  latebind_task task;
  const void *closure;
  int64_t part, parts;
  uint64_t float_mode;

  pthread_t thread;
  sem_t alarm;
};

#ifdef __x86_64__
#define FLUSH_TO_ZERO (1U << 15)
static void relax(void) { __builtin_ia32_pause(); }
static uint64_t get_float_mode(void) { return __builtin_ia32_stmxcsr(); }
static void set_float_mode(uint64_t mode) { __builtin_ia32_ldmxcsr(mode); }
static bool has_traps(uint64_t mode) { return ~mode & 0x1f80; }
#else
#define FLUSH_TO_ZERO (1U << 24)
static void relax(void) { __builtin_arm_isb(15); }
static uint64_t get_float_mode(void) { return __builtin_arm_rsr64("fpcr"); }
static void set_float_mode(uint64_t mode) { __builtin_arm_wsr64("fpcr", mode); }
static bool has_traps(uint64_t mode) { return mode & 0x9f00; }
#endif

void latebind_rt_flush_denormals(latebind_call *call) {
  call->flushes_denormals = true;
  call->float_mode = get_float_mode();
  set_float_mode(call->float_mode | FLUSH_TO_ZERO);
}

void latebind_rt_restore_float_mode(const latebind_call *call) {
  set_float_mode(call->float_mode);
}

static int64_t read_nanoseconds(void) {
  struct timespec time = {0};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool claim(latebind_worker *worker, int next) {
  int expected = OFFERED;
  return atomic_load(&worker->state) == OFFERED &&
         atomic_compare_exchange_strong(&worker->state, &expected, next);
}

static void notify(latebind_worker *worker, int state) {
  atomic_store(&worker->state, state);
  if (atomic_load(&worker->is_asleep) &&
      atomic_exchange(&worker->is_asleep, false))
    sem_post(&worker->alarm);
}

/// May return early, since an alarm can outlast the offer that rang it.
static void sleep_while_idle(latebind_worker *worker) {
  atomic_store(&worker->is_asleep, true);
  if (atomic_load(&worker->state) == IDLE)
    sem_wait(&worker->alarm);
  atomic_store(&worker->is_asleep, false);
}

/// Returns whether the worker is still idle after a short while.
static bool stays_idle(latebind_worker *worker) {
  for (int polls = 0; polls < WORKER_POLLS; ++polls, relax())
    if (atomic_load(&worker->state) != IDLE)
      return false;
  return true;
}

static void wait_while_idle(latebind_worker *worker) {
  if (!stays_idle(worker))
    return;
  int64_t bedtime = read_nanoseconds() + AWAKE_NANOSECONDS;
  do {
    if (read_nanoseconds() < bedtime)
      sched_yield();
    else
      sleep_while_idle(worker);
  } while (stays_idle(worker));
}

static void *work(void *argument) {
  latebind_worker *worker = argument;
  for (; atomic_load(&worker->state) != DISMISSED; wait_while_idle(worker)) {
    if (claim(worker, TAKEN)) {
      set_float_mode(worker->float_mode);
      worker->task(worker->closure, worker->part, worker->parts);
      atomic_store_explicit(&worker->state, IDLE, memory_order_release);
    }
  }
  return NULL;
}

const int64_t latebind_rt_worker_bytes = sizeof(latebind_worker);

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

bool latebind_rt_start_workers(latebind_pool *pool, int32_t count) {
  sigset_t previous;
  block_outside_signals(&previous);
  pool->process = getpid();
  for (pool->count = 0; pool->count < count; ++pool->count) {
    latebind_worker *worker = &pool->workers[pool->count];
    memset(worker, 0, sizeof *worker);
    sem_init(&worker->alarm, /*is_shared=*/0, /*value=*/0);
    if (pthread_create(&worker->thread, NULL, work, worker))
      break;
  }
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return pool->count == count;
}

void latebind_rt_stop_workers(latebind_pool *pool) {
  if (pool->count == 0 || pool->process != getpid())
    return;
  for (int32_t i = 0; i < pool->count; ++i)
    notify(&pool->workers[i], DISMISSED);
  for (int32_t i = 0; i < pool->count; ++i)
    pthread_join(pool->workers[i].thread, NULL);
}

static void wait_until_idle(latebind_worker *worker) {
  for (int64_t polls = 0; atomic_load(&worker->state) != IDLE; ++polls) {
    if (polls < CALLER_POLLS)
      relax();
    else
      sched_yield();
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
    worker->float_mode = get_float_mode();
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
  if (took_back && pool->process != getpid())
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
    call->start = read_nanoseconds();
  call->work += most_parts;
  call->has_small_tasks |= is_small;
  // A trap belongs on the thread that enabled it, where a handler expects it.
  if ((is_small && pool->governor.works_alone) || has_traps(get_float_mode()))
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
                     read_nanoseconds() - call->start, call->work);
}
