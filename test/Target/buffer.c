// An instance runs within a buffer of the size that its header gives.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{host} = guarded
// DEFINE: %{run} = %python %root/test/Inputs/hosts.py %{host} \
// DEFINE:   %S/../Runtime/Inputs/model.mlir %s --keep-variables
// RUN: %{run}
// REDEFINE: %{host} = cortex-m7-small
// RUN: %{run}

#include "../Runtime/Inputs/require.h"
#include "model.h"

#include <string.h>

#ifdef MODEL_PREPEND_BUFFER_BYTES
#error "No constant bounds a size that depends on the data."
#endif

enum { MaxBatch = 300, Margin = 64, Mark = 0x5a };

static char memory[MODEL_PREDICT_BUFFER_BYTES(MaxBatch) + 2 * Margin];
static float x[2 * MaxBatch * 3], y[2 * MaxBatch * 3];

typedef latebind_status Entry(model_instance *, const float *, int64_t,
                              float *);

static void check(Entry *entry, size_t bytes, int64_t most, size_t offset) {
  memset(memory, Mark, sizeof memory);
  model_instance *instance;
  REQUIRE(!model_create_in(&instance, memory + offset, bytes));
  // The memory of a smaller call must not stand in the way of a larger one.
  for (int64_t batch = most % 7; batch <= most; batch += 7)
    REQUIRE(!entry(instance, x, batch, y));
  if (most == MaxBatch)
    REQUIRE(entry(instance, x, 2 * most, y) == LATEBIND_OUT_OF_MEMORY);
  REQUIRE(!entry(instance, x, most, y));
  model_destroy(instance);
  for (size_t i = 0; i < sizeof memory; ++i)
    REQUIRE((i >= offset && i < offset + bytes) || memory[i] == Mark);
}

static void checkLending(void) {
  model_instance *instance;
  REQUIRE(!model_create_in(&instance, memory, 1 << 15));
  const int32_t *values = NULL, one = 1;
  int64_t shape[1] = {0};
  // Each output is the next input. All of them together would not fit.
  for (int turn = 0; turn < 500; ++turn)
    REQUIRE(!model_prepend(instance, values, shape[0], &one, &values, shape));
  REQUIRE(shape[0] == 500 && values[499] == 0);
}

int main(void) {
  for (size_t offset = 0; offset <= Margin; offset += 21) {
    check(model_predict, MODEL_PREDICT_BUFFER_BYTES(1), 1, offset);
    check(model_recur, MODEL_RECUR_BUFFER_BYTES(1), 1, offset);
  }
  check(model_predict, MODEL_PREDICT_BUFFER_BYTES(MaxBatch), MaxBatch, 1);
  check(model_recur, MODEL_RECUR_BUFFER_BYTES(MaxBatch), MaxBatch, 1);
  checkLending();

  model_instance *instance;
  for (size_t bytes = 0; bytes < 1000; bytes += 13)
    REQUIRE(model_create_in(&instance, memory, bytes) ==
                LATEBIND_OUT_OF_MEMORY &&
            !instance);
  REQUIRE(model_create_in(&instance, NULL, 1) == LATEBIND_INVALID_ARGUMENT);
  REQUIRE(model_create_in(NULL, memory, 1) == LATEBIND_INVALID_ARGUMENT);
  return 0;
}
