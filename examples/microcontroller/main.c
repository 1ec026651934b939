// Reads a handwritten digit. The model's only memory is a static array.

#include "digits.h"

#include <stdio.h>

static char buffer[DIGITS_CLASSIFY_BUFFER_BYTES(1)];

// clang-format off
static const float pixels[64] = {
    0, 0,  4, 15, 13, 2, 0, 0,
    0, 0, 14,  9, 10, 11, 0, 0,
    0, 4, 14,  0,  0, 13, 4, 0,
    0, 6, 11,  0,  0,  9, 7, 0,
    0, 6, 10,  0,  0,  9, 7, 0,
    0, 3, 13,  0,  1, 13, 4, 0,
    0, 0, 15,  7, 11, 12, 0, 0,
    0, 0,  5, 15, 12,  1, 0, 0};
// clang-format on

int main(void) {
  digits_instance *model;
  int64_t digit;
  latebind_status status = digits_create_in(&model, buffer, sizeof buffer);
  if (!status)
    status = digits_classify(model, pixels, 1, &digit);
  if (!status)
    printf("This is a %d.\n", (int)digit);
  return status;
}
