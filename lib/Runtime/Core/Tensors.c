//===- Tensors.c - Checks a caller's tensor against its description -------===//

#include "Internal.h"

/// As large as the longest name. A pointer to each would need a relocation.
typedef union {
#define LATEBIND_DTYPE(Id, Class, Bytes, Accumulator, Name, ...)               \
  char Id[sizeof Name];
#include "latebind/Support/DTypes.def"
} any_dtype_name;

static const struct {
  char name[sizeof(any_dtype_name)];
  int64_t width;
} dtypes[] = {
#define LATEBIND_DTYPE(Id, Class, Bytes, Accumulator, Name, ...) {Name, Bytes},
#include "latebind/Support/DTypes.def"
};

static const char *dtype_name(int32_t dtype) {
  return (size_t)dtype < sizeof dtypes / sizeof *dtypes ? dtypes[dtype].name
                                                        : "of no known dtype";
}

int64_t latebind_rt_byte_size(const latebind_tensor *tensor) {
  // The strides of an empty tensor must not overflow either.
  int64_t bytes = dtypes[tensor->dtype].width;
  bool is_empty = false;
  for (int32_t axis = 0; axis < tensor->rank; ++axis) {
    int64_t size = tensor->shape[axis];
    if (size == 0)
      is_empty = true;
    else if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes))
      return -1;
  }
  if (sizeof(void *) < 8 && bytes > LATEBIND_MAX_BYTES)
    return -1;
  return is_empty ? 0 : bytes;
}

latebind_status latebind_rt_append_shape(latebind_instance *instance,
                                         const latebind_tensor *tensor) {
  latebind_rt_append(instance, "[");
  for (int32_t axis = 0; axis < tensor->rank; ++axis)
    latebind_rt_append(instance, "%s%lld", axis ? ", " : "",
                       (long long)tensor->shape[axis]);
  return latebind_rt_append(instance, "]");
}

latebind_status latebind_rt_shape_error(latebind_instance *instance,
                                        const char *role, const char *name,
                                        const latebind_tensor *tensor) {
  latebind_rt_error(instance, LATEBIND_INVALID_ARGUMENT, "%s '%s' has ", role,
                    name);
  if (tensor->rank < 0 || tensor->rank > LATEBIND_MAX_RANK)
    return latebind_rt_append(instance, "rank %d", tensor->rank);
  latebind_rt_append(instance, "shape ");
  return latebind_rt_append_shape(instance, tensor);
}

static latebind_status append_source(latebind_instance *instance,
                                     const char *source) {
  return *source ? latebind_rt_append(instance, " (see %s)", source)
                 : instance->status;
}

/// Writes "input 'x' has shape [2, 3], but must be [batch, 4]".
static void report_mismatch(latebind_instance *instance, const char *role,
                            const latebind_tensor_info *info,
                            const latebind_tensor *tensor) {
  latebind_rt_shape_error(instance, role, info->name, tensor);
  latebind_rt_append(instance, ", but must be [");
  for (int32_t axis = 0; axis < info->rank; ++axis) {
    const latebind_dim_info *dim = &info->dims[axis];
    const char *separator = axis ? ", " : "";
    if (dim->size < 0)
      latebind_rt_append(instance, "%s%s", separator, dim->name);
    else
      latebind_rt_append(instance, "%s%lld", separator, (long long)dim->size);
  }
  latebind_rt_append(instance, "]");
}

latebind_status latebind_rt_check_type(
    latebind_instance *instance, const char *role,
    const latebind_tensor_info *info, const latebind_tensor *tensor,
    const latebind_tensor *inputs, const latebind_tensor_info *input_infos) {
  if (tensor->dtype != info->dtype) {
    latebind_rt_error(instance, LATEBIND_INVALID_ARGUMENT,
                      "%s '%s' is %s, but must be %s", role, info->name,
                      dtype_name(tensor->dtype), dtype_name(info->dtype));
    return append_source(instance, info->source);
  }
  if (tensor->rank != info->rank) {
    report_mismatch(instance, role, info, tensor);
    return append_source(instance, info->source);
  }

  for (int32_t axis = 0; axis < info->rank; ++axis) {
    const latebind_dim_info *dim = &info->dims[axis];
    int64_t size = tensor->shape[axis];
    if (size < 0) {
      latebind_rt_shape_error(instance, role, info->name, tensor);
      return latebind_rt_append(instance, ", with a negative dim");
    }
    bool is_named = dim->first_input >= 0;
    int64_t wanted =
        is_named ? inputs[dim->first_input].shape[dim->first_axis] : dim->size;
    if (wanted < 0 || size == wanted)
      continue;
    report_mismatch(instance, role, info, tensor);
    if (is_named)
      latebind_rt_append(instance, ", where %s is %lld in dim %d of input '%s'",
                         dim->name, (long long)wanted, dim->first_axis,
                         input_infos[dim->first_input].name);
    return append_source(instance, *dim->source ? dim->source : info->source);
  }

  if (latebind_rt_byte_size(tensor) < 0) {
    latebind_rt_shape_error(instance, role, info->name, tensor);
    return latebind_rt_append(instance, ", whose size overflows");
  }
  return LATEBIND_OK;
}

LATEBIND_RARE static latebind_status
refuse_data_unless_empty(latebind_instance *instance, const char *role,
                         const char *name, const latebind_tensor *tensor) {
  if (latebind_rt_byte_size(tensor) == 0)
    return LATEBIND_OK;
  return latebind_rt_error(
      instance, LATEBIND_INVALID_ARGUMENT, "the data of %s '%s' is %s", role,
      name, tensor->data ? "not aligned to the size of its elements" : "null");
}

latebind_status latebind_rt_check_data(latebind_instance *instance,
                                       const char *role, const char *name,
                                       const latebind_tensor *tensor) {
  int64_t width = dtypes[tensor->dtype].width;
  if (tensor->data && ((uintptr_t)tensor->data & (width - 1)) == 0)
    return LATEBIND_OK;
  return refuse_data_unless_empty(instance, role, name, tensor);
}
