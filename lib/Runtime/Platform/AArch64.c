//===- AArch64.c - An AArch64 CPU -----------------------------------------===//

#include "Features.h"

static const struct {
  const char *name;
  const char *message;
  unsigned long mask;
} features[] = {
#define LATEBIND_ARM_FEATURE(Id, Name, Mask) {DESCRIBE(Name), Mask},
#include "latebind/Target/CpuFeatures.def"
};

const char *latebind_os_check_cpu(const char *wanted) {
  for (size_t i = 0; i < sizeof features / sizeof *features; ++i)
    if (!latebind_os_has_capabilities(features[i].mask) &&
        strstr(wanted, features[i].name))
      return features[i].message;
  return NULL;
}

uint64_t latebind_os_get_float_mode(void) {
  return __builtin_arm_rsr64("fpcr");
}

void latebind_os_set_float_mode(uint64_t mode) {
  __builtin_arm_wsr64("fpcr", mode);
}

uint64_t latebind_os_without_denormals(uint64_t mode) { return mode | 1 << 24; }

bool latebind_os_has_traps(uint64_t mode) { return mode & 0x9f00; }

void latebind_os_relax(void) { __builtin_arm_isb(15); }
