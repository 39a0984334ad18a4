/* Plain convolutions, which may be grouped or transposed. The filter's rows are output channels,
 * its columns are taps, and its channels are input channels. */
#ifndef SPW_PLAIN_CONV_H
#define SPW_PLAIN_CONV_H

#include "spw_plain_taps.h"

SPW_INLINE void spw_plain_convolve(const spw_call_t *call, int is_float, int is_partial,
                                   const spw_plain_taps_t *down, const spw_plain_taps_t *across,
                                   int8_t *pixel) {
  const spw_plain_conv_t *conv = (const spw_plain_conv_t *)call->parameters;
  const spw_view_t *filter = &call->views[2];
  /* A tile of a layer with several groups has all of its channels. */
  const int32_t width = call->channels / conv->groups;
  int32_t group, first, lane, y, x;
  for (group = 0; group < conv->groups; ++group) {
    const int32_t inputs = group * call->depth * call->views[1].channel_stride;
    /* A transposed filter holds one group's outputs and all the inputs, and any other the
     * reverse. */
    const int32_t filter_row = conv->is_transposed ? 0 : group * width;
    const int32_t skip = conv->is_transposed ? group * call->depth * filter->channel_stride : 0;
    for (first = 0; first < width; first += SPW_PLAIN_LANES) {
      const int32_t count = spw_min(width - first, SPW_PLAIN_LANES);
      const int8_t *weights[SPW_PLAIN_LANES];
      spw_plain_sums_t sums;
      /* Spare lanes repeat the last channel. */
      for (lane = 0; lane < SPW_PLAIN_LANES; ++lane) {
        weights[lane] = spw_row(filter, filter_row + first + spw_min(lane, count - 1)) + skip;
      }
      spw_plain_clear(&sums, is_float);
      for (y = 0; y < down->count; ++y) {
        for (x = 0; x < across->count; ++x) {
          spw_plain_add(call, is_float, &sums, spw_plain_source(call, down, y, across, x) + inputs,
                        weights, spw_plain_tap_offset(call, down, y, across, x));
        }
      }
      spw_plain_store(call, is_float, is_partial, &sums, pixel, group * width + first, count);
    }
  }
}

SPW_FUNCTION void spw_plain_convolve_f32(const spw_call_t *call, int is_partial,
                                         const spw_plain_taps_t *down,
                                         const spw_plain_taps_t *across, int8_t *pixel) {
  spw_plain_convolve(call, 1, is_partial, down, across, pixel);
}

SPW_FUNCTION void spw_plain_convolve_s8(const spw_call_t *call, int is_partial,
                                        const spw_plain_taps_t *down,
                                        const spw_plain_taps_t *across, int8_t *pixel) {
  spw_plain_convolve(call, 0, is_partial, down, across, pixel);
}

SPW_KERNEL(spw_plain_conv_f32) {
  spw_plain_slide(call, 0, spw_plain_convolve_f32);
}

SPW_KERNEL(spw_plain_conv_part_f32) {
  spw_plain_slide(call, 1, spw_plain_convolve_f32);
}

SPW_KERNEL(spw_plain_conv_s8) {
  spw_plain_slide(call, 0, spw_plain_convolve_s8);
}

SPW_KERNEL(spw_plain_conv_part_s8) {
  spw_plain_slide(call, 1, spw_plain_convolve_s8);
}

#endif
