/* A depthwise convolution for the DSP extension. It lists the address of every tap of a few pixels,
 * so that padding, rings, strides and the ends of rows cost nothing more. Then it takes four
 * channels at a time through that list, two taps to each multiplication. Their weights and records
 * are first widened into the scratch, since they would not stay in a small cache of flash.
 *
 * The scratch holds, in this order:
 *
 *   group    4 biases, 4 words for each pair of taps, and 4 doubled fractions with their shifts
 *   list     for each pixel, its taps and then its output
 *   padding  the input's zero point, once for each channel */
#ifndef SPW_DEPTHWISE_DSP_H
#define SPW_DEPTHWISE_DSP_H

#include "spw_depthwise_loops_dsp.h"

#if SPW_DSP

/* Given four channels of two taps, stores both taps of each channel as a word. */
SPW_INLINE void spw_dsp_pair_taps(uint32_t first, uint32_t second, spw_dsp_word_t *to) {
  uint32_t low;
  uint32_t high;
  __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(low) : "r"(first), "r"(second));
  __asm__("pkhtb %0, %2, %1, asr #16" : "=r"(high) : "r"(first), "r"(second));
  to[0] = spw_dsp_even(low);
  to[1] = spw_dsp_odd(low);
  to[2] = spw_dsp_even(high);
  to[3] = spw_dsp_odd(high);
}

/* Widens four channels into the scratch. Returns whether the assembly can requantise them. */
SPW_INLINE int spw_dsp_widen_group(const int8_t *weights, int32_t stride, int32_t taps,
                                   const spw_record_t *records, spw_dsp_word_t *group) {
  spw_dsp_word_t *to = group + 4;
  int32_t signs = -1;
  int lane;
  for (; taps > 1; taps -= 2, to += 4, weights += 2 * stride) {
    spw_dsp_pair_taps(spw_dsp_load(weights), spw_dsp_load(weights + stride), to);
  }
  if (taps != 0) {
    spw_dsp_pair_taps(spw_dsp_load(weights), 0, to);
    to += 4;
  }
  for (lane = 0; lane < 4; ++lane) {
    const spw_record_t record = records[lane];
    group[lane] = (uint32_t)record.bias;
    to[2 * lane] = (uint32_t)record.factor.fraction << 1;
    to[2 * lane + 1] = (uint32_t)-record.factor.exponent;
    signs &= record.factor.exponent & ~record.factor.fraction;
  }
  return signs < 0;
}

/* Makes fewer than four channels, or some with unusual records, and leaves the rounding to C. */
SPW_FUNCTION void spw_dsp_filter_slowly(const spw_call_t *call, const spw_dsp_group_t *given,
                                        int32_t taps, int32_t count) {
  const spw_record_t *records = spw_records_of(call) + given->channel;
  const int8_t *weights = call->views[2].data + given->channel;
  int16_t __attribute__((may_alias)) *halves = (int16_t *)call->scratch + 8;
  spw_dsp_word_t *biases = (spw_dsp_word_t *)call->scratch;
  spw_dsp_group_t group = *given;
  uint32_t sums[4] = {0, 0, 0, 0};
  int32_t lane;
  int32_t tap;
  for (lane = 0; lane < count; ++lane) {
    biases[lane] = 0;
    for (tap = 0; tap < taps + (taps & 1); ++tap) {
      halves[8 * (tap >> 1) + 2 * lane + (tap & 1)] =
          (int16_t)(tap < taps ? weights[tap * call->views[2].column_stride + lane] : 0);
    }
  }
  group.loop = group.loop == SPW_DSP_NINE_TAPS ? (uint32_t)SPW_DSP_ANY_TAPS : group.loop;
  group.sums = spw_dsp_address(sums);
  for (; group.list != group.end; group.list += 4 * (uint32_t)(taps + 1)) {
    int8_t *output =
        (int8_t *)(uintptr_t)((const spw_dsp_word_t *)(uintptr_t)group.list)[taps] + group.channel;
    spw_dsp_filter_group(&group);
    spw_store_results(sums, count, records, spw_product_of(call), output, 1);
  }
}

