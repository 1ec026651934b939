//===- Exports.c - The functions that every model exports -----------------===//
//
// The compiler replaces the prefix "latebind_export" with the model's own.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

/// Defined by the compiler.
extern const latebind_model latebind_rt_model;

const latebind_model *latebind_describe(void) { return &latebind_rt_model; }

const latebind_model *latebind_export_describe(void) {
  return &latebind_rt_model;
}

latebind_status latebind_export_create(latebind_instance **instance,
                                       const latebind_options *options) {
  return latebind_rt_api.create(&latebind_rt_model, instance, options);
}

latebind_status latebind_export_create_in(latebind_instance **instance,
                                          void *buffer, size_t bytes) {
  return latebind_rt_create_in(&latebind_rt_model, instance, buffer, bytes);
}

void latebind_export_destroy(latebind_instance *instance) {
  latebind_rt_api.destroy(instance);
}

const char *latebind_export_last_error(const latebind_instance *instance) {
  return latebind_rt_api.last_error(&latebind_rt_model, instance);
}

latebind_status latebind_export_invoke(latebind_instance *instance,
                                       const char *entry,
                                       const latebind_tensor *inputs,
                                       latebind_tensor *outputs) {
  return latebind_rt_api.invoke(instance, entry, inputs, outputs);
}

latebind_status latebind_export_infer_shapes(latebind_instance *instance,
                                             const char *entry,
                                             const latebind_tensor *inputs,
                                             latebind_tensor *outputs) {
  return latebind_rt_api.infer_shapes(instance, entry, inputs, outputs);
}

latebind_status latebind_export_get_variable(latebind_instance *instance,
                                             const char *name,
                                             const latebind_tensor *value) {
  return latebind_rt_api.get_variable(instance, name, value);
}

latebind_status latebind_export_set_variable(latebind_instance *instance,
                                             const char *name,
                                             const latebind_tensor *value) {
  return latebind_rt_api.set_variable(instance, name, value);
}

latebind_status latebind_export_reset_variables(latebind_instance *instance) {
  return latebind_rt_api.reset_variables(instance);
}

latebind_status latebind_export_reset_state(latebind_instance *instance) {
  return latebind_rt_api.reset_state(instance);
}

latebind_status latebind_export_save_state(latebind_instance *instance,
                                           void *state, size_t bytes) {
  return latebind_rt_api.save_state(instance, state, bytes);
}

latebind_status latebind_export_restore_state(latebind_instance *instance,
                                              const void *state, size_t bytes) {
  return latebind_rt_api.restore_state(instance, state, bytes);
}

latebind_status latebind_export_reserve(latebind_instance *instance,
                                        const char *entry,
                                        const latebind_tensor *inputs) {
  return latebind_rt_api.reserve(instance, entry, inputs);
}

const char *latebind_export_cpu(const latebind_instance *instance) {
  return latebind_rt_api.cpu(instance);
}
