// Calls an entry of a model that is linked in, on tensors that end at a guard
// page, or that are allocated exactly where there are no such pages.
//
//   host ENTRY THREADS
//
// It reads inputs.bin and writes outputs.bin, since not every target has binary
// pipes. Each tensor is its dtype, rank and dims as int64_t, and then its data.

#define _DEFAULT_SOURCE
#include "latebind/Runtime/Abi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#elif defined(_WIN32)
#include <windows.h>
#elif defined(__ARM_EABI__)
#include <malloc.h>
#endif

/// A macro makes this the model's NAME_describe.
const latebind_model *describe(void);

enum { kMaxTensors = 64, kPage = 1 << 16 };

static size_t getBytes(const latebind_tensor *tensor) {
  static const size_t widths[] = {4, 8, 4, 8, 1, 1, 2, 2, 1, 2, 2, 4, 8};
  size_t bytes = widths[tensor->dtype];
  for (int axis = 0; axis < tensor->rank; ++axis)
    bytes *= tensor->shape[axis];
  return bytes;
}

#ifndef GUARD
#define GUARD PROT_NONE
#endif

static void *allocate(size_t bytes) {
#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)
  size_t span = (bytes + kPage - 1) / kPage * kPage;
  char *start = mmap(NULL, span + kPage, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + span, kPage, GUARD))
    abort();
  return memset(start + span - bytes, 0xff, bytes);
#elif defined(_WIN32)
  size_t span = (bytes + kPage - 1) / kPage * kPage;
  char *start = VirtualAlloc(NULL, span + kPage, MEM_RESERVE, PAGE_NOACCESS);
  if (span && !VirtualAlloc(start, span, MEM_COMMIT, PAGE_READWRITE))
    abort();
  return memset(start + span - bytes, 0xff, bytes);
#else
  void *data = malloc(bytes);
  if (bytes && !data)
    abort();
  return memset(data, 0xff, bytes);
#endif
}

static FILE *input, *output;

static void readBytes(void *data, size_t bytes) {
  if (fread(data, 1, bytes, input) != bytes)
    abort();
}

static void readTensor(latebind_tensor *tensor) {
  int64_t type[2];
  readBytes(type, sizeof type);
  tensor->dtype = (int32_t)type[0];
  tensor->rank = (int32_t)type[1];
  readBytes(tensor->shape, tensor->rank * sizeof(int64_t));
  tensor->data = allocate(getBytes(tensor));
  readBytes(tensor->data, getBytes(tensor));
}

static void writeTensor(const latebind_tensor *tensor) {
  int64_t type[2] = {tensor->dtype, tensor->rank};
  fwrite(type, sizeof type, 1, output);
  fwrite(tensor->shape, sizeof(int64_t), tensor->rank, output);
  fwrite(tensor->data, 1, getBytes(tensor), output);
}

static latebind_status call(latebind_instance *instance,
                            const latebind_entry_info *entry) {
  static latebind_tensor inputs[kMaxTensors], outputs[kMaxTensors];
  const latebind_api *api = describe()->api;
  for (int i = 0; i < entry->input_count; ++i)
    readTensor(&inputs[i]);
  latebind_status status =
      api->infer_shapes(instance, entry->name, inputs, outputs);
  for (int i = 0; !status && i < entry->output_count; ++i)
    if (!entry->outputs[i].is_lent)
      outputs[i].data = allocate(getBytes(&outputs[i]));
  if (!status)
    status = api->invoke(instance, entry->name, inputs, outputs);
  for (int i = 0; !status && i < entry->output_count; ++i)
    writeTensor(&outputs[i]);
  return status;
}

#ifdef __ARM_EABI__
/// A model for a microcontroller has no heap of its own.
static void *supply(void *context, size_t bytes, size_t alignment) {
  return memalign(alignment, bytes);
}
#endif

int main(int argc, char **argv) {
  input = fopen("inputs.bin", "rb");
  output = fopen("outputs.bin", "wb");
  if (argc != 3 || !input || !output)
    abort();
  const latebind_model *model = describe();
  const latebind_entry_info *entry = model->entries;
  while (strcmp(entry->name, argv[1]) != 0)
    ++entry;

  latebind_options options = {.threads = atoi(argv[2])};
#ifdef __ARM_EABI__
  options.allocate = supply;
#endif
  latebind_instance *instance;
  int failed =
      model->api->create(model, &instance, &options) || call(instance, entry);
  if (failed)
    fprintf(stderr, "%s\n", model->api->last_error(model, instance));
  model->api->destroy(instance);
  return failed;
}