/* Makes every channel of the pixels in the list, if each has nine taps and an input of its own. */
SPW_INLINE void spw_dsp_filter_nine(const spw_call_t *call, spw_dsp_group_t *group) {
  int32_t unusual = -1;
  group->sums = spw_dsp_address(&unusual);
  for (group->input = 0;; group->input = (uint32_t)spw_min(unusual + 4, call->channels - 4)) {
    spw_dsp_filter_group(group);
    if (unusual < 0) {
      return;
    }
    group->channel = group->input = (uint32_t)unusual;
    spw_dsp_filter_slowly(call, group, 9, 4);
    if (group->input == group->ending) {
      return;
    }
  }
}

/* Makes every channel of the pixels in the list, for any window. */
SPW_FUNCTION void spw_dsp_filter_list(const spw_call_t *call, spw_dsp_group_t *group,
                                      int32_t taps) {
  const int32_t multiplier = spw_product_of(call)->group_outputs;
  const int32_t channels = call->channels;
  const int shares_inputs = group->loop == SPW_DSP_ONE_INPUT;
  /* The channels before `end` read one input channel, or else the multiplier is 1 or 2. */
  int32_t end =
      shares_inputs ? spw_min(multiplier - call->channel % multiplier, channels) : channels;
  int32_t begin = 0;
  int32_t input = 0;
  for (; begin < channels; ++input, begin = end, end = spw_min(end + multiplier, channels)) {
    const int32_t count = spw_min(end - begin, 4);
    int32_t next;
    for (next = begin; next < end; next += 4) {
      /* A last group that would be short overlaps the one before. */
      const int32_t channel = spw_min(next, end - count);
      group->channel = (uint32_t)channel;
      group->input = (uint32_t)(shares_inputs ? input : channel >> (multiplier - 1));
      if (count == 4 &&
          spw_dsp_widen_group(call->views[2].data + channel, call->views[2].column_stride, taps,
                              spw_records_of(call) + channel, (spw_dsp_word_t *)call->scratch)) {
        spw_dsp_filter_group(group);
      } else {
        spw_dsp_filter_slowly(call, group, taps, count);
      }
    }
  }
}

/* Lists some neighbouring pixels of a row. It goes a row of taps at a time, so that it finds each
 * row of the input only once. */
SPW_FUNCTION void spw_dsp_list_pixels(const spw_call_t *call, int32_t row, int32_t column,
                                      int32_t pixels, spw_dsp_word_t *list, uint32_t padding) {
  const spw_view_t *input = &call->views[1];
  const spw_slide_t *down = &spw_product_of(call)->window.rows;
  const spw_slide_t *across = &spw_product_of(call)->window.columns;
  const int32_t taps = across->taps;
  const int32_t entry = down->taps * taps + 1;
  const int32_t start = spw_view_start(across, call->column);
  const int32_t first = spw_first_tap(across, call->column + column) - start;
  const int32_t width = across->extent - start;
  /* Three taps that start before this column are neither padding nor beyond a ring's end. */
  const uint32_t plain =
      taps == 3 ? (uint32_t)spw_max(spw_min(width, input->column_wrap) - 2 * across->dilation, 0)
                : 0;
  const uint32_t apart = (uint32_t)(across->dilation * input->column_stride);
  spw_dsp_word_t *const outputs = list + entry - 1;
  uint32_t output = spw_dsp_address(spw_pixel_of(&call->views[0], row, column));
  int32_t y = spw_first_tap(down, call->row + row);
  spw_dsp_word_t *to;
  int32_t left;
  for (; list != outputs; list += taps, y += down->dilation) {
    const int is_inside = (uint32_t)y < (uint32_t)down->extent;
    const uint32_t line =
        is_inside ? spw_dsp_address(spw_row(input, y - spw_view_start(down, call->row))) : padding;
    const uint32_t mask = is_inside ? UINT32_MAX : 0;
    const uint32_t stride = (uint32_t)input->column_stride & mask;
    const uint32_t step = apart & mask;
    int32_t x = first;
    for (to = list, left = pixels; left != 0; --left, to += entry, x += across->stride) {
      if ((uint32_t)x < plain) {
        to[0] = line + (uint32_t)x * stride;
        to[1] = to[0] + step;
        to[2] = to[1] + step;
      } else {
        int32_t at = x;
        int32_t tap;
        for (tap = 0; tap < taps; ++tap, at += across->dilation) {
          to[tap] =
              at >= 0 && at < width ? line + ((uint32_t)spw_column(input, at) & mask) : padding;
        }
      }
    }
  }
  for (to = outputs, left = pixels; left != 0; --left, to += entry) {
    *to = output;
    output += (uint32_t)call->views[0].column_stride;
  }
}

