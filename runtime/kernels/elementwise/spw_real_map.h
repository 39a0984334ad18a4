/* The loop of an elementwise kernel on real numbers, and the kernels that only convert. None of
 * this needs the C library's mathematics. */
#ifndef SPW_REAL_MAP_H
#define SPW_REAL_MAP_H

#include "spw_fixed_point.h"
#include "spw_real.h"

typedef struct {
  spw_stored_t first;
  spw_stored_t second;
  spw_real_output_t output;
  spw_real_bits_t alpha;
  spw_real_bits_t beta;
} spw_real_map_t;

/* Where a pixel starts in one of a call's views. Pixels are counted row by row. */
SPW_FUNCTION int8_t *spw_nth_pixel(const spw_call_t *call, int view, int32_t pixel) {
  const spw_view_t *seen = &call->views[view];
  return spw_row(seen, pixel / call->columns) + pixel % call->columns * seen->column_stride;
}

/* Stores `result` for each element. That is an expression of the operands `x` and `y`, and of the
 * operator's `alpha` and `beta`. With one operand, `y` is the same as `x`. The first inner loop is
 * for plain floats, and the second for all else. */
#define SPW_MAP(operands, result)                                                              \
  const spw_real_map_t *map = (const spw_real_map_t *)call->parameters;                        \
  const float alpha = spw_real_at(&map->alpha);                                                \
  const float beta = spw_real_at(&map->beta);                                                  \
  const float min = spw_real_at(&map->output.min);                                             \
  const float max = spw_real_at(&map->output.max);                                             \
  const int32_t first_step = call->views[1].channel_stride;                                    \
  const int32_t second_step = call->views[operands].channel_stride;                            \
  const int32_t channels = call->channels;                                                     \
  const int are_floats = map->first.type == SPW_AS_FLOAT32 &&                                  \
                         map->second.type == SPW_AS_FLOAT32 && spw_is_plain(&map->output);     \
  int32_t pixel;                                                                               \
  for (pixel = 0; pixel < call->rows * call->columns; ++pixel) {                               \
    int8_t *const to = spw_nth_pixel(call, 0, pixel);                                          \
    const int8_t *const first = spw_nth_pixel(call, 1, pixel);                                 \
    const int8_t *const second = (operands) == 1 ? first : spw_nth_pixel(call, 2, pixel);      \
    int32_t index;                                                                             \
    for (index = 0; are_floats && index < channels; ++index) {                                 \
      const float x = spw_real_at(first + index * first_step);                                 \
      const float y = spw_real_at(second + index * second_step);                               \
      const float bounded = spw_between((result), min, max);                                   \
      (void)y;                                                                                 \
      memcpy(to + index * 4, &bounded, sizeof bounded);                                        \
    }                                                                                          \
    for (; index < channels; ++index) {                                                        \
      const float x = spw_read_real(&map->first, first + index * first_step);                  \
      const float y =                                                                          \
          (operands) == 1 ? x : spw_read_real(&map->second, second + index * second_step);     \
      (void)y;                                                                                 \
      spw_write_converted(&map->output, to + index * call->views[0].channel_stride, (result)); \
    }                                                                                          \
  }                                                                                            \
  (void)alpha;                                                                                 \
  (void)beta

#define SPW_MAP_ONE(result) SPW_MAP(1, result)
#define SPW_MAP_TWO(result) SPW_MAP(2, result)

/* It quantizes, dequantizes and casts. With the output's bounds it is also a ReLU or a clip. */
SPW_KERNEL(spw_real_convert) {
  SPW_MAP_ONE(x);
}

typedef struct {
  spw_stored_t input;
  spw_stored_t output;
  spw_multiplier_t factor;
} spw_requantize_t;

/* TFLite's change of scale between integers, of which one is wider than 8 bits. */
SPW_KERNEL(spw_requantize) {
  const spw_requantize_t *change = (const spw_requantize_t *)call->parameters;
  int32_t pixel;
  int32_t index;
  for (pixel = 0; pixel < call->rows * call->columns; ++pixel) {
    int8_t *const to = spw_nth_pixel(call, 0, pixel);
    const int8_t *const from = spw_nth_pixel(call, 1, pixel);
    for (index = 0; index < call->channels; ++index) {
      const int32_t value =
          spw_read_integer(change->input.type, from + index * call->views[1].channel_stride);
      /* Sums of 32-bit values wrap round. */
      const int32_t steps =
          spw_times((int32_t)((uint32_t)value - (uint32_t)change->input.zero), &change->factor);
      spw_write_integer(change->output.type, to + index * call->views[0].channel_stride,
                        (int32_t)((uint32_t)steps + (uint32_t)change->output.zero));
    }
  }
}

#endif
