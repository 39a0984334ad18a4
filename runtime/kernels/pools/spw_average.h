/* Average pools, means and sums of 8-bit values. Partial sums are of levels. */
#ifndef SPW_AVERAGE_H
#define SPW_AVERAGE_H

#include "spw_patch_helium.h"
#include "spw_patch_quads.h"

/* A sum is multiplied by `factor`, and then divided by `unit` times the patch's divisor. */
typedef struct {
  uint32_t flip;
  int32_t zero;            /* The level that is taken from each value. */
  spw_multiplier_t factor; /* A negative fraction leaves this step out. */
  int32_t unit;
  int32_t ties_to_even; /* It is 1, or 0 to round halves away from zero. */
  spw_levels_t output;
} spw_average_t;

SPW_FUNCTION void spw_write_averages(const spw_average_t *average, const spw_patch_t *patch,
                                     const int32_t *sums, int32_t count, int8_t *to) {
  const int32_t zeros = average->zero * patch->values;
  const uint32_t divisor = (uint32_t)(patch->divisor * average->unit);
  int32_t index = 0;
#if SPW_HELIUM
  for (; patch->to_step == 1 && index + 4 <= count; index += 4) {
    int32x4_t values = vsubq_n_s32(vldrwq_s32(sums + index), zeros);
    if (average->factor.fraction >= 0) {
      values = spw_helium_times(values, vdupq_n_s32(average->factor.fraction),
                                vdupq_n_s32(average->factor.exponent));
    }
    spw_helium_write_levels(to + index,
                            spw_helium_divided(values, divisor, average->ties_to_even != 0),
                            &average->output);
  }
#endif
  for (; index < count; ++index) {
    int32_t value = sums[index] - zeros;
    uint32_t size;
    uint32_t steps;
    if (average->factor.fraction >= 0) {
      value = spw_times(value, &average->factor);
    }
    size = (value < 0 ? 0 - (uint32_t)value : (uint32_t)value) + divisor / 2;
    steps = size / divisor;
    if (average->ties_to_even && steps * divisor == size) {
      steps &= ~UINT32_C(1);
    }
    value = (int32_t)((uint32_t)average->output.zero + (value < 0 ? 0 - steps : steps));
    to[index * patch->to_step] = spw_byte_of_level(
        spw_clamp(value, average->output.min, average->output.max), average->output.flip);
  }
}

SPW_FUNCTION void spw_average_whole(const void *parameters, const spw_patch_t *patch, int8_t *to) {
  const spw_average_t *average = (const spw_average_t *)parameters;
  int32_t sums[SPW_PATCH_BLOCK];
  int32_t channel;
  for (channel = 0; channel < patch->channels; channel += SPW_PATCH_BLOCK) {
    const int32_t count = spw_min(patch->channels - channel, SPW_PATCH_BLOCK);
    SPW_SUM_PATCH(patch, channel, count, average->flip, sums);
    spw_write_averages(average, patch, sums, count, to + channel * patch->to_step);
  }
}

SPW_FUNCTION void spw_average_part(const void *parameters, const spw_patch_t *patch, int8_t *to) {
  int32_t sums[SPW_PATCH_BLOCK];
  int32_t channel;
  int32_t index;
  for (channel = 0; channel < patch->channels; channel += SPW_PATCH_BLOCK) {
    const int32_t count = spw_min(patch->channels - channel, SPW_PATCH_BLOCK);
    SPW_SUM_PATCH(patch, channel, count, ((const spw_average_t *)parameters)->flip, sums);
    for (index = 0; index < count; ++index) {
      int8_t *const at = to + (channel + index) * patch->to_step;
      const int32_t sum = sums[index] + (patch->is_first ? 0 : spw_read_sum(at));
      memcpy(at, &sum, sizeof sum);
    }
  }
}

SPW_FUNCTION void spw_average_end(const void *parameters, const spw_patch_t *patch, int8_t *to) {
  int32_t sums[SPW_PATCH_BLOCK];
  int32_t channel;
  int32_t index;
  for (channel = 0; channel < patch->channels; channel += SPW_PATCH_BLOCK) {
    const int32_t count = spw_min(patch->channels - channel, SPW_PATCH_BLOCK);
    for (index = 0; index < count; ++index) {
      sums[index] = spw_read_sum(patch->data + (channel + index) * patch->channel_step);
    }
    spw_write_averages((const spw_average_t *)parameters, patch, sums, count,
                       to + channel * patch->to_step);
  }
}

SPW_KERNEL(spw_average_pool) {
  spw_each_window(call, spw_average_whole);
}

SPW_KERNEL(spw_mean) {
  spw_each_reduced(call, spw_average_whole);
}

SPW_KERNEL(spw_mean_accumulate) {
  spw_each_reduced(call, spw_average_part);
}

SPW_KERNEL(spw_mean_finish) {
  spw_each_reduced(call, spw_average_end);
}

#endif
