/* Calls a Latebind library on bound buffers, and measures the CPU's peaks. */

#include "latebind/Runtime/Abi.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MaxTensors = 256 };

static const latebind_model *model;
static const latebind_entry_info *entry;
static latebind_instance *instance;
static latebind_tensor inputs[MaxTensors], outputs[MaxTensors];
static int64_t allocations;

static void *allocate(void *context, size_t bytes, size_t alignment) {
  (void)context;
  ++allocations;
  return aligned_alloc(alignment, bytes);
}

static void release(void *context, void *memory) {
  (void)context;
  free(memory);
}

static const char *explain(latebind_status status) {
  return status ? model->api->last_error(model, instance) : NULL;
}

/* The functions that return text return null, or the reason for a failure. */

/* `name` is that of the entry to call, or null for the first. */
const char *load(const char *path, const char *name, int threads) {
  const latebind_model *(*describe)(void);
  void *library = dlopen(path, RTLD_NOW);
  if (!library || !(*(void **)&describe = dlsym(library, "latebind_describe")))
    return dlerror();
  model = describe();
  entry = model->entries;
  while (name && strcmp(entry->name, name) != 0)
    if (++entry == model->entries + model->entry_count)
      return "the model has no such entry";
  if (entry->input_count > MaxTensors || entry->output_count > MaxTensors)
    return "the model has too many inputs or outputs";
  latebind_options options = {allocate, release, NULL, threads};
  return explain(model->api->create(model, &instance, &options));
}

const char *inferShapes(void) {
  return explain(
      model->api->infer_shapes(instance, entry->name, inputs, outputs));
}

const char *invoke(void) {
  return explain(model->api->invoke(instance, entry->name, inputs, outputs));
}

int countInputs(void) { return entry->input_count; }
int countOutputs(void) { return entry->output_count; }
const char *inputName(int index) { return entry->inputs[index].name; }
latebind_tensor *input(int index) { return &inputs[index]; }
latebind_tensor *output(int index) { return &outputs[index]; }
int64_t countAllocations(void) { return allocations; }

#ifdef __AVX512F__
enum { Lanes = 16 };
#elif defined(__AVX__)
enum { Lanes = 8 };
#else
enum { Lanes = 4 };
#endif
/* Enough independent sums to cover the latency of every FMA unit. */
enum { Sums = Lanes == 4 ? 14 : 12 };
typedef float Vector __attribute__((vector_size(Lanes * sizeof(float))));

/* Returns the count of operations that it did. */
int64_t multiplyAndAdd(int64_t steps, float factor) {
  Vector sums[Sums];
  for (int i = 0; i < Sums; ++i)
    sums[i] = (Vector){0} + (float)i;
  for (int64_t step = 0; step < steps; ++step)
    for (int i = 0; i < Sums; ++i)
      sums[i] = sums[i] * factor + factor;
  volatile Vector sink;
  for (int i = 0; i < Sums; ++i)
    sink = sums[i];
  (void)sink;
  return steps * Sums * Lanes * 2;
}

/* Reads distant places at once, since one stream does not fill the bus. */
void readMemory(const volatile char *memory, int64_t bytes) {
  enum { Streams = 4, LineBytes = 64 };
  int64_t length = bytes / Streams;
  for (int64_t offset = 0; offset < length; offset += LineBytes)
    for (int i = 0; i < Streams; ++i)
      (void)memory[i * length + offset];
}
