/* Pools and reductions for Helium, sixteen neighbouring channels at a time. */
#ifndef SPW_PATCH_HELIUM_H
#define SPW_PATCH_HELIUM_H

#include "spw_levels_helium.h"
#include "spw_patch_quads.h"

#if SPW_HELIUM

#undef SPW_SUM_PATCH
#undef SPW_MAX_PATCH
#define SPW_SUM_PATCH spw_sum_patch_helium
#define SPW_MAX_PATCH spw_max_patch_helium

SPW_INLINE uint8x16_t spw_helium_levels(const int8_t *from, uint32_t flip, mve_pred16_t mask) {
  return veorq_u8(vldrbq_z_u8((const uint8_t *)from, mask), vdupq_n_u8((uint8_t)flip));
}

/* Along the innermost axis, a vector holds sixteen taps of one channel. */
SPW_INLINE int32_t spw_helium_sum_taps(const spw_patch_t *patch, const int8_t *from,
                                       uint32_t flip) {
  uint32_t sum = 0;
  int32_t line;
  int32_t tap;
  for (line = 0; line < patch->lines; ++line) {
    const int8_t *const start = from + spw_line_offset(patch, line);
    for (tap = 0; tap < patch->taps; tap += 16) {
      const mve_pred16_t mask = vctp8q((uint32_t)(patch->taps - tap));
      sum = vaddvaq_p_u8(sum, spw_helium_levels(start + tap, flip, mask), mask);
    }
  }
  return (int32_t)sum;
}

/* Each lane sums a quad as spw_sum_quads does. It writes a whole block of sums. */
SPW_INLINE void spw_helium_sum_channels(const spw_patch_t *patch, const int8_t *from,
                                        mve_pred16_t mask, uint32_t flip, uint32_t *sums) {
  const uint32x4_t places = vidupq_n_u32(0, 4);
  const int32_t step = patch->tap_step;
  uint32x4_t a = vdupq_n_u32(0);
  uint32x4_t b = a;
  uint32x4_t c = a;
  uint32x4_t d = a;
  int32_t line;
  int32_t left;
  for (line = 0; line < patch->lines; ++line) {
    const int8_t *at = from + spw_line_offset(patch, line);
    for (left = patch->taps; left != 0; --left, at += step) {
      const uint32x4_t quads = vreinterpretq_u32_u8(spw_helium_levels(at, flip, mask));
      a = vaddq_u32(a, quads);
      b = vaddq_u32(b, vshrq_n_u32(quads, 8));
      c = vaddq_u32(c, vshrq_n_u32(quads, 16));
      d = vaddq_u32(d, vshrq_n_u32(quads, 24));
    }
  }
  vstrwq_scatter_shifted_offset_u32(sums, places, vsubq_u32(a, vshlq_n_u32(b, 8)));
  vstrwq_scatter_shifted_offset_u32(sums + 1, places, vsubq_u32(b, vshlq_n_u32(c, 8)));
  vstrwq_scatter_shifted_offset_u32(sums + 2, places, vsubq_u32(c, vshlq_n_u32(d, 8)));
  vstrwq_scatter_shifted_offset_u32(sums + 3, places, d);
}

/* `sums` has room for SPW_PATCH_BLOCK channels, which is one vector of bytes. */
SPW_FUNCTION void spw_sum_patch_helium(const spw_patch_t *patch, int32_t channel, int32_t count,
                                       uint32_t flip, int32_t *sums) {
  int32_t index;
  if (patch->tap_step == 1 && patch->taps > 1) {
    for (index = 0; index < count; ++index) {
      sums[index] =
          spw_helium_sum_taps(patch, patch->data + (channel + index) * patch->channel_step, flip);
    }
  } else if (patch->channel_step == 1) {
    spw_helium_sum_channels(patch, patch->data + channel, vctp8q((uint32_t)count), flip,
                            (uint32_t *)sums);
  } else {
    spw_sum_patch(patch, channel, count, flip, sums);
  }
}

SPW_FUNCTION void spw_max_patch_helium(const spw_patch_t *patch, int32_t channel, int32_t count,
                                       const spw_levels_t *levels, int8_t *to) {
  const int32_t step = patch->tap_step;
  const uint32_t flip = levels->flip;
  int32_t done;
  int32_t line;
  int32_t left;
  if (patch->channel_step != 1) {
    spw_max_patch(patch, channel, count, levels, to);
    return;
  }
  for (done = 0; done < count; done += 16) {
    const mve_pred16_t mask = vctp8q((uint32_t)(count - done));
    uint8x16_t largest = vdupq_n_u8((uint8_t)levels->min);
    for (line = 0; line < patch->lines; ++line) {
      const int8_t *at = patch->data + (channel + done + spw_line_offset(patch, line));
      for (left = patch->taps; left != 0; --left, at += step) {
        largest = vmaxq_u8(largest, spw_helium_levels(at, flip, mask));
      }
    }
    largest = vminq_u8(largest, vdupq_n_u8((uint8_t)levels->max));
    vstrbq_p_u8((uint8_t *)to + done, veorq_u8(largest, vdupq_n_u8((uint8_t)flip)), mask);
  }
}

/* Divides, with halves rounded away from zero or to even. Helium has no division. A product with
 * the reciprocal is at most 1 too small, which the remainder shows. */
SPW_INLINE int32x4_t spw_helium_divided(int32x4_t values, uint32_t divisor, int ties_to_even) {
  const uint32x4_t sizes = vaddq_n_u32(vreinterpretq_u32_s32(vabsq_s32(values)), divisor / 2);
  uint32x4_t steps = vmulhq_u32(sizes, vdupq_n_u32(UINT32_MAX / divisor));
  const uint32x4_t remainders = vsubq_u32(sizes, vmulq_n_u32(steps, divisor));
  int32x4_t results;
  steps = vpselq_u32(vaddq_n_u32(steps, 1), steps, vcmpcsq_n_u32(remainders, divisor));
  if (ties_to_even) {
    steps = vpselq_u32(vbicq_u32(steps, vdupq_n_u32(1)), steps,
                       vcmpeqq_u32(vmulq_n_u32(steps, divisor), sizes));
  }
  results = vreinterpretq_s32_u32(steps);
  return vpselq_s32(vnegq_s32(results), results, vcmpltq_n_s32(values, 0));
}

#endif
#endif
