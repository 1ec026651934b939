//===- Cpu.c - Checks that this CPU can run a model -----------------------===//

#include "../Core/Internal.h"

/// How a feature appears in a variant's list, and what is said if it is
/// missing.
#define DESCRIBE(Name)                                                         \
  "," Name ",", "this CPU lacks " Name                                         \
                ", which the model needs; compile it with an older --cpu"

#if defined(__x86_64__)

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

const char *latebind_rt_check_cpu(const latebind_variant *variant) {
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
        strstr(variant->cpu_features, features[i].name))
      return features[i].message;
  return NULL;
}

#else

static const struct {
  const char *name;
  const char *message;
  unsigned long mask;
} features[] = {
#define LATEBIND_ARM_FEATURE(Id, Name, Mask) {DESCRIBE(Name), Mask},
#include "latebind/Target/CpuFeatures.def"
};

const char *latebind_rt_check_cpu(const latebind_variant *variant) {
  for (size_t i = 0; i < sizeof features / sizeof *features; ++i)
    if (!(getauxval(AT_HWCAP) & features[i].mask) &&
        strstr(variant->cpu_features, features[i].name))
      return features[i].message;
  return NULL;
}

#endif

const char *latebind_rt_cpu(const latebind_instance *instance) {
  return instance ? instance->variant->cpu : "";
}
