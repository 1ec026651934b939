//===- Call.c - The ways to call an entry ---------------------------------===//

#include "Internal.h"

static latebind_status check_inputs(const latebind_call *call) {
  if (!call->inputs && call->entry->input_count)
    return latebind_rt_error(call->instance, LATEBIND_INVALID_ARGUMENT,
                             "the array of inputs is null");
  const latebind_tensor_info *infos = call->entry->inputs;
  for (int32_t i = 0; i < call->entry->input_count; ++i) {
    const latebind_tensor *input = &call->inputs[i];
    if (latebind_rt_check_type(call->instance, "input", &infos[i], input,
                               call->inputs, infos) ||
        (call->purpose == LATEBIND_FOR_RESULTS &&
         latebind_rt_check_data(call->instance, "input", infos[i].name, input)))
      return call->instance->status;
  }
  return LATEBIND_OK;
}

/// A caller will allocate from these shapes, so they must not overflow.
static latebind_status check_output_shapes(const latebind_call *call) {
  for (int32_t i = 0; i < call->entry->output_count; ++i) {
    const latebind_tensor_info *info = &call->entry->outputs[i];
    if (!info->is_lent &&
        latebind_rt_check_type(call->instance, "output", info,
                               &call->instance->outputs[i].tensor, NULL, NULL))
      return call->instance->status;
  }
  return LATEBIND_OK;
}

void latebind_rt_finish_assignments(latebind_instance *instance, bool keep) {
  if (keep)
    latebind_rt_enter_phase(instance, LATEBIND_KEEPING);
  for (int32_t i = 0; i < instance->model->program->slot_count; ++i) {
    latebind_slot *slot = &instance->slots[i];
    if (slot->is_changed && keep)
      slot->value = slot->next;
    if (slot->is_edited && !keep)
      latebind_rt_undo_edits(instance, i);
    latebind_rt_keep_order();
    slot->is_changed = slot->is_edited = false;
  }
  latebind_rt_enter_phase(instance, LATEBIND_UNDOABLE);
}

/// Runs the entry. Its outputs are the instance's, whose data is already set.
static latebind_status run(latebind_call *call) {
  latebind_instance *instance = call->instance;
  if (check_inputs(call))
    return instance->status;

  for (int32_t i = 0; i < call->entry->output_count; ++i) {
    latebind_output *output = &instance->outputs[i];
    output->tensor.dtype = call->entry->outputs[i].dtype;
    output->tensor.rank = call->entry->outputs[i].rank;
    output->bytes = 0;
  }

  latebind_rt_start_arena(instance);
  latebind_status status =
      instance->variant->entries[call->entry - instance->model->entries](call);
  if (call->flushes_denormals)
    latebind_os_set_float_mode(call->float_mode);
  if (call->has_small_tasks && !status)
    latebind_rt_report_time(call);
  if (call->assigns_state)
    latebind_rt_finish_assignments(instance, /*keep=*/status == LATEBIND_OK);
  if (status || call->purpose == LATEBIND_FOR_RESULTS)
    return status;
  return check_output_shapes(call);
}

static latebind_status run_entry(latebind_instance *instance,
                                 const latebind_entry_info *entry,
                                 const latebind_tensor *inputs,
                                 latebind_purpose purpose) {
  return run(&(latebind_call){.instance = instance,
                              .entry = entry,
                              .inputs = inputs,
                              .purpose = purpose});
}

static void copy_shape(int64_t *shape, const latebind_tensor *tensor) {
  memcpy(shape, tensor->shape, tensor->rank * sizeof *shape);
}

//===----------------------------------------------------------------------===//
// By name, with tensors
//===----------------------------------------------------------------------===//

static const latebind_entry_info *find_entry(latebind_instance *instance,
                                             const char *name) {
  const latebind_model *model = instance->model;
  if (!name) {
    latebind_rt_error(instance, LATEBIND_INVALID_ARGUMENT,
                      "the entry's name is null");
    return NULL;
  }
  for (int32_t i = 0; i < model->entry_count; ++i)
    if (strcmp(model->entries[i].name, name) == 0)
      return &model->entries[i];
  latebind_rt_error(instance, LATEBIND_NOT_FOUND,
                    "the model has no entry '%s'; it has", name);
  for (int32_t i = 0; i < model->entry_count; ++i)
    latebind_rt_append(instance, "%s '%s'", i ? "," : "",
                       model->entries[i].name);
  return NULL;
}

