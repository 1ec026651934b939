// The runtime's own text of numbers is the same as the C library's.
//
// DEFINE: %{own} = -Dvsnprintf=ownPrint -Dstrtod=ownRead -ffreestanding
// RUN: cc -c %{own} %root/lib/Runtime/Platform/Text.c -o %t.o
// RUN: %cc %s %t.o -o %t && %t

#include "../Inputs/require.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

int ownPrint(char *to, size_t room, const char *format, va_list arguments);
double ownRead(const char *text, char **end);

static char own[64];

static void compare(size_t room, const char *format, ...) {
  char wanted[sizeof own];
  va_list first, second;
  va_start(first, format);
  va_copy(second, first);
  REQUIRE(ownPrint(own, room, format, first) ==
          vsnprintf(wanted, room, format, second));
  REQUIRE(strcmp(own, wanted) == 0);
  va_end(second);
  va_end(first);
}

int main(void) {
  compare(sizeof own, "%s '%c' %d", "text", 'c', INT_MIN);
  compare(sizeof own, "%lld %llu %lld", LLONG_MIN, ULLONG_MAX, 0LL);
  compare(4, "%s", "cut short");
  compare(sizeof own, "%.*g %.*g", 6, -INFINITY, 6, NAN);
  compare(sizeof own, "%.*g %.*g", 15, 0.1, 6, DBL_MIN / 4);

  const float floats[] = {0,     -0.0F,  1,       0.1F,      -2.5F,   100,
                          1e-4F, 1e-5F,  123456,  999999.9F, 1234567, 1.0F / 3,
                          1e10F, 1e-45F, FLT_MAX, -FLT_MIN};
  for (size_t i = 0; i < sizeof floats / sizeof *floats; ++i) {
    compare(sizeof own, "%.*g", 6, floats[i]);
    compare(sizeof own, "%.*g", 9, floats[i]);
    REQUIRE((float)ownRead(own, NULL) == floats[i]);
  }
  return 0;
}
