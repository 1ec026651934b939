//===- NoMessages.c - In place of Errors.c, in a small library ------------===//
//
// These ignore their text, so the optimizer drops it.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"

latebind_status latebind_rt_error(latebind_instance *instance,
                                  latebind_status status, const char *format,
                                  ...) {
  return instance->status = status;
}

latebind_status latebind_rt_append(latebind_instance *instance,
                                   const char *format, ...) {
  return instance->status;
}

int32_t latebind_rt_fail(latebind_call *call, const char *format,
                         const int64_t *values) {
  return call->instance->status = LATEBIND_INVALID_ARGUMENT;
}

int32_t latebind_rt_status(latebind_call *call) {
  return call->instance->status;
}

const char *latebind_rt_last_error(const latebind_model *model,
                                   const latebind_instance *instance) {
  return "compile without --small to see why a call fails";
}
