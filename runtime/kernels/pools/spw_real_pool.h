/* Pools and reductions of real numbers. Partial results are floats. */
#ifndef SPW_REAL_POOL_H
#define SPW_REAL_POOL_H

#include "spw_patch.h"
#include "spw_real.h"

enum { SPW_POOL_SUM, SPW_POOL_LARGEST, SPW_POOL_SMALLEST };

typedef struct {
  int32_t kind;
  spw_real_bits_t start; /* The result for no values. */
  spw_stored_t input;
  spw_real_output_t output;
} spw_real_pool_t;

/* Takes one channel of the patch into `result`. */
SPW_FUNCTION float spw_real_patch(const spw_real_pool_t *pool, const spw_patch_t *patch,
                                  int32_t channel, float result) {
  int32_t line;
  int32_t tap;
  for (line = 0; line < patch->lines; ++line) {
    const int8_t *const start =
        patch->data + (channel * patch->channel_step + spw_line_offset(patch, line));
    for (tap = 0; tap < patch->taps; ++tap) {
      const float value = spw_read_real(&pool->input, start + tap * patch->tap_step);
      if (pool->kind == SPW_POOL_SUM) {
        result += value;
      } else if (pool->kind == SPW_POOL_LARGEST ? value > result : value < result) {
        result = value;
      }
    }
  }
  return result;
}

SPW_FUNCTION void spw_write_pooled(const spw_real_pool_t *pool, const spw_patch_t *patch,
                                   int8_t *to, float result) {
  spw_write_real(&pool->output, to,
                 pool->kind == SPW_POOL_SUM ? result / (float)patch->divisor : result);
}

SPW_FUNCTION void spw_real_whole(const void *parameters, const spw_patch_t *patch, int8_t *to) {
  const spw_real_pool_t *pool = (const spw_real_pool_t *)parameters;
  int32_t channel;
  for (channel = 0; channel < patch->channels; ++channel) {
    spw_write_pooled(pool, patch, to + channel * patch->to_step,
                     spw_real_patch(pool, patch, channel, spw_real_at(&pool->start)));
  }
}

SPW_FUNCTION void spw_real_part(const void *parameters, const spw_patch_t *patch, int8_t *to) {
  const spw_real_pool_t *pool = (const spw_real_pool_t *)parameters;
  int32_t channel;
  for (channel = 0; channel < patch->channels; ++channel) {
    int8_t *const at = to + channel * patch->to_step;
    const float so_far = patch->is_first ? spw_real_at(&pool->start) : spw_real_at(at);
    const float result = spw_real_patch(pool, patch, channel, so_far);
    memcpy(at, &result, sizeof result);
  }
}

SPW_FUNCTION void spw_real_end(const void *parameters, const spw_patch_t *patch, int8_t *to) {
  int32_t channel;
  for (channel = 0; channel < patch->channels; ++channel) {
    spw_write_pooled((const spw_real_pool_t *)parameters, patch, to + channel * patch->to_step,
                     spw_real_at(patch->data + channel * patch->channel_step));
  }
}

SPW_KERNEL(spw_real_pool) {
  spw_each_window(call, spw_real_whole);
}

SPW_KERNEL(spw_real_reduce) {
  spw_each_reduced(call, spw_real_whole);
}

SPW_KERNEL(spw_real_reduce_accumulate) {
  spw_each_reduced(call, spw_real_part);
}

SPW_KERNEL(spw_real_reduce_finish) {
  spw_each_reduced(call, spw_real_end);
}

#endif
