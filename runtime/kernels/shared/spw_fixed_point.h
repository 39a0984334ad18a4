/* The integer arithmetic with which TensorFlow Lite Micro rescales. Like that library, it takes a
 * right shift of a negative number to keep the sign. */
#ifndef SPW_FIXED_POINT_H
#define SPW_FIXED_POINT_H

#include "spw_call.h"

/* A real factor, whose value is fraction / 2^31 * 2^exponent. The exponent is from -31 to 30. */
typedef struct {
  int32_t fraction;
  int32_t exponent;
} spw_multiplier_t;

/* first * second / 2^31, with halves rounded up. They must not both be INT32_MIN. */
SPW_INLINE int32_t spw_high_product(int32_t first, int32_t second) {
  return (int32_t)(((int64_t)first * second + (INT32_C(1) << 30)) >> 31);
}

/* value / 2^bits, with halves rounded away from zero. */
SPW_INLINE int32_t spw_shifted_down(int32_t value, int32_t bits) {
  const uint32_t mask = (UINT32_C(1) << bits) - 1;
  return (value >> bits) + (((uint32_t)value & mask) > (mask >> 1) + (value < 0));
}

/* The product is rounded twice, so it is not always the nearest integer. */
SPW_INLINE int32_t spw_times(int32_t value, const spw_multiplier_t *factor) {
  const int32_t raised = (int32_t)((uint32_t)value << spw_max(factor->exponent, 0));
  return spw_shifted_down(spw_high_product(raised, factor->fraction),
                          spw_max(-factor->exponent, 0));
}

SPW_INLINE int32_t spw_clamp(int32_t value, int32_t min, int32_t max) {
  return spw_min(spw_max(value, min), max);
}

#endif
