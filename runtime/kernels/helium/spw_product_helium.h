/* The records of int8 products as Helium's vectors, and the end of partial sums. */
#ifndef SPW_PRODUCT_HELIUM_H
#define SPW_PRODUCT_HELIUM_H

#include "spw_helium.h"
#include "spw_product.h"

#if SPW_HELIUM

typedef struct {
  int32x4_t biases;
  int32x4_t fractions;
  int32x4_t exponents;
} spw_helium_records_t;

/* Gathers are slow, so a kernel does this once for many pixels. */
SPW_INLINE spw_helium_records_t spw_helium_records(const spw_record_t *records,
                                                   uint32x4_t channels) {
  const uint32x4_t offsets = vmulq_n_u32(channels, sizeof *records);
  spw_helium_records_t four;
  four.biases = vldrwq_gather_offset_s32(&records->bias, offsets);
  four.fractions = vldrwq_gather_offset_s32(&records->factor.fraction, offsets);
  four.exponents = vldrwq_gather_offset_s32(&records->factor.exponent, offsets);
  return four;
}

/* After a ReLU, every negative result is clamped. So it does not matter which way its halves round,
 * and a plain rounding shift is exact. */
SPW_INLINE int spw_helium_is_rectified(const spw_product_t *product) {
  return product->min >= product->output_zero;
}

SPW_FUNCTION void spw_finish_helium(const spw_call_t *call) {
  const spw_product_t *product = spw_product_of(call);
  const int32_t zero = product->output_zero;
  const int32_t min = product->min;
  const int32_t max = product->max;
  const int32_t to_step = call->views[0].column_stride;
  const int32_t from_step = call->views[1].column_stride;
  int32_t channel;
  int32_t row;
  int32_t left;
  if (call->views[0].channel_stride > 1 || call->views[1].channel_stride > 4) {
    spw_finish_portable(call);
    return;
  }
  for (channel = 0; channel < call->channels; channel += 4) {
    const mve_pred16_t mask = vctp32q((uint32_t)(call->channels - channel));
    const spw_helium_records_t four = spw_helium_records(
        spw_records_of(call),
        vminq_u32(vidupq_n_u32((uint32_t)channel, 1), vdupq_n_u32((uint32_t)call->channels - 1)));
    for (row = 0; row < call->rows; ++row) {
      int8_t *to = spw_row(&call->views[0], row) + channel;
      const int8_t *from = spw_row(&call->views[1], row) + 4 * channel;
      for (left = call->columns; left != 0; --left, to += to_step, from += from_step) {
        const int32x4_t sums = vreinterpretq_s32_s8(vldrbq_z_s8(from, mask));
        const int32x4_t steps =
            spw_helium_times(vaddq_s32(sums, four.biases), four.fractions, four.exponents);
        vstrbq_p_s32(to, spw_helium_clamp(vqaddq_n_s32(steps, zero), min, max), mask);
      }
    }
  }
}

#endif
#endif
