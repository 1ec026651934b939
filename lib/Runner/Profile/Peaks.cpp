//===- Peaks.cpp - Measures what this machine can do ----------------------===//

#include "Profile.h"
#include "Timing.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Threading.h"

#include <cstring>
#include <thread>
#include <unistd.h>

using namespace latebind;
using namespace llvm;

namespace {

/// Loops on vectors of `Bytes`. They are inlined into a function that may use
/// such vectors.
template <size_t Bytes>
struct VectorLoops {
  typedef float Vector __attribute__((vector_size(Bytes)));
  /// Enough sums to hide the latency of a multiply-add, in 16 registers.
  static constexpr size_t kSums = 12;
  static constexpr size_t kSteps = 1 << 15;

  /// Returns the number of operations.
  [[gnu::always_inline]] static double multiply() {
    return multiply(std::make_index_sequence<kSums>());
  }

  template <size_t... Indices>
  [[gnu::always_inline]] static double
  multiply(std::index_sequence<Indices...>) {
    volatile Vector unknown = Vector{} + 0.5F;
    Vector half = unknown, sums[] = {(half + float(Indices))...};
    for (size_t step = 0; step < kSteps; ++step)
      ((sums[Indices] = sums[Indices] * half + half), ...);
    unknown = (sums[Indices] + ...);
    return 2.0 * kSteps * kSums * Bytes / sizeof(float);
  }

  /// Reads several streams at once, as a kernel does. Returns the bytes read.
  [[gnu::always_inline]] static double read(ArrayRef<char> memory) {
    constexpr size_t kStreams = 4;
    size_t length = memory.size() / Bytes / kStreams;
    const auto *vectors =
        reinterpret_cast<const volatile Vector *>(memory.data());
    for (size_t index = 0; index < length; ++index)
      for (size_t stream = 0; stream < kStreams; ++stream) [[maybe_unused]]
        Vector loaded = vectors[stream * length + index];
    return double(length * kStreams * Bytes);
  }

  /// Reads `memory`, or multiplies if there is none.
  [[gnu::always_inline]] static double run(ArrayRef<char> memory) {
    return memory.empty() ? multiply() : read(memory);
  }
};

} // namespace

#ifdef __x86_64__
[[gnu::target("avx512f")]] static double runAvx512(ArrayRef<char> memory) {
  return VectorLoops<64>::run(memory);
}
[[gnu::target("avx,fma")]] static double runFma(ArrayRef<char> memory) {
  return VectorLoops<32>::run(memory);
}
[[gnu::target("avx")]] static double runAvx(ArrayRef<char> memory) {
  return VectorLoops<32>::run(memory);
}
#endif

static double runWidestLoop(ArrayRef<char> memory) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    return runAvx512(memory);
  if (__builtin_cpu_supports("fma"))
    return runFma(memory);
  if (__builtin_cpu_supports("avx"))
    return runAvx(memory);
#endif
  return VectorLoops<16>::run(memory);
}

/// Returns the rate at which `threads` together do `work`. That takes the
/// number of a thread and of its turn, and returns how much it has done.
static double measureRate(int threads, function_ref<double(int, size_t)> work) {
  constexpr double kSeconds = 0.03;
  std::vector<double> rates(threads);
  auto repeat = [&](int thread) {
    std::vector<double> samples;
    for (double spent = 0; spent < kSeconds;) {
      Clock::time_point start = Clock::now();
      double done = work(thread, samples.size());
      double seconds = getSeconds(Clock::now() - start);
      samples.push_back(done / seconds);
      spent += seconds;
    }
    rates[thread] = findMedian(samples);
  };
  std::vector<std::thread> others;
  for (int thread = 1; thread < threads; ++thread)
    others.emplace_back(repeat, thread);
  repeat(0);
  for (std::thread &other : others)
    other.join();
  return sum_of(rates);
}

/// Returns a size that is well beyond the caches, yet fits a small device.
static size_t getUncachedBytes() {
  constexpr long kLeast = 32 << 20, kMost = 256 << 20;
  long cache = 0;
#ifdef _SC_LEVEL3_CACHE_SIZE
  cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
#endif
  return std::clamp(4 * cache, kLeast, kMost);
}

Peaks latebind::measurePeaks(int threads) {
  int running =
      std::min<int>(threads, hardware_concurrency().compute_thread_count());
  auto multiply = [](int, size_t) { return runWidestLoop({}); };
  Peaks peaks{threads, measureRate(running, multiply), /*bytes=*/0};

  constexpr size_t kTurnBytes = 1 << 20;
  size_t turns = divideCeil(getUncachedBytes(), running * kTurnBytes);
  auto memory = WritableMemoryBuffer::getNewUninitMemBuffer(
      running * turns * kTurnBytes, /*BufferName=*/"", Align(64));
  if (!memory)
    return peaks;
  // Pages that were never written would all be one.
  std::memset(memory->getBufferStart(), 1, memory->getBufferSize());
  peaks.bytes = measureRate(running, [&](int thread, size_t turn) {
    size_t first = (thread * turns + turn % turns) * kTurnBytes;
    return runWidestLoop(memory->getBuffer().slice(first, kTurnBytes));
  });
  return peaks;
}
