//===- Api.c - Every way in to an instance --------------------------------===//
//
// The rest of the runtime can assume an instance that this thread holds.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

static latebind_status refuse(const latebind_instance *instance) {
  return instance ? LATEBIND_BUSY : LATEBIND_INVALID_ARGUMENT;
}

/// Evaluates `work`, which gives a status, if this thread can hold `instance`.
#define HOLDING(instance, work)                                                \
  (latebind_rt_hold(instance, /*resets_variables=*/false)                      \
       ? latebind_rt_let_go(instance, work)                                    \
       : refuse(instance))

latebind_status latebind_rt_typed_call(latebind_instance *instance,
                                       int32_t entry,
                                       const latebind_tensor *inputs,
                                       void *const *results) {
  return HOLDING(instance,
                 latebind_rt_call_by_index(instance, entry, inputs, results));
}

latebind_status latebind_rt_typed_shapes(latebind_instance *instance,
                                         int32_t entry,
                                         const latebind_tensor *inputs,
                                         void *const *results) {
  return HOLDING(instance,
                 latebind_rt_shapes_by_index(instance, entry, inputs, results));
}

latebind_status latebind_rt_typed_reserve(latebind_instance *instance,
                                          int32_t entry,
                                          const latebind_tensor *inputs,
                                          void *const *results) {
  return HOLDING(instance,
                 latebind_rt_reserve_by_index(instance, entry, inputs));
}

static latebind_status invoke(latebind_instance *instance, const char *entry,
                              const latebind_tensor *inputs,
                              latebind_tensor *outputs) {
  return HOLDING(instance,
                 latebind_rt_run_by_name(instance, entry, inputs, outputs,
                                         LATEBIND_FOR_RESULTS));
}

static latebind_status infer_shapes(latebind_instance *instance,
                                    const char *entry,
                                    const latebind_tensor *inputs,
                                    latebind_tensor *outputs) {
  return HOLDING(instance,
                 latebind_rt_run_by_name(instance, entry, inputs, outputs,
                                         LATEBIND_FOR_SHAPES));
}

static latebind_status reserve(latebind_instance *instance, const char *entry,
                               const latebind_tensor *inputs) {
  return HOLDING(instance,
                 latebind_rt_reserve_by_name(instance, entry, inputs));
}

static latebind_status get_variable(latebind_instance *instance,
                                    const char *name,
                                    const latebind_tensor *value) {
  return HOLDING(instance, latebind_rt_get_variable(instance, name, value));
}

static latebind_status set_variable(latebind_instance *instance,
                                    const char *name,
                                    const latebind_tensor *value) {
  return HOLDING(instance, latebind_rt_set_variable(instance, name, value));
}

static latebind_status reset_variables(latebind_instance *instance) {
  if (!latebind_rt_hold(instance, /*resets_variables=*/true))
    return refuse(instance);
  return latebind_rt_let_go(instance, latebind_rt_reset_variables(instance));
}

static latebind_status reset_state(latebind_instance *instance) {
  return HOLDING(instance, latebind_rt_reset_state(instance));
}

static latebind_status save_state(latebind_instance *instance, void *state,
                                  size_t bytes) {
  return HOLDING(instance, latebind_rt_save_state(instance, state, bytes));
}

static latebind_status restore_state(latebind_instance *instance,
                                     const void *state, size_t bytes) {
  return HOLDING(instance, latebind_rt_restore_state(instance, state, bytes));
}

static latebind_status keep_output(latebind_instance *instance,
                                   const void *data) {
  return HOLDING(instance, latebind_rt_disown_output(instance, data));
}

const latebind_api latebind_rt_api = {
    .create = latebind_rt_create,
    .destroy = latebind_rt_destroy,
    .last_error = latebind_rt_last_error,
    .invoke = invoke,
    .infer_shapes = infer_shapes,
    .get_variable = get_variable,
    .set_variable = set_variable,
    .reset_variables = reset_variables,
    .save_state = save_state,
    .restore_state = restore_state,
    .reserve = reserve,
    .cpu = latebind_rt_cpu,
    .reset_state = reset_state,
    .keep_output = keep_output,
};
