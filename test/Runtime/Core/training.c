// DEFINE: %{flags} = --train --loss sparse_categorical_crossentropy --optimizer adam
// DEFINE: %{compile} = latebind-compile %root/examples/mnist/mnist.mlir --input x=batch,96 -o %t/libmnist.a %{flags}
// DEFINE: %{link} = %cc %s -I%t -I%root/include %t/libmnist.a -lm -o %t/test
// RUN: rm -rf %t && %{compile} && %{link} && cd %t && ./test first
// RUN: %{compile} --trained %t/half.safetensors && %{link} && ./test
// RUN: cmp whole.safetensors resumed.safetensors
// RUN: %cxx -fsyntax-only -I%root/include -xc++ %root/include/latebind/SaveVariables.h

#define _POSIX_C_SOURCE 200112L

#include "../Inputs/require.h"
#include "latebind/SaveVariables.h"
#include "mnist.h"

enum { Batch = 70, Features = 96, Classes = 10, Steps = 3 };

static float x[Batch * Features];
static int32_t y[Batch];
static int allocations;

static void *allocate(void *context, size_t bytes, size_t alignment) {
  void *memory;
  ++*(int *)context;
  return posix_memalign(&memory, alignment, bytes)
             ? NULL
             : memset(memory, 0xab, bytes);
}

static void release(void *context, void *memory) {
  (void)context;
  free(memory);
}

static mnist_instance *create(int32_t threads) {
  latebind_options options = {allocate, release, &allocations, threads};
  mnist_instance *model;
  REQUIRE(!mnist_create(&model, &options));
  return model;
}

/// Only the first step may allocate.
static void train(mnist_instance *model) {
  float first, loss;
  REQUIRE(!mnist_train(model, x, Batch, y, &first));
  int before = allocations;
  for (int step = 1; step < Steps; ++step)
    REQUIRE(!mnist_train(model, x, Batch, y, &loss) && loss < first);
  REQUIRE(!mnist_train(model, x, Batch / 2, y, &loss));
  REQUIRE(allocations == before);
}

static bool haveSameState(mnist_instance *first, mnist_instance *second) {
  size_t bytes = mnist_describe()->state_bytes;
  char *states = calloc(2, bytes);
  REQUIRE(states && !mnist_save_state(first, states, bytes) &&
          !mnist_save_state(second, states + bytes, bytes));
  bool areSame = !memcmp(states, states + bytes, bytes);
  free(states);
  return areSame;
}

static void takeBadSteps(mnist_instance *model) {
  float loss;
  int32_t label = y[Batch - 1];
  y[Batch - 1] = Classes;
  REQUIRE(mnist_train(model, x, Batch, y, &loss) == LATEBIND_INVALID_ARGUMENT);
  y[Batch - 1] = -1;
  REQUIRE(mnist_train(model, x, Batch, y, &loss) == LATEBIND_INVALID_ARGUMENT);
  y[Batch - 1] = label;

  latebind_tensor inputs[] = {{x, LATEBIND_FLOAT32, 2, {Batch, Features}},
                              {y, LATEBIND_INT32, 1, {Batch - 1}}};
  latebind_tensor output = {&loss, LATEBIND_FLOAT32, 0, {0}};
  REQUIRE(mnist_invoke(model, "train", inputs, &output) ==
          LATEBIND_INVALID_ARGUMENT);
}

static int save(mnist_instance *model, const char *path) {
  return latebind_save_variables(mnist_describe(), model, path);
}

int main(int argc, char **argv) {
  (void)argv;
  for (int i = 0; i < Batch * Features; ++i)
    x[i] = (float)(i * 37 % 101) / 101;
  for (int i = 0; i < Batch; ++i)
    y[i] = i % Classes;

  mnist_instance *model = create(1), *threaded = create(3);
  train(model);
  REQUIRE(!haveSameState(model, threaded));
  train(threaded);
  REQUIRE(haveSameState(model, threaded));
  takeBadSteps(threaded);
  REQUIRE(haveSameState(model, threaded));

  if (argc > 1) {
    REQUIRE(save(model, "missing/half.safetensors") && errno == ENOENT);
    REQUIRE(!save(model, "half.safetensors"));
    train(threaded);
  }
  REQUIRE(
      !save(threaded, argc > 1 ? "whole.safetensors" : "resumed.safetensors"));
  mnist_destroy(model);
  mnist_destroy(threaded);
  return 0;
}
