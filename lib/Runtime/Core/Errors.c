//===- Errors.c - An instance's last error --------------------------------===//

#include "Internal.h"

static latebind_status append(latebind_instance *instance, const char *format,
                              va_list arguments) {
  size_t room = sizeof instance->message - instance->message_length;
  int length = vsnprintf(instance->message + instance->message_length, room,
                         format, arguments);
  if (length > 0)
    instance->message_length +=
        (size_t)length < room ? (size_t)length : room - 1;
  return instance->status;
}

latebind_status latebind_rt_error(latebind_instance *instance,
                                  latebind_status status, const char *format,
                                  ...) {
  instance->status = status;
  instance->message_length = 0;
  va_list arguments;
  va_start(arguments, format);
  append(instance, format, arguments);
  va_end(arguments);
  return status;
}

latebind_status latebind_rt_append(latebind_instance *instance,
                                   const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  latebind_status status = append(instance, format, arguments);
  va_end(arguments);
  return status;
}

const char *latebind_rt_last_error(const latebind_model *model,
                                   const latebind_instance *instance) {
  if (instance) {
    const char *refusal = latebind_rt_explain_refusal(instance);
    return refusal ? refusal : instance->message;
  }
  // A failure to create has nowhere to keep a message, so find its cause again.
  const char *message = NULL;
  for (int32_t i = 0; model && i < model->program->variant_count; ++i)
    if (!(message =
              latebind_os_check_cpu(model->program->variants[i].cpu_features)))
      break;
  return message
             ? message
             : "the instance is null: it was never created, its options were "
               "invalid, or there was no memory for it or its threads";
}

/// Gives a float few digits if they are enough to tell it from the others.
static void append_value(latebind_instance *instance, char type, int64_t bits) {
  if (type == 'i' || type == 'u') {
    latebind_rt_append(instance, type == 'i' ? "%lld" : "%llu",
                       (long long)bits);
    return;
  }
  double value = (union {
                   int64_t bits;
                   double value;
                 }){bits}
                     .value;
  // C libraries spell these in different ways.
  if (!__builtin_isfinite(value)) {
    latebind_rt_append(instance, "%s",
                       value > 0   ? "inf"
                       : value < 0 ? "-inf"
                                   : "nan");
    return;
  }
  bool is_single = type == 'f';
  size_t start = instance->message_length;
  latebind_rt_append(instance, "%.*g", is_single ? 6 : 15, value);
  double read = strtod(instance->message + start, NULL);
  if ((is_single ? (float)read : read) == value)
    return;
  instance->message_length = start;
  latebind_rt_append(instance, "%.*g", is_single ? 9 : 17, value);
}

static void append_list(latebind_instance *instance, char type, int64_t length,
                        const int64_t *first, int64_t most) {
  latebind_rt_append(instance, "[");
  for (int64_t i = 0; i < length && i < most; ++i) {
    latebind_rt_append(instance, "%s", i ? " " : "");
    append_value(instance, type, first[i]);
  }
  latebind_rt_append(instance, length > most ? "...]" : "]");
}

static bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

static int64_t read_number(const char **text) {
  int64_t number = 0;
  for (; is_digit(**text); ++*text)
    number = 10 * number + (**text - '0');
  return number;
}

/// Takes what follows a brace, and returns what follows the closing one.
static const char *append_field(latebind_instance *instance, const char *field,
                                const int64_t *values) {
  const int64_t *value = values + read_number(&field);
  char type = 'i';
  if (*field != '}')
    type = *field++;
  if (*field == '}')
    append_value(instance, type, *value);
  else
    append_list(instance, type, *value, value + 1, read_number(&field));
  return field + 1;
}

int32_t latebind_rt_fail(latebind_call *call, const char *format,
                         const int64_t *values) {
  latebind_rt_error(call->instance, LATEBIND_INVALID_ARGUMENT, "%s", "");
  while (*format) {
    if (format[0] == '{' && is_digit(format[1])) {
      format = append_field(call->instance, format + 1, values);
    } else {
      latebind_rt_append(call->instance, "%c", *format);
      format += format[0] == '{' && format[1] == '{' ? 2 : 1;
    }
  }
  return LATEBIND_INVALID_ARGUMENT;
}

int32_t latebind_rt_status(latebind_call *call) {
  return call->instance->status;
}
