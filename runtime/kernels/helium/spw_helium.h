/* What the kernels for Arm's M-profile vector extension, Helium, share. SPW_HELIUM says whether
 * they can be used. Lanes beyond the end of a run are predicated, so nothing outside it is touched.
 *
 * The hot loops are in assembly, because GCC 12 makes no tail-predicated loops. They leave r7 and
 * r9 alone, which a frame pointer or a static base may need. */
#ifndef SPW_HELIUM_H
#define SPW_HELIUM_H

#include "spw_call.h"

#ifndef SPW_HELIUM
#if defined(__GNUC__) && defined(__ARM_FEATURE_MVE) && !defined(__ARM_BIG_ENDIAN) && \
    !defined(SPW_PORTABLE)
#define SPW_HELIUM 1
#else
#define SPW_HELIUM 0
#endif
#endif

#if SPW_HELIUM

#include <arm_mve.h>

/* Clang cannot be told that assembly changes the predicate register. So these two keep the
 * compiler's value in a structure's `saved`, while that structure's `mask` is in force. */
#define SPW_HELIUM_SET_MASK         \
  "vstr P0, [%[block], %[saved]]\n" \
  "vldr P0, [%[block], %[mask]]\n"
#define SPW_HELIUM_RESTORE_MASK "vldr P0, [%[block], %[saved]]\n"

SPW_INLINE uint32_t spw_helium_address(const void *pointer) {
  return (uint32_t)(uintptr_t)pointer;
}

/* Here and below, `bytes` is at least 1. */
SPW_INLINE void spw_helium_copy(int8_t *to, const int8_t *from, int32_t bytes) {
  __asm__ volatile(
      "dlstp.8 lr, %[bytes]\n"
      "1:\n"
      "vldrb.8 q0, [%[from]], #16\n"
      "vstrb.8 q0, [%[to]], #16\n"
      "letp lr, 1b\n"
      : [to] "+r"(to), [from] "+r"(from)
      : [bytes] "r"(bytes)
      : "q0", "lr", "memory");
}

SPW_INLINE void spw_helium_fill(int8_t *to, int32_t value, int32_t bytes) {
  __asm__ volatile(
      "vdup.8 q0, %[value]\n"
      "dlstp.8 lr, %[bytes]\n"
      "1:\n"
      "vstrb.8 q0, [%[to]], #16\n"
      "letp lr, 1b\n"
      : [to] "+r"(to)
      : [value] "r"(value), [bytes] "r"(bytes)
      : "q0", "lr", "memory");
}

/* spw_times, with a factor for each lane. A rounding shift takes halves up, so 1 is first taken
 * from a negative number that is to be shifted. */
SPW_INLINE int32x4_t spw_helium_times(int32x4_t values, int32x4_t fractions, int32x4_t exponents) {
  const int32x4_t right = vminq_s32(exponents, vdupq_n_s32(0));
  values = vqrdmulhq_s32(vshlq_s32(values, vsubq_s32(exponents, right)), fractions);
  return vrshlq_s32(vqaddq_s32(values, vshrq_n_s32(vandq_s32(values, right), 31)), right);
}

SPW_INLINE int32x4_t spw_helium_clamp(int32x4_t values, int32_t min, int32_t max) {
  return vminq_s32(vmaxq_s32(values, vdupq_n_s32(min)), vdupq_n_s32(max));
}

#endif
#endif
