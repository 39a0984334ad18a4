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

SPW_INLINE float spw_pooled(int32_t kind, float result, float value) {
  if (kind == SPW_POOL_SUM) {
    return result + value;
  }
  return (kind == SPW_POOL_LARGEST ? value > result : value < result) ? value : result;
}

/* Takes one channel of the patch into `result`. */
SPW_INLINE float spw_real_taps(const spw_stored_t *stored, int32_t kind, int are_floats,
                               const spw_patch_t *patch, int32_t channel, float result) {
  const int8_t *const from = patch->data + channel * patch->channel_step;
  int32_t line;
  for (line = 0; line < patch->lines; ++line) {
    int32_t offset = spw_line_offset(patch, line);
    int32_t left = patch->taps;
    /* Each line has a sum of its own, since a long run of additions loses digits. */
    float of_line = kind == SPW_POOL_SUM ? 0 : result;
    do {
      const int8_t *const at = from + offset;
      of_line = spw_pooled(kind, of_line, are_floats ? spw_real_at(at) : spw_read_real(stored, at));
      offset += patch->tap_step;
    } while (--left != 0);
    result = kind == SPW_POOL_SUM ? result + of_line : of_line;
  }
  return result;
}

SPW_FUNCTION float spw_any_real_patch(const spw_real_pool_t *pool, const spw_patch_t *patch,
                                      int32_t channel, float result) {
  return spw_real_taps(&pool->input, pool->kind, 0, patch, channel, result);
}

/* The two usual cases have loops of their own. */
SPW_FUNCTION float spw_real_patch(const spw_real_pool_t *pool, const spw_patch_t *patch,
                                  int32_t channel, float result) {
  if (pool->input.type != SPW_AS_FLOAT32 || pool->kind == SPW_POOL_SMALLEST) {
    return spw_any_real_patch(pool, patch, channel, result);
  }
  return pool->kind == SPW_POOL_SUM
             ? spw_real_taps(&pool->input, SPW_POOL_SUM, 1, patch, channel, result)
             : spw_real_taps(&pool->input, SPW_POOL_LARGEST, 1, patch, channel, result);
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
