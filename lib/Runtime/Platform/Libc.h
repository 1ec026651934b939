//===- Libc.h - All that the runtime uses of standard C -----------*- C -*-===//
//
// Declaring it here lets the runtime build for any target without its headers.
// Windows' vsnprintf has no %zu.
//
//===----------------------------------------------------------------------===//

#ifndef LATEBIND_LIB_RUNTIME_LIBC_H
#define LATEBIND_LIB_RUNTIME_LIBC_H

#include <stdarg.h>
#include <stddef.h>

void free(void *memory);
char *getenv(const char *name);
int memcmp(const void *left, const void *right, size_t bytes);
void *memcpy(void *to, const void *from, size_t bytes);
void *memset(void *to, int value, size_t bytes);
int snprintf(char *to, size_t room, const char *format, ...);
int strcmp(const char *left, const char *right);
char *strstr(const char *text, const char *part);
double strtod(const char *text, char **end);
long strtol(const char *text, char **end, int base);
int vsnprintf(char *to, size_t room, const char *format, va_list arguments);

#endif // LATEBIND_LIB_RUNTIME_LIBC_H
