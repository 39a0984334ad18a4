/* What the kernels for Arm's DSP extension share. SPW_DSP says whether they can be used: they need
 * GNU assembly, Thumb-2, little-endian words and unaligned loads. */
#ifndef SPW_PRODUCT_DSP_H
#define SPW_PRODUCT_DSP_H

#include "spw_product.h"

/* The assembly borrows every register, so it is not for code that keeps its data's base in r9. */
#ifndef SPW_DSP
#if defined(__GNUC__) && defined(__thumb2__) && defined(__ARM_FEATURE_DSP) &&                 \
    defined(__ARM_FEATURE_UNALIGNED) && !defined(__ARM_BIG_ENDIAN) && !defined(__ARM_RWPI) && \
    !defined(SPW_PORTABLE)
#define SPW_DSP 1
#else
#define SPW_DSP 0
#endif
#endif

#if SPW_DSP

/* The scratch is the application's array of bytes, so these words must be allowed to alias it. */
typedef uint32_t __attribute__((may_alias)) spw_dsp_word_t;

/* Turns the sum \v into an output and stores it at \to. It rounds twice, as spw_times does:
 *
 *   smmlar     \doubled is twice the fraction, which wraps, so adding the sum restores the top bit
 *   add        takes 1 from a negative number, so that its halves round away from zero
 *   asrs, adc  \shift is at least 1, and the last bit to be shifted out rounds the result */
#define SPW_DSP_REQUANTIZE                                  \
  ".macro spw_requantize v, doubled, shift, zero, to, at\n" \
  "  smmlar \\v, \\v, \\doubled, \\v\n"                     \
  "  add \\v, \\v, \\v, asr #31\n"                          \
  "  asrs \\v, \\v, \\shift\n"                              \
  "  adc \\v, \\v, \\zero\n"                                \
  "  ssat \\v, #8, \\v\n"                                   \
  "  strb \\v, [\\to, #\\at]\n"                             \
  ".endm\n"

SPW_INLINE uint32_t spw_dsp_address(const void *pointer) {
  return (uint32_t)(uintptr_t)pointer;
}

SPW_INLINE uint32_t spw_dsp_load(const int8_t *at) {
  uint32_t word;
  __builtin_memcpy(&word, at, sizeof word);
  return word;
}

/* Bytes 0 and 2, as two halfwords. */
SPW_INLINE uint32_t spw_dsp_even(uint32_t word) {
  uint32_t halves;
  __asm__("sxtb16 %0, %1" : "=r"(halves) : "r"(word));
  return halves;
}

/* Bytes 1 and 3, as two halfwords. */
SPW_INLINE uint32_t spw_dsp_odd(uint32_t word) {
  uint32_t halves;
  __asm__("sxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(word));
  return halves;
}

SPW_INLINE uint32_t spw_dsp_clamped(uint32_t bytes, uint32_t min, uint32_t max) {
  uint32_t spare;
  __asm__(
      "ssub8 %1, %0, %2\n"
      "sel %0, %0, %2\n"
      "ssub8 %1, %0, %3\n"
      "sel %0, %3, %0\n"
      : "+&r"(bytes), "=&r"(spare)
      : "r"(min), "r"(max)
      : "cc");
  return bytes;
}

SPW_FUNCTION void spw_dsp_clamp_channels(const spw_call_t *call, int32_t first, int32_t channels) {
  const uint32_t min = (uint8_t)spw_product_of(call)->min * UINT32_C(0x01010101);
  const uint32_t max = (uint8_t)spw_product_of(call)->max * UINT32_C(0x01010101);
  int32_t row;
  int32_t column;
  int32_t left;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      int8_t *at = spw_pixel_of(&call->views[0], row, column) + first;
      for (left = channels; left >= 4; left -= 4, at += 4) {
        const uint32_t word = spw_dsp_clamped(spw_dsp_load(at), min, max);
        __builtin_memcpy(at, &word, sizeof word);
      }
      for (; left != 0; --left, ++at) {
        *at = (int8_t)spw_dsp_clamped((uint8_t)*at, min, max);
      }
    }
  }
}

/* The assembly only saturates. That is enough for most layers, since converters give a ReLU the
 * whole range of its output. The others get this second pass. */
SPW_INLINE void spw_dsp_clamp(const spw_call_t *call, int32_t first, int32_t channels) {
  if (spw_product_of(call)->max - spw_product_of(call)->min != 255) {
    spw_dsp_clamp_channels(call, first, channels);
  }
}

#endif
#endif
