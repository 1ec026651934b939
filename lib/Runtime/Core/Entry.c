//===- Entry.c - What a running entry asks of the runtime -----------------===//

#include "Internal.h"

/// Stands in for the data of an empty tensor, which may be null.
static _Alignas(LATEBIND_ALIGNMENT) char no_data[1];

const void *latebind_rt_input_data(latebind_call *call, int64_t index) {
  const void *data = call->inputs[index].data;
  return data ? data : no_data;
}

int64_t latebind_rt_input_dim(latebind_call *call, int64_t index,
                              int64_t axis) {
  return call->inputs[index].shape[axis];
}

void latebind_rt_set_output_dim(latebind_call *call, int64_t index,
                                int64_t axis, int64_t size) {
  call->instance->outputs[index].tensor.shape[axis] = size;
}

int32_t latebind_rt_shapes_only(latebind_call *call) {
  return call->purpose != LATEBIND_FOR_RESULTS;
}

static bool overlap(const void *left, int64_t left_bytes, const void *right,
                    int64_t right_bytes) {
  uintptr_t from = (uintptr_t)left, to = (uintptr_t)right;
  if (left_bytes == 0 || right_bytes == 0)
    return false;
  return from <= to ? to - from < (uint64_t)left_bytes
                    : from - to < (uint64_t)right_bytes;
}

/// Returns the name of an input that lies in the given memory, or null.
static const char *find_input_in(latebind_call *call, const void *data,
                                 int64_t bytes) {
  for (int32_t i = 0; i < call->entry->input_count; ++i)
    if (overlap(data, bytes, call->inputs[i].data,
                latebind_rt_byte_size(&call->inputs[i])))
      return call->entry->inputs[i].name;
  return NULL;
}

static void *lend(latebind_call *call, latebind_output *output, int64_t bytes) {
  const char *input = NULL;
  for (latebind_buffer *buffer = output->lent; buffer < output->lent + 2;
       ++buffer) {
    input = find_input_in(call, buffer->data, buffer->capacity);
    if (!input)
      return output->tensor.data =
                 latebind_rt_grow(call->instance, buffer, bytes);
  }
  latebind_rt_error(call->instance, LATEBIND_INVALID_ARGUMENT,
                    "input '%s' or another was lent by a call before the last, "
                    "and is no longer valid",
                    input);
  return NULL;
}

static bool have_same_type(const latebind_tensor *left,
                           const latebind_tensor *right) {
  if (left->dtype != right->dtype || left->rank != right->rank)
    return false;
  for (int32_t axis = 0; axis < left->rank; ++axis)
    if (left->shape[axis] != right->shape[axis])
      return false;
  return true;
}

/// Checks the memory that the caller has supplied for an output.
static latebind_status check_output(latebind_call *call, int64_t index,
                                    int64_t bytes) {
  latebind_instance *instance = call->instance;
  const latebind_tensor *tensor = &instance->outputs[index].tensor;
  const latebind_tensor_info *info = &call->entry->outputs[index];

  if (call->given_outputs) {
    const latebind_tensor *given = &call->given_outputs[index];
    if (given->dtype != tensor->dtype)
      return latebind_rt_check_type(instance, "output", info, given, NULL,
                                    NULL);
    if (!have_same_type(given, tensor)) {
      latebind_rt_shape_error(instance, "output", info->name, given);
      latebind_rt_append(instance, ", but these inputs give ");
      return latebind_rt_append_shape(instance, tensor);
    }
  }
  if (latebind_rt_check_data(instance, "output", info->name, tensor))
    return instance->status;

  const char *input = find_input_in(call, tensor->data, bytes);
  if (input)
    return latebind_rt_error(instance, LATEBIND_INVALID_ARGUMENT,
                             "output '%s' overlaps input '%s'", info->name,
                             input);
  for (int32_t i = 0; i < call->entry->output_count; ++i) {
    const latebind_output *other = &instance->outputs[i];
    if (i != index &&
        overlap(tensor->data, bytes, other->tensor.data, other->bytes))
      return latebind_rt_error(instance, LATEBIND_INVALID_ARGUMENT,
                               "output '%s' overlaps output '%s'", info->name,
                               call->entry->outputs[i].name);
  }
  return LATEBIND_OK;
}

void *latebind_rt_output_data(latebind_call *call, int64_t index,
                              int64_t bytes) {
  latebind_output *output = &call->instance->outputs[index];
  const latebind_tensor_info *info = &call->entry->outputs[index];
  if (bytes < 0 || bytes != latebind_rt_byte_size(&output->tensor)) {
    latebind_rt_shape_error(call->instance, "output", info->name,
                            &output->tensor);
    latebind_rt_append(call->instance, ", whose size overflows");
    return NULL;
  }
  if (info->is_lent)
    return lend(call, output, bytes);
  if (check_output(call, index, bytes))
    return NULL;
  output->bytes = bytes;
  return bytes ? output->tensor.data : no_data;
}

const void *latebind_rt_state(latebind_call *call, int64_t slot) {
  return call->instance->slots[slot].value;
}

void *latebind_rt_next_state(latebind_call *call, int64_t index) {
  latebind_slot *slot = &call->instance->slots[index];
  call->assigns_state = slot->is_changed = true;
  return slot->next = latebind_rt_spare(slot);
}

void *latebind_rt_reserve(latebind_call *call, int64_t block, int64_t bytes) {
  if (call->purpose == LATEBIND_FOR_SHAPES)
    return no_data;
  return latebind_rt_grow_block(call->instance, block, bytes);
}

void latebind_rt_flush_denormals(latebind_call *call) {
  call->flushes_denormals = true;
  call->float_mode = latebind_os_get_float_mode();
  latebind_os_set_float_mode(latebind_os_without_denormals(call->float_mode));
}

int64_t latebind_rt_threads(latebind_call *call) {
  return call->instance->pool.count + 1;
}