latebind_status latebind_rt_run_by_name(latebind_instance *instance,
                                        const char *name,
                                        const latebind_tensor *inputs,
                                        latebind_tensor *outputs,
                                        latebind_purpose purpose) {
  const latebind_entry_info *entry = find_entry(instance, name);
  if (!entry)
    return instance->status;
  if (!outputs && entry->output_count)
    return latebind_rt_error(instance, LATEBIND_INVALID_ARGUMENT,
                             "the array of outputs is null");

  for (int32_t i = 0; i < entry->output_count; ++i)
    instance->outputs[i].tensor.data = outputs[i].data;
  latebind_call call = {.instance = instance,
                        .entry = entry,
                        .inputs = inputs,
                        .given_outputs = outputs,
                        .purpose = purpose};
  latebind_status status = run(&call);
  if (status)
    return status;
  for (int32_t i = 0; i < entry->output_count; ++i) {
    const latebind_tensor *output = &instance->outputs[i].tensor;
    outputs[i].data = output->data;
    outputs[i].dtype = output->dtype;
    outputs[i].rank = output->rank;
    copy_shape(outputs[i].shape, output);
  }
  return LATEBIND_OK;
}

latebind_status latebind_rt_reserve_by_name(latebind_instance *instance,
                                            const char *name,
                                            const latebind_tensor *inputs) {
  const latebind_entry_info *entry = find_entry(instance, name);
  if (!entry)
    return instance->status;
  return run_entry(instance, entry, inputs, LATEBIND_FOR_MEMORY);
}

//===----------------------------------------------------------------------===//
// From the typed functions
//===----------------------------------------------------------------------===//

static latebind_status report_null(latebind_instance *instance,
                                   const char *part,
                                   const latebind_tensor_info *output) {
  return latebind_rt_error(instance, LATEBIND_INVALID_ARGUMENT,
                           "the place for the %s of output '%s' is null", part,
                           output->name);
}

latebind_status latebind_rt_call_by_index(latebind_instance *instance,
                                          int32_t index,
                                          const latebind_tensor *inputs,
                                          void *const *results) {
  const latebind_entry_info *entry = &instance->model->entries[index];
  void *const *result = results;
  for (int32_t i = 0; i < entry->output_count; ++i) {
    const latebind_tensor_info *info = &entry->outputs[i];
    if (info->is_lent && (!result[0] || !result[1]))
      return report_null(instance, result[0] ? "shape" : "data", info);
    instance->outputs[i].tensor.data = result[0];
    result += info->is_lent ? 2 : 1;
  }

  latebind_status status =
      run_entry(instance, entry, inputs, LATEBIND_FOR_RESULTS);
  if (status)
    return status;

  for (int32_t i = 0; i < entry->output_count; ++i, ++results) {
    const latebind_tensor *output = &instance->outputs[i].tensor;
    if (entry->outputs[i].is_lent) {
      memcpy(*results++, &output->data, sizeof output->data);
      copy_shape(*results, output);
    }
  }
  return LATEBIND_OK;
}

latebind_status latebind_rt_shapes_by_index(latebind_instance *instance,
                                            int32_t index,
                                            const latebind_tensor *inputs,
                                            void *const *results) {
  const latebind_entry_info *entry = &instance->model->entries[index];
  latebind_status status =
      run_entry(instance, entry, inputs, LATEBIND_FOR_SHAPES);
  if (status)
    return status;

  for (int32_t i = 0; i < entry->output_count; ++i) {
    if (entry->outputs[i].rank == 0)
      continue;
    if (!*results)
      return report_null(instance, "shape", &entry->outputs[i]);
    copy_shape(*results++, &instance->outputs[i].tensor);
  }
  return LATEBIND_OK;
}

latebind_status latebind_rt_reserve_by_index(latebind_instance *instance,
                                             int32_t index,
                                             const latebind_tensor *inputs) {
  return run_entry(instance, &instance->model->entries[index], inputs,
                   LATEBIND_FOR_MEMORY);
}
