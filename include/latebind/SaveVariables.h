//===- SaveVariables.h - Writes what a model has learned ----------*- C -*-===//
//
// This header is valid as C99 and as C++, and there is no library to link.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_SAVEVARIABLES_H
#define LATEBIND_SAVEVARIABLES_H

#include "latebind/Runtime/Abi.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming): these are names of the C API.

/// Returns the name that safetensors has for a dtype, and sets its size.
static inline const char *latebind_detail_dtype(int32_t dtype, size_t *size) {
  switch (dtype) {
#define LATEBIND_DTYPE(Id, Class, Bytes, Accumulator, Name, Mlir, Safetensors, \
                       Onnx, Abi, CType)                                       \
  case Abi:                                                                    \
    return *size = (Bytes), (Safetensors);
#include "latebind/Support/DTypes.def"
  default:
    return *size = 0, "";
  }
}

static inline size_t latebind_detail_bytes(const latebind_tensor_info *info) {
  size_t bytes;
  latebind_detail_dtype(info->dtype, &bytes);
  for (int32_t axis = 0; axis < info->rank; ++axis)
    bytes *= (size_t)info->dims[axis].size;
  return bytes;
}

/// Writes the JSON that says where a variable's data is.
static inline void latebind_detail_describe(const latebind_tensor_info *info,
                                            size_t offset, FILE *file) {
  size_t size;
  fputc('"', file);
  for (const char *c = info->name; *c; ++c) {
    bool is_plain = (unsigned char)*c >= ' ' && *c != '"' && *c != '\\';
    fprintf(file, is_plain ? "%c" : "\\u%04x", *c);
  }
  fprintf(file, "\":{\"dtype\":\"%s\",\"shape\":[",
          latebind_detail_dtype(info->dtype, &size));
  for (int32_t axis = 0; axis < info->rank; ++axis)
    fprintf(file, "%s%lld", axis ? "," : "", (long long)info->dims[axis].size);
  fprintf(file, "],\"data_offsets\":[%zu,%zu]}", offset,
          offset + latebind_detail_bytes(info));
}

static inline bool latebind_detail_write_header(const latebind_model *model,
                                                FILE *file) {
  enum { alignment = 8 };
  uint64_t length = 0;
  size_t offset = 0;
  const char *separator = "";
  fwrite(&length, sizeof length, 1, file);
  fputc('{', file);
  for (int32_t i = 0; i < model->variable_count; ++i) {
    if (model->variables[i].is_frozen)
      continue;
    fputs(separator, file);
    latebind_detail_describe(&model->variables[i].tensor, offset, file);
    offset += latebind_detail_bytes(&model->variables[i].tensor);
    separator = ",";
  }
  fputc('}', file);
  fprintf(file, "%*s", (int)(alignment - ftell(file) % alignment), "");
  length = (uint64_t)ftell(file) - sizeof length;
  return !fseek(file, 0, SEEK_SET) && fwrite(&length, sizeof length, 1, file) &&
         !fseek(file, 0, SEEK_END);
}

static inline bool latebind_detail_write_data(const latebind_model *model,
                                              latebind_instance *instance,
                                              const latebind_tensor_info *info,
                                              FILE *file) {
  size_t bytes = latebind_detail_bytes(info);
  latebind_tensor value = {malloc(bytes + 1), info->dtype, info->rank, {0}};
  if (!value.data)
    return false;
  for (int32_t axis = 0; axis < info->rank; ++axis)
    value.shape[axis] = info->dims[axis].size;
  latebind_status status =
      model->api->get_variable(instance, info->name, &value);
  if (status != LATEBIND_OK)
    errno = status == LATEBIND_BUSY ? EBUSY : EINVAL;
  bool is_written =
      status == LATEBIND_OK && fwrite(value.data, 1, bytes, file) == bytes;
  free(value.data);
  return is_written;
}

/// On Windows, `rename` does not replace a file.
static inline bool latebind_detail_replace(const char *from, const char *to) {
  return !rename(from, to) ||
         (errno == EEXIST && !remove(to) && !rename(from, to));
}

/// Writes every variable of `instance` that is not frozen to a safetensors
/// file, which the compiler takes as `--trained`. `model` is what
/// `NAME_describe` returns, and `instance` is a `NAME_instance`.
///
/// Returns 0, or else -1 with the cause in `errno`. The file is first written
/// as PATH.partial, so a failure leaves an earlier one as it was.
static inline int latebind_save_variables(const latebind_model *model,
                                          void *instance, const char *path) {
  size_t size = strlen(path) + sizeof ".partial";
  char *partial = (char *)malloc(size);
  if (!partial)
    return -1;
  snprintf(partial, size, "%s.partial", path);
  FILE *file = fopen(partial, "wb");
  bool is_saved = file && latebind_detail_write_header(model, file);
  for (int32_t i = 0; is_saved && i < model->variable_count; ++i)
    is_saved = model->variables[i].is_frozen ||
               latebind_detail_write_data(model, (latebind_instance *)instance,
                                          &model->variables[i].tensor, file);
  if (file) {
    is_saved = is_saved && !ferror(file);
    is_saved =
        !fclose(file) && is_saved && latebind_detail_replace(partial, path);
    if (!is_saved) {
      int cause = errno;
      remove(partial);
      errno = cause;
    }
  }
  free(partial);
  return is_saved ? 0 : -1;
}

// NOLINTEND(readability-identifier-naming)

#endif // LATEBIND_SAVEVARIABLES_H
