//===- Text.c - Numbers as text, without the C library --------------------===//
//
// Newlib's versions of these two functions need a heap. The ones here are
// private to a model, and know only what Errors.c asks of them. The last digits
// of a float64 may be wrong.
//
//===----------------------------------------------------------------------===//

#include "Libc.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct writer {
  char *to;
  size_t room, length;
} writer;

static void put(writer *out, char character) {
  if (++out->length < out->room)
    out->to[out->length - 1] = character;
}

static void put_text(writer *out, const char *text) {
  while (*text)
    put(out, *text++);
}

static void put_unsigned(writer *out, uint64_t number) {
  if (number >= 10)
    put_unsigned(out, number / 10);
  put(out, (char)('0' + number % 10));
}

static void put_signed(writer *out, int64_t number) {
  if (number < 0)
    put(out, '-');
  put_unsigned(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

/// Returns `value` times a power of ten.
static double shift(double value, int places) {
  // No greater power is exact.
  for (; places > 22; places -= 22)
    value *= 1e22;
  for (; places < -22; places += 22)
    value /= 1e22;
  double power = 1;
  for (int i = 0; i < places || i < -places; ++i)
    power *= 10;
  return places < 0 ? value / power : value * power;
}

/// Writes a positive number as "%.*g" does.
static void put_digits(writer *out, double value, int precision) {
  int exponent = 0;
  while (shift(value, -exponent) >= 10)
    ++exponent;
  while (shift(value, -exponent) < 1)
    --exponent;
  char digits[24];
  writer whole = {digits, sizeof digits, 0};
  put_unsigned(&whole, (shift(value, precision - 1 - exponent) * 2 + 1) / 2);
  int count = (int)whole.length;
  // Rounding may have carried.
  exponent += count - precision;
  while (digits[count - 1] == '0')
    --count;

  bool is_plain = exponent >= -4 && exponent < precision;
  int units = is_plain ? exponent : 0;
  for (int i = units < 0 ? units : 0; i < count || i <= units; ++i) {
    if (i == units + 1)
      put(out, '.');
    put(out, i >= 0 && i < count ? digits[i] : '0');
  }
  if (is_plain)
    return;
  put_text(out, exponent < 0 ? "e-" : "e+");
  exponent = exponent < 0 ? -exponent : exponent;
  put_text(out, exponent < 10 ? "0" : "");
  put_unsigned(out, exponent);
}

static void put_float(writer *out, double value, int precision) {
  if (__builtin_signbit(value))
    put(out, '-');
  if (value == 0)
    put(out, '0');
  else if (__builtin_isfinite(value))
    put_digits(out, __builtin_fabs(value), precision);
  else
    put_text(out, __builtin_isnan(value) ? "nan" : "inf");
}

int vsnprintf(char *to, size_t room, const char *format, va_list arguments) {
  writer out = {to, room, 0};
  for (; *format; ++format) {
    if (*format != '%') {
      put(&out, *format);
      continue;
    }
    switch (*++format) {
    case 'c':
      put(&out, (char)va_arg(arguments, int));
      break;
    case 's':
      put_text(&out, va_arg(arguments, const char *));
      break;
    case 'd':
      put_signed(&out, va_arg(arguments, int));
      break;
    case 'l': // %lld or %llu
      format += 2;
      if (*format == 'd')
        put_signed(&out, va_arg(arguments, long long));
      else
        put_unsigned(&out, va_arg(arguments, unsigned long long));
      break;
    default: { // %.*g
      format += 2;
      int precision = va_arg(arguments, int);
      put_float(&out, va_arg(arguments, double), precision);
    }
    }
  }
  if (room)
    to[out.length < room ? out.length : room - 1] = '\0';
  return (int)out.length;
}

/// Reads a finite number that `put_float` wrote.
double strtod(const char *text, char **end) {
  bool is_negative = *text == '-', is_fraction = false;
  double digits = 0;
  int places = 0, exponent = 0;
  for (text += is_negative; *text && *text != 'e'; ++text) {
    if (*text == '.') {
      is_fraction = true;
      continue;
    }
    digits = 10 * digits + (*text - '0');
    places -= is_fraction;
  }
  if (text[0] && text[1]) {
    for (const char *next = text + 2; *next; ++next)
      exponent = 10 * exponent + (*next - '0');
    places += text[1] == '-' ? -exponent : exponent;
  }
  return shift(is_negative ? -digits : digits, places);
}
