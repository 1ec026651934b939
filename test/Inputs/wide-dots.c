// The dot products that QEMU lacks, written from the definitions in Intel's
// manual. hosts.py has a model call these in place of LLVM's intrinsics.

#include <stdint.h>
#include <string.h>

#define VECTOR(Element, Bits) Element __attribute__((vector_size((Bits) / 8)))

#define DEFINE_VPDPBUSD(Bits)                                                  \
  VECTOR(int32_t, Bits)                                                        \
  vpdpbusd_##Bits(VECTOR(int32_t, Bits) sum, VECTOR(uint8_t, Bits) x,          \
                  VECTOR(int8_t, Bits) y) {                                    \
    for (int byte = 0; byte < (Bits) / 8; ++byte)                              \
      sum[byte / 4] += x[byte] * y[byte];                                      \
    return sum;                                                                \
  }
DEFINE_VPDPBUSD(256)
DEFINE_VPDPBUSD(512)

VECTOR(int16_t, 512)
pmaddubs_w_512(VECTOR(uint8_t, 512) x, VECTOR(int8_t, 512) y) {
  VECTOR(int16_t, 512) sums;
  for (int word = 0; word < 32; ++word) {
    int sum = x[2 * word] * y[2 * word] + x[2 * word + 1] * y[2 * word + 1];
    sums[word] = (int16_t)(sum < INT16_MIN   ? INT16_MIN
                           : sum > INT16_MAX ? INT16_MAX
                                             : sum);
  }
  return sums;
}

VECTOR(int32_t, 512)
pmaddw_d_512(VECTOR(int16_t, 512) x, VECTOR(int16_t, 512) y) {
  VECTOR(int32_t, 512) sums = {0};
  for (int word = 0; word < 32; ++word)
    sums[word / 2] += x[word] * y[word];
  return sums;
}

VECTOR(float, 512)
dpbf16ps_512(VECTOR(float, 512) sum, VECTOR(__bf16, 512) x,
             VECTOR(__bf16, 512) y) {
  VECTOR(uint32_t, 512) left, right;
  memcpy(&left, &x, sizeof x);
  memcpy(&right, &y, sizeof y);
  sum += (VECTOR(float, 512))(left & 0xffff0000) *
         (VECTOR(float, 512))(right & 0xffff0000);
  return sum +
         (VECTOR(float, 512))(left << 16) * (VECTOR(float, 512))(right << 16);
}
