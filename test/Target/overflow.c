// A size that does not fit in 32 bits is a status. Each one here would be a
// valid size if it wrapped.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{host} = cortex-m4
// DEFINE: %{run} = %python %root/test/Inputs/hosts.py %{host} %S/Inputs/sizes.mlir %s
// RUN: %{run} | FileCheck %s
// REDEFINE: %{host} = wasi
// RUN: %{run} | FileCheck %s

#include "../Runtime/Inputs/require.h"
#include "sizes.h"

static char buffer[1 << 16];
static float a[1 << 16], b[1 << 16], y[1 << 16];

static void refused(sizes_instance *model, latebind_status status) {
  REQUIRE(status != LATEBIND_OK);
  printf("%s\n", sizes_last_error(model));
}

int main(void) {
  const int64_t wraps = (int64_t)1 << 32;
  sizes_instance *model;
  REQUIRE(!sizes_create_in(&model, buffer, sizeof buffer));

  // CHECK: input 'a' has shape [4294967297, 1], whose size overflows
  refused(model, sizes_spread(model, a, wraps + 1, b, 1, y));
  // CHECK: out of memory: cannot allocate 4294967296 bytes
  refused(model, sizes_spread(model, a, 1 << 15, b, 1 << 15, y));
  // CHECK: out of memory: cannot allocate 17179869184 bytes
  refused(model, sizes_spread_reserve(model, 1 << 16, 1 << 16));
  // CHECK: output 'product' has shape [65536, 65536], whose size overflows
  refused(model, sizes_outer(model, a, 1 << 16, b, 1 << 16, y));

  // CHECK: 4294967297
  const int64_t indices[] = {0, wraps + 1, 2, 3, 1};
  refused(model, sizes_pick(model, a, indices, 5, y));
  // CHECK: {{4294967298|34359738384}}
  const int64_t limit = wraps + 2, *steps;
  int64_t shape[1];
  refused(model, sizes_count(model, &limit, &steps, shape));
  // CHECK: a broadcast has too many elements for a 32-bit target
  refused(model, sizes_repeat(model, a, 1, &limit, y));

  REQUIRE(SIZES_SPREAD_BUFFER_BYTES(1 << 16, 1 << 16) > 4ULL << 32);
  a[0] = 2, b[0] = 3;
  REQUIRE(!sizes_spread(model, a, 1, b, 1, y) && y[0] == 18);
  return 0;
}
