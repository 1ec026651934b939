//===- Wasi.c - WebAssembly -----------------------------------------------===//

#include "Libc.h"
#include "Platform.h"

int posix_memalign(void **memory, size_t alignment, size_t bytes);

void *latebind_os_allocate(size_t bytes, size_t alignment) {
  void *memory;
  return posix_memalign(&memory, alignment, bytes) ? NULL : memory;
}

void latebind_os_free(void *memory) { free(memory); }

/// An engine without SIMD does not load the module.
const char *latebind_os_check_cpu(const char *features) { return NULL; }

// Floats have only one mode.
uint64_t latebind_os_get_float_mode(void) { return 0; }
void latebind_os_set_float_mode(uint64_t mode) {}
uint64_t latebind_os_without_denormals(uint64_t mode) { return mode; }
