/* The arithmetic of spw_pair_quads.h, with a lane for each element of a quad. */
#ifndef SPW_PAIRS_HELIUM_H
#define SPW_PAIRS_HELIUM_H

#include "spw_levels_helium.h"
#include "spw_pair_quads.h"

#if SPW_HELIUM

#define SPW_PAIR_LOOP spw_pairs_helium

SPW_INLINE int32x4_t spw_helium_shrunk(int32x4_t values, const spw_shrink_t *by,
                                       int always_shifts) {
  int32x4_t signs = vshrq_n_s32(values, 31);
  if (!always_shifts) {
    signs = vandq_s32(signs, vdupq_n_s32(by->below_zero));
  }
  return vrshlq_n_s32(vaddq_s32(vrmulhq_s32(values, vdupq_n_s32(by->fraction)), signs), -by->shift);
}

SPW_INLINE int32x4_t spw_helium_term(const spw_term_t *term, const int8_t *from) {
  const uint32x4_t levels =
      veorq_u32(vldrbq_u32((const uint8_t *)from), vdupq_n_u32(term->flip & 255));
  return vaddq_n_s32(vmulq_n_s32(vreinterpretq_s32_u32(levels), term->weight), term->offset);
}

SPW_INLINE int32x4_t spw_helium_combined(const spw_pairs_t *pairs, int kind, int32x4_t first,
                                         int32x4_t second) {
  int32x4_t total;
  if (kind == SPW_PAIR_PRODUCT || kind == SPW_PAIR_PRELU) {
    total = spw_helium_shrunk(vmulq_s32(first, second), &pairs->outer, 0);
    if (kind == SPW_PAIR_PRODUCT) {
      return total;
    }
    return vpselq_s32(spw_helium_shrunk(vmulq_n_s32(first, pairs->inner_weight), &pairs->inner, 0),
                      total, vcmpgeq_n_s32(first, 0));
  }
  second = vmulq_n_s32(spw_helium_shrunk(second, &pairs->inner, 1), pairs->inner_weight);
  total = kind == SPW_PAIR_LARGER    ? vmaxq_s32(first, second)
          : kind == SPW_PAIR_SMALLER ? vminq_s32(first, second)
                                     : vaddq_s32(first, second);
  if (kind == SPW_PAIR_SQUARED_SUM) {
    total = vmulq_s32(vaddq_s32(total, total), total);
  }
  return spw_helium_shrunk(total, &pairs->outer, 1);
}

SPW_INLINE void spw_pairs_helium(const spw_pairs_t *parameters, int kind, int8_t *to,
                                 const int8_t *first, const int8_t *second, int32_t count) {
  /* The compiler can see that no store changes this copy, so it may stay in registers. */
  const spw_pairs_t pairs = *parameters;
  const int8_t *const end = to + count;
  do {
    const int32x4_t steps = spw_helium_combined(&pairs, kind, spw_helium_term(&pairs.first, first),
                                                spw_helium_term(&pairs.second, second));
    spw_helium_write_levels(to, steps, &pairs.output);
    first += 4;
    second += 4;
    to += 4;
  } while (to != end);
}

#endif
#endif
