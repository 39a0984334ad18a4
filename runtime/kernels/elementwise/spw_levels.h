/* Helpers for 8-bit values. A value's level is its place among the 256, from 0 to 255: the byte of
 * a uint8, and that of an int8 with its top bit flipped. So one kernel serves both types. A quad is
 * four levels in a word, and a `flip` holds the bits that turn four bytes into one, or back. */
#ifndef SPW_LEVELS_H
#define SPW_LEVELS_H

#include "spw_fixed_point.h"

#if defined(__ARM_FEATURE_SIMD32) && defined(__GNUC__)
#define SPW_HAS_QUAD_INSTRUCTIONS 1
#else
#define SPW_HAS_QUAD_INSTRUCTIONS 0
#endif

/* An 8-bit output. Its zero point and the bounds of a fused activation are levels. */
typedef struct {
  int32_t zero;
  int32_t min;
  int32_t max;
  uint32_t flip;
} spw_levels_t;

SPW_INLINE int32_t spw_level(const int8_t *from, uint32_t flip) {
  return (int32_t)(((uint32_t)*from ^ flip) & 255);
}

SPW_INLINE int8_t spw_byte_of_level(int32_t level, uint32_t flip) {
  return (int8_t)((uint32_t)level ^ flip);
}

SPW_INLINE uint32_t spw_read_quad(const int8_t *from, uint32_t flip) {
  uint32_t bytes;
  memcpy(&bytes, from, sizeof bytes);
  return bytes ^ flip;
}

SPW_INLINE void spw_write_quad(int8_t *to, uint32_t quad, uint32_t flip) {
  quad ^= flip;
  memcpy(to, &quad, sizeof quad);
}

SPW_INLINE uint32_t spw_quad_of(int32_t level) {
  return (uint32_t)level * UINT32_C(0x01010101);
}

/* For each level, picks from `yes` if that of `first` is at least that of `second`. */
SPW_INLINE uint32_t spw_pick_levels(uint32_t first, uint32_t second, uint32_t yes, uint32_t no) {
#if SPW_HAS_QUAD_INSTRUCTIONS
  uint32_t picked;
  __asm__("usub8 %0, %1, %2\n\tsel %0, %3, %4"
          : "=&r"(picked)
          : "r"(first), "r"(second), "r"(yes), "r"(no)
          : "cc");
  return picked;
#else
  /* The top bits decide where they differ. Elsewhere, a borrow from the lower bits does. */
  const uint32_t tops = UINT32_C(0x80808080);
  const uint32_t lower = (first | tops) - (second & ~tops);
  const uint32_t at_least = (lower ^ ((lower ^ first) & (first ^ second))) & tops;
  return no ^ ((yes ^ no) & (at_least >> 7) * 255);
#endif
}

SPW_INLINE uint32_t spw_larger_levels(uint32_t first, uint32_t second) {
  return spw_pick_levels(first, second, first, second);
}

SPW_INLINE uint32_t spw_clamp_levels(uint32_t quad, uint32_t min, uint32_t max) {
  quad = spw_larger_levels(quad, min);
  return spw_pick_levels(quad, max, max, quad);
}

#endif
