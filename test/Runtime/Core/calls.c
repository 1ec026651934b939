// The typed functions, from each kind of library.

// RUN: rm -rf %t
// RUN: latebind-compile %S/../Inputs/model.mlir -o %t/libmodel.so
// RUN: %cc %s -I%t -L%t -lmodel -Wl,-rpath,%t -o %t/shared && %t/shared
// RUN: latebind-compile %S/../Inputs/model.mlir -o %t/libmodel.a
// RUN: %cc %s -I%t %t/libmodel.a -lm -o %t/static && %t/static
// RUN: latebind-compile %S/../Inputs/model.mlir -o %t/model.o
// RUN: %cxx -x c++ %s -x none -I%t %t/model.o -o %t/object && %t/object

#include "../Inputs/check.h"

static void testShapes(model_instance *instance) {
  int64_t shape[2];
  REQUIRE(!model_outer_shapes(instance, 5, 7, shape));
  REQUIRE(shape[0] == 5 && shape[1] == 7);
  REQUIRE(!model_prepend_shapes(instance, 5, shape));
  REQUIRE(shape[0] == -1);
}

static void testEmptyTensorsMayBeNull(model_instance *instance) {
  REQUIRE(!model_combine(instance, NULL, 0, NULL, NULL, NULL));
}

static void testLentOutputFeedsTheNextCall(model_instance *instance) {
  const int32_t *values = NULL;
  int64_t shape[1] = {0};
  for (int32_t count = 0; count < 40; ++count)
    REQUIRE(!model_prepend(instance, values, shape[0], &count, &values, shape));

  REQUIRE(shape[0] == 39 * 40 / 2);
  for (int32_t count = 39; count > 0; --count)
    for (int32_t i = 0; i < count; ++i)
      REQUIRE(*values++ == i);
}

static void testKeptOutputOutlivesTheNextCall(model_instance *instance) {
  const latebind_api *api = model_describe()->api;
  const int32_t *kept = NULL, *next = NULL;
  int32_t count = 3, seven = 7, none = 0;
  int64_t shape[1];
  REQUIRE(!model_prepend(instance, NULL, 0, &count, &kept, shape));
  REQUIRE(!api->keep_output((latebind_instance *)instance, kept));
  REQUIRE(api->keep_output((latebind_instance *)instance, kept) ==
          LATEBIND_NOT_FOUND);
  REQUIRE(!model_prepend(instance, &seven, 1, &none, &next, shape));
  REQUIRE(next[0] == 7 && kept[0] == 0 && kept[2] == 2);
  free((void *)kept);
}

int main(void) {
  model_instance *instance = create();
  requireWorking(instance);
  testShapes(instance);
  testEmptyTensorsMayBeNull(instance);
  testLentOutputFeedsTheNextCall(instance);
  testKeptOutputOutlivesTheNextCall(instance);
  model_destroy(instance);
  model_destroy(NULL);
  return 0;
}
