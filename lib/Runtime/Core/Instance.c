//===- Instance.c - An instance and its memory ----------------------------===//

#include "Internal.h"

static void *allocate(const latebind_options *options, int64_t bytes) {
  if (bytes < 0 || bytes > LATEBIND_MAX_BYTES)
    return NULL;
  // An exact size lets a sanitizer see the smallest overrun.
  if (!options->allocate)
    return latebind_os_allocate(bytes ? bytes : 1, LATEBIND_ALIGNMENT);
  size_t lines = bytes ? (bytes - 1) / LATEBIND_ALIGNMENT + 1 : 1;
  return options->allocate(options->context, lines * LATEBIND_ALIGNMENT,
                           LATEBIND_ALIGNMENT);
}

static void *allocate_zeros(const latebind_options *options, int64_t count,
                            int64_t size) {
  void *memory = allocate(options, count * size);
  return memory ? memset(memory, 0, count * size) : NULL;
}

static void release(const latebind_options *options, void *memory) {
  if (!options->allocate)
    latebind_os_free(memory);
  else if (memory && options->release)
    options->release(options->context, memory);
}

static void release_buffers(const latebind_options *options,
                            latebind_buffer *buffers, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    release(options, buffers[i].data);
}

static void *out_of_memory(latebind_instance *instance, int64_t bytes) {
  if (bytes < 0)
    latebind_rt_error(instance, LATEBIND_OUT_OF_MEMORY,
                      "out of memory: the size of a tensor overflows");
  else
    latebind_rt_error(instance, LATEBIND_OUT_OF_MEMORY,
                      "out of memory: cannot allocate %lld bytes",
                      (long long)bytes);
  return NULL;
}

void *latebind_rt_grow(latebind_instance *instance, latebind_buffer *buffer,
                       int64_t bytes) {
  if (buffer->data && bytes >= 0 && bytes <= buffer->capacity)
    return buffer->data;
  // The old memory goes last, so that a failure loses nothing.
  void *data = allocate(&instance->options, bytes);
  if (!data)
    return out_of_memory(instance, bytes);
  void *old = buffer->data;
  buffer->data = data;
  latebind_rt_keep_order();
  buffer->capacity = bytes;
  release(&instance->options, old);
  return data;
}

void *latebind_rt_grow_block(latebind_instance *instance, int64_t block,
                             int64_t bytes) {
  if (block >= instance->block_count) {
    int64_t count = 2 * block + 4, size = sizeof(latebind_buffer);
    latebind_buffer *blocks = allocate_zeros(&instance->options, count, size);
    if (!blocks)
      return out_of_memory(instance, count * size);
    latebind_buffer *old = instance->blocks;
    if (old)
      memcpy(blocks, old, instance->block_count * size);
    latebind_rt_keep_order();
    instance->blocks = blocks;
    latebind_rt_keep_order();
    instance->block_count = count;
    release(&instance->options, old);
  }
  return latebind_rt_grow(instance, &instance->blocks[block], bytes);
}

static void release_arena(latebind_instance *instance) {
  release_buffers(&instance->options, instance->blocks, instance->block_count);
  release(&instance->options, instance->blocks);
  instance->blocks = NULL;
  instance->block_count = 0;
}

void latebind_rt_start_arena(latebind_instance *instance) {
  if (latebind_rt_is_in_buffer(instance))
    release_arena(instance);
}

latebind_status latebind_rt_disown_output(latebind_instance *instance,
                                          const void *data) {
  for (int32_t i = 0; data && i < 2 * instance->output_count; ++i) {
    latebind_buffer *buffer = &instance->outputs[i / 2].lent[i % 2];
    if (buffer->data == data) {
      *buffer = (latebind_buffer){0};
      return LATEBIND_OK;
    }
  }
  return latebind_rt_error(instance, LATEBIND_NOT_FOUND,
                           "the instance has not lent this memory");
}

