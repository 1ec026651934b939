// Starts a program on the MPS2 boards that QEMU emulates. A real chip's vendor
// supplies a file like this one.

#include <stdint.h>

void _start(void);

static void reset(void) {
  // The floating-point unit starts off, and a model needs it.
  *(volatile uint32_t *)0xE000ED88 |= 0xF << 20;
  __asm__ volatile("dsb; isb" ::: "memory");
  _start();
}

/// Asks the emulator to exit with the status 70.
static void fault(void) {
  static const uint32_t reason[] = {0x20026, 70};
  __asm__ volatile("mov r1, %0; movs r0, #0x20; bkpt 0xab"
                   :
                   : "r"(reason)
                   : "r0", "r1");
}

/// The linker has to put this at address 0.
__attribute__((used, section(".vectors"))) const struct {
  uint32_t stack;
  void (*handlers[3])(void);
} vectors = {0x20400000, {reset, fault, fault}};
