//===- Windows.c - Windows ------------------------------------------------===//

#include "Platform.h"

#define ALL_PROCESSOR_GROUPS 0xffff
#define INFINITE UINT32_MAX

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
void _aligned_free(void *memory);
void *_aligned_malloc(size_t bytes, size_t alignment);
int CloseHandle(void *handle);
void *CreateSemaphoreW(void *security, int32_t count, int32_t most,
                       const void *name);
void *CreateThread(void *security, size_t stack_bytes, uint32_t (*run)(void *),
                   void *argument, uint32_t flags, uint32_t *id);
uint32_t GetActiveProcessorCount(uint16_t group);
void *GetCurrentProcess(void);
uint32_t GetCurrentThreadId(void);
int GetProcessAffinityMask(void *process, uint64_t *own, uint64_t *system);
int QueryPerformanceCounter(int64_t *ticks);
int QueryPerformanceFrequency(int64_t *ticks_per_second);
int ReleaseSemaphore(void *semaphore, int32_t count, int32_t *previous);
int SwitchToThread(void);
uint32_t WaitForSingleObject(void *handle, uint32_t milliseconds);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

void *latebind_os_allocate(size_t bytes, size_t alignment) {
  return _aligned_malloc(bytes, alignment);
}

void latebind_os_free(void *memory) { _aligned_free(memory); }

int32_t latebind_os_this_thread(void) { return (int32_t)GetCurrentThreadId(); }

// There is no fork, so there is only ever one process.
bool latebind_os_is_lost(int32_t thread) { return false; }
int32_t latebind_os_this_process(void) { return 0; }

void latebind_os_yield(void) { SwitchToThread(); }

int64_t latebind_os_count_cpus(void) {
  // A process that spans several groups of CPUs has no mask.
  uint64_t own = 0, system = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &system);
  return own != system ? __builtin_popcountll(own)
                       : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

int64_t latebind_os_nanoseconds(void) {
  int64_t ticks = 0, rate = 1;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&rate);
  return ticks / rate * 1000000000 + ticks % rate * 1000000000 / rate;
}

/// These two are the thread's own, and its semaphore's.
static void **get_handles(latebind_thread *thread) {
  return (void **)thread->alarm;
}

static uint32_t run(void *argument) {
  latebind_thread *thread = argument;
  thread->run(thread);
  return 0;
}

bool latebind_os_start(latebind_thread *thread) {
  void **handles = get_handles(thread);
  handles[1] = CreateSemaphoreW(NULL, 0, INT32_MAX, NULL);
  if (!handles[1])
    return false;
  handles[0] = CreateThread(NULL, 0, run, thread, 0, NULL);
  if (!handles[0])
    CloseHandle(handles[1]);
  return handles[0];
}

void latebind_os_join(latebind_thread *thread) {
  void **handles = get_handles(thread);
  WaitForSingleObject(handles[0], INFINITE);
  CloseHandle(handles[0]);
  CloseHandle(handles[1]);
}

void latebind_os_sleep(latebind_thread *self) {
  WaitForSingleObject(get_handles(self)[1], INFINITE);
}

void latebind_os_wake(latebind_thread *thread) {
  ReleaseSemaphore(get_handles(thread)[1], 1, NULL);
}
