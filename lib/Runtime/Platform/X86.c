//===- X86.c - An x86-64 CPU ----------------------------------------------===//

#include "Features.h"

#include <cpuid.h>

enum {
#define LATEBIND_CPUID_WORD(Word, ...) Word,
#include "latebind/Target/CpuFeatures.def"
  WORD_COUNT
};

static const struct {
  const char *name;
  const char *message;
  unsigned word, mask;
} features[] = {
#define LATEBIND_X86_FEATURE(Id, Name, Word, Mask) {DESCRIBE(Name), Word, Mask},
#include "latebind/Target/CpuFeatures.def"
};

const char *latebind_os_check_cpu(const char *wanted) {
  unsigned words[WORD_COUNT], eax, ebx, ecx, edx;
#define LATEBIND_CPUID_WORD(Word, Leaf, Subleaf, Register)                     \
  words[Word] =                                                                \
      __get_cpuid_count(Leaf, Subleaf, &eax, &ebx, &ecx, &edx) ? Register : 0;
#include "latebind/Target/CpuFeatures.def"

  // Vector registers count only if the operating system saves them.
  enum { YMM = 0x06, ZMM = 0xe6 };
  unsigned saved = 0;
  if (words[ECX_1] & bit_OSXSAVE)
    __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  if ((saved & YMM) != YMM)
    words[ECX_1] &= ~bit_AVX;
  if ((saved & ZMM) != ZMM)
    words[EBX_7] &= ~bit_AVX512F;

  for (size_t i = 0; i < sizeof features / sizeof *features; ++i)
    if (!(words[features[i].word] & features[i].mask) &&
        strstr(wanted, features[i].name))
      return features[i].message;
  return NULL;
}

uint64_t latebind_os_get_float_mode(void) { return __builtin_ia32_stmxcsr(); }

void latebind_os_set_float_mode(uint64_t mode) { __builtin_ia32_ldmxcsr(mode); }

uint64_t latebind_os_without_denormals(uint64_t mode) { return mode | 1 << 15; }

bool latebind_os_has_traps(uint64_t mode) { return ~mode & 0x1f80; }

void latebind_os_relax(void) { __builtin_ia32_pause(); }
