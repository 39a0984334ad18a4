/* Plain depthwise convolutions. The filter's columns are taps, and its channels are the output's.
 */
#ifndef SPW_PLAIN_DEPTHWISE_H
#define SPW_PLAIN_DEPTHWISE_H

#include "spw_plain_taps.h"

/* Where one output channel finds its operands, from the start of a pixel and of a tap. */
typedef struct {
  int32_t input;
  int32_t weight;
  int32_t weight_zero;
} spw_plain_lane_t;

SPW_INLINE void spw_plain_add_tap(spw_plain_sums_t *sums, int is_float, int index,
                                  const spw_plain_lane_t *lanes, const int8_t *source,
                                  int32_t source_zero, const int8_t *weights) {
  const spw_plain_lane_t *lane = &lanes[index];
  if (is_float) {
    sums->reals[index] +=
        spw_plain_real(source + lane->input) * spw_plain_real(weights + lane->weight);
  } else {
    sums->integers[index] += (uint32_t)((source[lane->input] - source_zero) *
                                        (weights[lane->weight] - lane->weight_zero));
  }
}

SPW_INLINE void spw_plain_add_taps(const spw_call_t *call, int is_float,
                                   const spw_plain_taps_t *down, const spw_plain_taps_t *across,
                                   const spw_plain_lane_t *lanes, int32_t skip,
                                   spw_plain_sums_t *sums) {
  const int32_t zero = ((const spw_plain_t *)call->parameters)->left_zero;
  const int32_t tap_step = across->tap_step * call->views[2].column_stride;
  int32_t y, x;
  for (y = 0; y < down->count; ++y) {
    const int8_t *row = spw_row(&call->views[1], down->source + y * down->source_step) + skip;
    const int8_t *taps =
        call->views[2].data + skip + spw_plain_tap_offset(call, down, y, across, 0);
    for (x = 0; x < across->count; ++x) {
      const int8_t *source =
          row + spw_column(&call->views[1], across->source + x * across->source_step);
      const int8_t *weights = taps + x * tap_step;
      spw_plain_add_tap(sums, is_float, 0, lanes, source, zero, weights);
      spw_plain_add_tap(sums, is_float, 1, lanes, source, zero, weights);
      spw_plain_add_tap(sums, is_float, 2, lanes, source, zero, weights);
      spw_plain_add_tap(sums, is_float, 3, lanes, source, zero, weights);
    }
  }
}

SPW_INLINE void spw_plain_filter(const spw_call_t *call, int is_float, int is_partial,
                                 const spw_plain_taps_t *down, const spw_plain_taps_t *across,
                                 int8_t *pixel) {
  const spw_plain_conv_t *conv = (const spw_plain_conv_t *)call->parameters;
  const spw_plain_list_t *zeros = &conv->plain.right_zeros;
  const int32_t size = is_float ? 4 : 1;
  const int is_usual = conv->multiplier == 1 && zeros->step == 0 &&
                       call->views[1].channel_stride == size &&
                       call->views[2].channel_stride == size;
  /* The tile may start among the channels that are made from one input channel. */
  const int32_t phase = call->channel % conv->multiplier;
  int32_t first, lane;
  for (first = 0; first < call->channels; first += SPW_PLAIN_LANES) {
    const int32_t count = spw_min(call->channels - first, SPW_PLAIN_LANES);
    spw_plain_sums_t sums;
    spw_plain_clear(&sums, is_float);
    if (is_usual && count == SPW_PLAIN_LANES) {
      /* These offsets are constants, so they take no registers. */
      const int32_t zero = *spw_plain_entry(call, zeros, 0);
      const spw_plain_lane_t lanes[SPW_PLAIN_LANES] = {
          {0, 0, zero}, {size, size, zero}, {2 * size, 2 * size, zero}, {3 * size, 3 * size, zero}};
      spw_plain_add_taps(call, is_float, down, across, lanes, first * size, &sums);
    } else {
      spw_plain_lane_t lanes[SPW_PLAIN_LANES];
      /* Spare lanes repeat the last channel. */
      for (lane = 0; lane < SPW_PLAIN_LANES; ++lane) {
        const int32_t channel = first + spw_min(lane, count - 1);
        lanes[lane].input = (phase + channel) / conv->multiplier * call->views[1].channel_stride;
        lanes[lane].weight = channel * call->views[2].channel_stride;
        lanes[lane].weight_zero = *spw_plain_entry(call, zeros, channel);
      }
      spw_plain_add_taps(call, is_float, down, across, lanes, 0, &sums);
    }
    spw_plain_store(call, is_float, is_partial, &sums, pixel, first, count);
  }
}

SPW_FUNCTION void spw_plain_filter_f32(const spw_call_t *call, int is_partial,
                                       const spw_plain_taps_t *down, const spw_plain_taps_t *across,
                                       int8_t *pixel) {
  spw_plain_filter(call, 1, is_partial, down, across, pixel);
}

SPW_FUNCTION void spw_plain_filter_s8(const spw_call_t *call, int is_partial,
                                      const spw_plain_taps_t *down, const spw_plain_taps_t *across,
                                      int8_t *pixel) {
  spw_plain_filter(call, 0, is_partial, down, across, pixel);
}

SPW_KERNEL(spw_plain_depthwise_f32) {
  spw_plain_slide(call, 0, spw_plain_filter_f32);
}

SPW_KERNEL(spw_plain_depthwise_s8) {
  spw_plain_slide(call, 0, spw_plain_filter_s8);
}

#endif
