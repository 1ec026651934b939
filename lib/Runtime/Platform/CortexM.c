//===- CortexM.c - A Cortex-M with no system ------------------------------===//

#include "Platform.h"

// There is no heap, so all memory comes from the caller.
void *latebind_os_allocate(size_t bytes, size_t alignment) { return NULL; }
void latebind_os_free(void *memory) {}

/// A program is built for its chip.
const char *latebind_os_check_cpu(const char *features) { return NULL; }

uint64_t latebind_os_get_float_mode(void) { return __builtin_arm_get_fpscr(); }

void latebind_os_set_float_mode(uint64_t mode) {
  __builtin_arm_set_fpscr((uint32_t)mode);
}

uint64_t latebind_os_without_denormals(uint64_t mode) { return mode | 1 << 24; }
