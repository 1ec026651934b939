//===- State.c - An instance's variables as a whole -----------------------===//
//
// A saved state is the program's tag, and then each variable's bytes.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

void latebind_rt_store(latebind_instance *instance, int32_t index,
                       const void *data) {
  latebind_slot *slot = &instance->slots[index];
  int64_t bytes = instance->model->program->slots[index].bytes;
  // Comparing is far cheaper than packing the same weights again.
  if (bytes == 0 || memcmp(slot->value, data, bytes) == 0)
    return;
  latebind_rt_enter_phase(instance, LATEBIND_SETTING);
  slot->value = memcpy(latebind_rt_spare(slot), data, bytes);
  slot->is_changed = true;
}

static bool is_stale(const latebind_slot *slots,
                     const latebind_prepared_info *info) {
  for (int32_t i = 0; i < info->source_count; ++i)
    if (slots[info->sources[i]].is_changed)
      return true;
  return false;
}

latebind_status latebind_rt_prepare(latebind_instance *instance) {
  const latebind_variant *variant = instance->variant;
  latebind_slot *slots = instance->slots;
  for (int32_t i = 0; i < variant->prepared_count; ++i) {
    if (!is_stale(slots, &variant->prepared[i]))
      continue;
    latebind_call call = {.instance = instance};
    latebind_rt_start_arena(instance);
    if (variant->prepared[i].prepare(&call))
      return instance->status;
    slots[-1 - i].value = latebind_rt_spare(&slots[-1 - i]);
  }
  for (int32_t i = -variant->prepared_count;
       i < instance->model->program->slot_count; ++i)
    slots[i].is_changed = false;
  return LATEBIND_OK;
}

latebind_status latebind_rt_reset_variables(latebind_instance *instance) {
  latebind_rt_enter_phase(instance, LATEBIND_SETTING);
  const latebind_program *program = instance->model->program;
  for (int32_t i = 0; i < program->slot_count; ++i) {
    latebind_slot *slot = &instance->slots[i];
    slot->is_changed |= slot->value != program->slots[i].initial_value;
    slot->value = program->slots[i].initial_value;
  }
  return latebind_rt_prepare(instance);
}

latebind_status latebind_rt_reset_state(latebind_instance *instance) {
  latebind_rt_enter_phase(instance, LATEBIND_SETTING);
  // No prepared value follows from state.
  const latebind_program *program = instance->model->program;
  for (int32_t i = 0; i < program->slot_count; ++i)
    if (program->slots[i].is_assigned)
      instance->slots[i].value = program->slots[i].initial_value;
  return LATEBIND_OK;
}

static latebind_status check_state(latebind_instance *instance,
                                   const void *state, size_t bytes) {
  if (!state)
    return latebind_rt_error(instance, LATEBIND_INVALID_ARGUMENT,
                             "the state is null");
  if (bytes != instance->model->state_bytes)
    return latebind_rt_error(instance, LATEBIND_INVALID_ARGUMENT,
                             "the state has %llu bytes, but must have %llu",
                             (unsigned long long)bytes,
                             (unsigned long long)instance->model->state_bytes);
  return LATEBIND_OK;
}

latebind_status latebind_rt_save_state(latebind_instance *instance, void *state,
                                       size_t bytes) {
  if (check_state(instance, state, bytes))
    return LATEBIND_INVALID_ARGUMENT;
  const latebind_program *program = instance->model->program;
  char *next = memcpy(state, &program->state_tag, sizeof program->state_tag);
  next += sizeof program->state_tag;
  for (int32_t i = 0; i < program->slot_count;
       next += program->slots[i++].bytes)
    memcpy(next, instance->slots[i].value, program->slots[i].bytes);
  return LATEBIND_OK;
}

latebind_status latebind_rt_restore_state(latebind_instance *instance,
                                          const void *state, size_t bytes) {
  if (check_state(instance, state, bytes))
    return LATEBIND_INVALID_ARGUMENT;
  const latebind_program *program = instance->model->program;
  if (memcmp(state, &program->state_tag, sizeof program->state_tag) != 0)
    return latebind_rt_error(
        instance, LATEBIND_INVALID_ARGUMENT,
        "the state was not saved from a model with these variables");
  const char *next = (const char *)state + sizeof program->state_tag;
  for (int32_t i = 0; i < program->slot_count;
       next += program->slots[i++].bytes)
    latebind_rt_store(instance, i, next);
  return latebind_rt_prepare(instance);
}