static bool allocate_slots(latebind_instance *instance) {
  const latebind_program *program = instance->model->program;
  const latebind_variant *variant = instance->variant;
  latebind_slot *slots = allocate_zeros(
      &instance->options, variant->prepared_count + program->slot_count,
      sizeof *slots);
  if (!slots)
    return false;
  instance->slots = slots += variant->prepared_count;

  for (int32_t i = 0; i < variant->prepared_count; ++i)
    if (!latebind_rt_grow(instance, slots[-1 - i].buffers,
                          variant->prepared[i].bytes))
      return false;
  for (int32_t i = 0; i < program->slot_count; ++i)
    for (int which = 0; which <= program->slots[i].is_assigned; ++which)
      if (!latebind_rt_grow(instance, &slots[i].buffers[which],
                            program->slots[i].bytes +
                                latebind_rt_chunks(program->slots[i].bytes)))
        return false;
  return true;
}

static void release_slots(latebind_instance *instance) {
  int32_t first = -instance->variant->prepared_count;
  for (int32_t i = first; i < instance->model->program->slot_count; ++i)
    release_buffers(&instance->options, instance->slots[i].buffers, 2);
  release(&instance->options, instance->slots + first);
}

static bool allocate_members(latebind_instance *instance) {
  const latebind_model *model = instance->model;
  for (int32_t i = 0; i < model->entry_count; ++i)
    if (instance->output_count < model->entries[i].output_count)
      instance->output_count = model->entries[i].output_count;
  instance->outputs = allocate_zeros(&instance->options, instance->output_count,
                                     sizeof(latebind_output));
  return instance->outputs && allocate_slots(instance);
}

static const latebind_variant *choose_variant(const latebind_program *program) {
  for (int32_t i = 0; i < program->variant_count; ++i)
    if (!latebind_os_check_cpu(program->variants[i].cpu_features))
      return &program->variants[i];
  return NULL;
}

static bool start_pool(latebind_instance *instance) {
  int32_t count = latebind_rt_limit_threads(instance->options.threads) - 1;
  if (count == 0)
    return true;
  instance->pool.workers =
      allocate(&instance->options, count * latebind_rt_worker_bytes);
  return instance->pool.workers &&
         latebind_rt_start_workers(&instance->pool, count);
}

latebind_status latebind_rt_create(const latebind_model *model,
                                   latebind_instance **result,
                                   const latebind_options *options) {
  if (!model || !result)
    return LATEBIND_INVALID_ARGUMENT;
  *result = NULL;
  const latebind_variant *variant = choose_variant(model->program);
  if (!variant)
    return LATEBIND_UNSUPPORTED_CPU;

  latebind_options chosen = options ? *options : (latebind_options){0};
  if (chosen.threads < 0 || chosen.threads > LATEBIND_MAX_THREADS)
    return LATEBIND_INVALID_ARGUMENT;
  latebind_instance *instance = allocate_zeros(&chosen, 1, sizeof *instance);
  if (!instance)
    return LATEBIND_OUT_OF_MEMORY;
  instance->model = model;
  instance->variant = variant;
  instance->options = chosen;
  if (!allocate_members(instance) || !start_pool(instance) ||
      latebind_rt_api.reset_variables(instance)) {
    latebind_rt_destroy(instance);
    return LATEBIND_OUT_OF_MEMORY;
  }
  *result = instance;
  return LATEBIND_OK;
}

void latebind_rt_destroy(latebind_instance *instance) {
  if (!instance)
    return;
  latebind_rt_wait_for_holder(instance);
  latebind_options options = instance->options;
  latebind_rt_stop_workers(&instance->pool);
  release(&options, instance->pool.workers);
  if (instance->slots)
    release_slots(instance);
  if (instance->outputs)
    for (int32_t i = 0; i < instance->output_count; ++i)
      release_buffers(&options, instance->outputs[i].lent, 2);
  release_arena(instance);
  release(&options, instance->outputs);
  release(&options, instance);
}

const char *latebind_rt_cpu(const latebind_instance *instance) {
  return instance ? instance->variant->cpu : "";
}