SPW_INLINE uint32_t spw_dsp_loop_for(const spw_call_t *call, int32_t taps) {
  const int32_t multiplier = spw_product_of(call)->group_outputs;
  if (call->channels >= 4 && multiplier == 1) {
    return taps == 9 ? SPW_DSP_NINE_TAPS : SPW_DSP_ANY_TAPS;
  }
  return call->channels >= 4 && multiplier == 2 && ((call->channel | call->channels) & 1) == 0
             ? SPW_DSP_TWO_INPUTS
             : SPW_DSP_ONE_INPUT;
}

SPW_FUNCTION void spw_depthwise_dsp(const spw_call_t *call) {
  const spw_product_t *product = spw_product_of(call);
  const int32_t taps = product->window.rows.taps * product->window.columns.taps;
  const int32_t channels = call->channels;
  int32_t left = call->rows * call->columns;
  spw_dsp_word_t *const factors = (spw_dsp_word_t *)call->scratch + 4 + 4 * ((taps + 1) >> 1);
  spw_dsp_word_t *const list = factors + 8;
  spw_dsp_word_t *const padding = list + spw_min(left, product->pixels) * (taps + 1);
  const uint32_t zeros = (uint8_t)product->input_zero * UINT32_C(0x01010101);
  int32_t row = 0;
  int32_t column = 0;
  int32_t word;
  spw_dsp_group_t group;

  for (word = (channels + 3) >> 2; word != 0;) {
    padding[--word] = zeros;
  }
  group.loop = spw_dsp_loop_for(call, taps);
  group.zero = (uint32_t)product->output_zero;
  group.last = spw_dsp_address(factors - 8);
  group.list = spw_dsp_address(list);
  group.group = spw_dsp_address(call->scratch);
  group.surplus = 4 * ((uint32_t)taps & 1);
  group.sums = 0;
  group.ending = (uint32_t)(channels - 4);
  group.weights = spw_dsp_address(call->views[2].data);
  group.stride = (uint32_t)call->views[2].column_stride;
  group.records = spw_dsp_address(spw_records_of(call));
  do {
    spw_dsp_word_t *end = list;
    int32_t room = spw_min(left, product->pixels);
    left -= room;
    do {
      const int32_t pixels = spw_min(room, call->columns - column);
      spw_dsp_list_pixels(call, row, column, pixels, end, spw_dsp_address(padding));
      end += pixels * (taps + 1);
      room -= pixels;
      column += pixels;
      if (column == call->columns) {
        column = 0;
        ++row;
      }
    } while (room != 0);
    group.end = spw_dsp_address(end);
    if (group.loop == SPW_DSP_NINE_TAPS) {
      spw_dsp_filter_nine(call, &group);
    } else {
      spw_dsp_filter_list(call, &group, taps);
    }
  } while (left != 0);
  spw_dsp_clamp(call, 0, channels);
}

#endif
#endif
