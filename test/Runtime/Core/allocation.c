// RUN: %link-model && %t/test
// RUN: latebind-compile %S/../Inputs/model.mlir -o %t/libmodel.a --keep-variables
// RUN: %cc %s -I%t %t/libmodel.a -lm -o %t/test && %t/test

#define _POSIX_C_SOURCE 200112L

#include "../Inputs/check.h"

#include <string.h>

typedef struct Heap {
  int requests, live;
  /// The number of the one request to refuse.
  int failing;
} Heap;

static void *allocate(void *context, size_t bytes, size_t alignment) {
  Heap *heap = context;
  void *memory;
  REQUIRE(bytes > 0 && bytes % alignment == 0);
  if (++heap->requests == heap->failing ||
      posix_memalign(&memory, alignment, bytes))
    return NULL;
  ++heap->live;
  return memset(memory, 0xab, bytes);
}

static void release(void *context, void *memory) {
  --((Heap *)context)->live;
  free(memory);
}

enum { MaxBatch = 50 };

/// Uses the arena, the state and a lent output.
static latebind_status work(model_instance *instance, int32_t batch) {
  static float x[MaxBatch * 3], y[MaxBatch * 2];
  static int32_t indices[MaxBatch];
  const int32_t *values;
  int64_t shape[1];
  latebind_status status = model_predict(instance, x, batch, y);
  if (!status)
    status = model_look_up(instance, indices, batch, y);
  if (!status)
    status = model_prepend(instance, indices, batch, &batch, &values, shape);
  return status;
}

/// Returns how many allocations a whole life of an instance asks for.
static int live(int failing) {
  Heap heap = {0, 0, failing};
  latebind_options options = {allocate, release, &heap, /*threads=*/2};
  model_instance *instance;
  latebind_status status = model_create(&instance, &options);
  if (status) {
    REQUIRE(status == LATEBIND_OUT_OF_MEMORY && !instance && heap.live == 0);
    return heap.requests;
  }

  status = work(instance, MaxBatch);
  REQUIRE(status == (failing ? LATEBIND_OUT_OF_MEMORY : LATEBIND_OK));
  if (status) {
    REQUIRE(strstr(model_last_error(instance), "out of memory"));
    REQUIRE(!work(instance, MaxBatch));
  }

  // After the largest call, no call allocates.
  int requests = heap.requests;
  for (int32_t batch = MaxBatch; batch >= 0; --batch)
    REQUIRE(!work(instance, batch));
  REQUIRE(heap.requests == requests);

  model_destroy(instance);
  REQUIRE(heap.live == 0);
  return requests;
}

/// Once memory is reserved, not even the first call allocates.
static void testReserve(void) {
  Heap heap = {0, 0, 0};
  latebind_options options = {
      .allocate = allocate, .release = release, .context = &heap};
  model_instance *instance;
  REQUIRE(!model_create(&instance, &options));
  int requests = heap.requests;
  int64_t shape[2];
  REQUIRE(!model_predict_shapes(instance, MaxBatch, shape));
  REQUIRE(heap.requests == requests);

  REQUIRE(model_predict_reserve(instance, -1) == LATEBIND_INVALID_ARGUMENT);
  REQUIRE(model_recur_reserve(instance, (int64_t)1 << 50) ==
          LATEBIND_OUT_OF_MEMORY);
  REQUIRE(!model_predict_reserve(instance, MaxBatch));
  latebind_tensor inputs[] = {{NULL, LATEBIND_FLOAT32, 2, {MaxBatch, 3}}};
  REQUIRE(!model_reserve(instance, "recur", inputs));
  REQUIRE(!model_look_up_reserve(instance, MaxBatch));
  REQUIRE(getCalls(instance) == 100);

  requests = heap.requests;
  static float x[MaxBatch * 3], y[MaxBatch * 3];
  for (int32_t batch = 0; batch <= MaxBatch; ++batch)
    REQUIRE(!model_predict(instance, x, batch, y) &&
            !model_recur(instance, x, batch, y) && !lookUp(instance, 0));
  int64_t calls = 7;
  latebind_tensor value = {&calls, LATEBIND_INT64, 0, {0}};
  REQUIRE(!model_set_variable(instance, "calls", &value));
  REQUIRE(!model_reset_variables(instance) && heap.requests == requests);
  model_destroy(instance);
}

int main(void) {
  testReserve();
  int requests = live(0);
  REQUIRE(requests > 0);
  for (int failing = 1; failing <= requests; ++failing)
    live(failing);
  return 0;
}
