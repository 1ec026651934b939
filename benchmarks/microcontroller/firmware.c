// Calls a model once, with no heap, and measures the call. `call.h` defines
// BUFFER_BYTES, TENSOR_BYTES and CALL.
//
// The inputs and outputs lie in one array, which is read from tensors.bin and
// written back there. The stack's depth and the timer's ticks follow it.

#include "call.h"

enum {
  Open = 0x01,
  Write = 0x05,
  Read = 0x06,
  Exit = 0x20,
  Normally = 0x20026
};
enum { Paint = 0x5AC3E187, PaintedWords = 1 << 18 };

/// A timer of the MPS2 boards. It counts down at 25 MHz.
static volatile struct {
  uint32_t enable, value, reload;
} *const timer = (void *)0x40000000;

static char buffer[BUFFER_BYTES];
static _Alignas(8) char tensors[TENSOR_BYTES];

static uint32_t askEmulator(uint32_t request, uint32_t first, uint32_t second,
                            uint32_t third) {
  uint32_t arguments[] = {first, second, third};
  register uint32_t result __asm__("r0") = request;
  register uint32_t *list __asm__("r1") = arguments;
  __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(list) : "memory");
  return result;
}

void _start(void) {
  static const char name[] = "tensors.bin";
  enum { Update = 3 };
  uint32_t file = askEmulator(Open, (uint32_t)name, Update, sizeof name - 1);
  askEmulator(Read, file, (uint32_t)tensors, sizeof tensors);

  volatile uint32_t *top;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  volatile uint32_t *deepest = top - PaintedWords;
  for (volatile uint32_t *word = deepest; word < top; ++word)
    *word = Paint;

  model_instance *model;
  latebind_status status = model_create_in(&model, buffer, sizeof buffer);
  timer->value = timer->reload = UINT32_MAX;
  timer->enable = 1;
  if (!status)
    status = CALL(model, tensors);
  uint32_t ticks = UINT32_MAX - timer->value;
  while (*deepest == Paint)
    ++deepest;

  uint32_t figures[] = {0x20400000 - (uint32_t)deepest, ticks};
  file = askEmulator(Open, (uint32_t)name, Update, sizeof name - 1);
  askEmulator(Write, file, (uint32_t)tensors, sizeof tensors);
  askEmulator(Write, file, (uint32_t)figures, sizeof figures);
  askEmulator(Exit, Normally, status, 0);
}
