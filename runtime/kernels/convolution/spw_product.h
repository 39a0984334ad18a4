/* What int8 convolutions and dense layers share: their parameters, and the step from a sum of
 * products to an output. Sums are unsigned in C, so that they wrap as a core's do. */
#ifndef SPW_PRODUCT_H
#define SPW_PRODUCT_H

#include "spw_fixed_point.h"
#include "spw_window.h"

/* The bias includes the input's zero point times the filter's sum. So kernels multiply the stored
 * values as they are, and padding holds that zero point. The fraction is at least 2^30, or is below
 * -2^30 if the channel's gain is negative. */
typedef struct {
  int32_t bias;
  spw_multiplier_t factor;
} spw_record_t;

/* A record for each channel of the whole output follows this structure. */
typedef struct {
  int32_t input_zero;
  int32_t output_zero;
  int32_t min;
  int32_t max;
  /* If this is not 0, a table of 256 bytes lies this many words from the structure's start, and
   * each result is looked up there. It serves an activation that has a scale of its own. */
  int32_t table;
  int32_t group_outputs; /* The output channels that read the same input channels. */
  int32_t flat_run;      /* See spw_dense_flat_s8. */
  int32_t pixels;        /* The pixels whose taps a depthwise kernel may list in its scratch. */
  spw_window_t window;
} spw_product_t;

SPW_INLINE const spw_product_t *spw_product_of(const spw_call_t *call) {
  return (const spw_product_t *)call->parameters;
}

/* The record of the tile's first channel. */
SPW_INLINE const spw_record_t *spw_records_of(const spw_call_t *call) {
  return (const spw_record_t *)(spw_product_of(call) + 1) + call->channel;
}

/* The sum does not include the bias. The result is that of spw_times, in fewer instructions: the
 * exponent is nearly always negative, and the last bit to be shifted out then rounds it. */
SPW_INLINE int8_t spw_requantized(uint32_t sum, const spw_record_t *record,
                                  const spw_product_t *product) {
  const int32_t exponent = record->factor.exponent;
  const int32_t zero = product->output_zero;
  int32_t steps;
  sum += (uint32_t)record->bias;
  if (exponent < 0) {
    const int32_t high = spw_high_product((int32_t)sum, record->factor.fraction);
    const int32_t halves = (high + (high >> 31)) >> ~exponent;
    steps = halves - (halves >> 1);
  } else {
    steps =
        spw_clamp(spw_high_product((int32_t)(sum << exponent), record->factor.fraction), -256, 256);
  }
  return (int8_t)spw_clamp(steps + zero, product->min, product->max);
}

/* Stores the outputs of some neighbouring channels, `step` bytes apart. */
SPW_INLINE void spw_store_results(const uint32_t *sums, int32_t count, const spw_record_t *records,
                                  const spw_product_t *product, int8_t *to, int32_t step) {
  const uint32_t *const end = sums + count;
  int32_t at = 0;
  /* A store of a byte may change anything, so the compiler would load these for each output. */
  spw_product_t limits;
  limits.output_zero = product->output_zero;
  limits.min = product->min;
  limits.max = product->max;
  do {
    to[at] = spw_requantized(*sums++, records++, &limits);
    at += step;
  } while (sums != end);
}

SPW_INLINE int8_t *spw_pixel_of(const spw_view_t *view, int32_t row, int32_t column) {
  return spw_row(view, row) + column * view->column_stride;
}

SPW_FUNCTION void spw_look_up_results(const spw_call_t *call) {
  const int8_t *table = (const int8_t *)call->parameters + 4 * spw_product_of(call)->table + 128;
  const spw_view_t *output = &call->views[0];
  int32_t row;
  int32_t column;
  int32_t channel;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      int8_t *pixel = spw_pixel_of(output, row, column);
      for (channel = 0; channel < call->channels; ++channel) {
        pixel[channel * output->channel_stride] = table[pixel[channel * output->channel_stride]];
      }
    }
  }
}

/* Every kernel that writes outputs ends with this. */
SPW_INLINE void spw_end_product(const spw_call_t *call) {
  if (spw_product_of(call)->table != 0) {
    spw_look_up_results(call);
  }
}

SPW_FUNCTION void spw_finish_portable(const spw_call_t *call) {
  const spw_product_t *product = spw_product_of(call);
  const spw_record_t *records = spw_records_of(call);
  const int32_t channels = call->channels;
  const int32_t output_step = call->views[0].channel_stride;
  const int32_t sum_step = call->views[1].channel_stride;
  int32_t row;
  int32_t column;
  int32_t channel;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      int8_t *output = spw_pixel_of(&call->views[0], row, column);
      const int8_t *sums = spw_pixel_of(&call->views[1], row, column);
      for (channel = 0; channel < channels; ++channel) {
        uint32_t sum;
        memcpy(&sum, sums + channel * sum_step, sizeof sum);
        output[channel * output_step] = spw_requantized(sum, &records[channel], product);
      }
    }
  }
}

#endif
