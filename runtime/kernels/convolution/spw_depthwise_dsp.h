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

#include "spw_product_dsp.h"

#if SPW_DSP

enum { SPW_DSP_NINE_TAPS, SPW_DSP_ANY_TAPS, SPW_DSP_ONE_INPUT };

/* The assembly copies this to its stack, and knows the members by their offsets. */
typedef struct {
  uint32_t loop;    /*  0: one of the three above. */
  uint32_t channel; /*  4 */
  uint32_t zero;    /*  8 */
  uint32_t end;     /* 12: where the list ends. */
  uint32_t last;    /* 16: what r6 is for the last pair of taps. */
  uint32_t list;    /* 20 */
  uint32_t group;   /* 24 */
  uint32_t input;   /* 28: the first input channel. */
  uint32_t surplus; /* 32: 4 if the taps are odd in number. */
  uint32_t sums;    /* 36: if this is not 0, one pixel's sums go here, and no output is made. */
} spw_dsp_group_t;

/* r5 goes through the list, r6 points to the group, and r7 is the input channel. The sums are in r8
 * to r11. The code saves the registers itself, so that it works with a frame pointer. */
SPW_FUNCTION void spw_dsp_filter_group(const spw_dsp_group_t *group) {
  __asm__ volatile(SPW_DSP_REQUANTIZE
                   ".macro spw_four at, a, b, c, d\n"
                   "  ldr \\a, [r6, #\\at]\n"
                   "  ldr \\b, [r6, #\\at + 4]\n"
                   "  ldr \\c, [r6, #\\at + 8]\n"
                   "  ldr \\d, [r6, #\\at + 12]\n"
                   ".endm\n"

                   /* Adds pair \i of the taps. Each multiplication has one channel of both. */
                   ".macro spw_pair i\n"
                   "  ldr r0, [r5, #8 * \\i]\n"
                   "  ldr r1, [r5, #8 * \\i + 4]\n"
                   "  spw_four (16*\\i+16), r3, r4, r12, lr\n"
                   "  ldr r0, [r0, r7]\n"
                   "  ldr r1, [r1, r7]\n"
                   "  pkhbt r2, r0, r1, lsl #16\n"
                   "  pkhtb r1, r1, r0, asr #16\n"
                   "  sxtb16 r0, r2\n"
                   "  sxtb16 r2, r2, ror #8\n"
                   "  smlad r8, r0, r3, r8\n"
                   "  sxtb16 r0, r1\n"
                   "  smlad r9, r2, r4, r9\n"
                   "  sxtb16 r1, r1, ror #8\n"
                   "  smlad r10, r0, r12, r10\n"
                   "  smlad r11, r1, lr, r11\n"
                   ".endm\n"
                   ".macro spw_shared_pair i\n"
                   "  ldr r0, [r5]\n"
                   "  ldr r1, [r5, #4]\n"
                   "  spw_four 16, r3, r4, r12, lr\n"
                   "  ldrsb r0, [r0, r7]\n"
                   "  ldrsb r1, [r1, r7]\n"
                   "  pkhbt r0, r0, r1, lsl #16\n"
                   "  smlad r8, r0, r3, r8\n"
                   "  smlad r9, r0, r4, r9\n"
                   "  smlad r10, r0, r12, r10\n"
                   "  smlad r11, r0, lr, r11\n"
                   ".endm\n"

                   /* Stores a pixel, and finds whether it is the last. */
                   ".macro spw_results output, factors\n"
                   "  ldr r0, [r5, #\\output]\n"
                   "  ldr r1, [sp, #4]\n"
                   "  ldr r2, [sp, #8]\n"
                   "  spw_four \\factors, r3, r4, r12, lr\n"
                   "  add r0, r1\n"
                   "  spw_requantize r8, r3, r4, r2, r0, 0\n"
                   "  spw_requantize r9, r12, lr, r2, r0, 1\n"
                   "  spw_four (\\factors+16), r3, r4, r12, lr\n"
                   "  ldr r1, [sp, #12]\n"
                   "  spw_requantize r10, r3, r4, r2, r0, 2\n"
                   "  spw_requantize r11, r12, lr, r2, r0, 3\n"
                   "  adds r5, #\\output + 4\n"
                   "  cmp r5, r1\n"
                   ".endm\n"

                   /* An odd last tap is paired with the pixel's output, whose weight is zero. */
                   ".macro spw_any_window pair\n"
                   "10:\n"
                   "  ldr r6, [sp, #24]\n"
                   "  spw_four 0, r8, r9, r10, r11\n"
                   "11:\n"
                   "  ldr r2, [sp, #16]\n"
                   "  cmp r6, r2\n"
                   "  \\pair 0\n"
                   "  add r5, r5, #8\n"
                   "  add r6, r6, #16\n"
                   "  bne 11b\n"
                   "  ldr r0, [sp, #36]\n"
                   "  ldr r1, [sp, #32]\n"
                   "  cmp r0, #0\n"
                   "  bne 98f\n"
                   "  subs r5, r5, r1\n"
                   "  spw_results 0, 16\n"
                   "  bne 10b\n"
                   "  b 99f\n"
                   ".endm\n"

                   "  push {r4-r11, lr}\n"
                   "  mov r0, %0\n"
                   "  ldm r0, {r0-r9}\n"
                   "  push {r0-r9}\n"
                   "  cmp r0, #1\n"
                   "  beq 91f\n"
                   "  bgt 92f\n"
                   "90:\n"
                   "  spw_four 0, r8, r9, r10, r11\n"
                   "  spw_pair 0\n"
                   "  spw_pair 1\n"
                   "  spw_pair 2\n"
                   "  spw_pair 3\n"
                   "  ldr r0, [r5, #32]\n"
                   "  spw_four 80, r3, r4, r12, lr\n"
                   "  ldr r0, [r0, r7]\n"
                   "  sxtb16 r1, r0\n"
                   "  sxtb16 r0, r0, ror #8\n"
                   "  smlabb r8, r1, r3, r8\n"
                   "  smlabb r9, r0, r4, r9\n"
                   "  smlatb r10, r1, r12, r10\n"
                   "  smlatb r11, r0, lr, r11\n"
                   "  spw_results 36, 96\n"
                   "  bne 90b\n"
                   "  b 99f\n"
                   "91: spw_any_window spw_pair\n"
                   "92: spw_any_window spw_shared_pair\n"
                   "98:\n"
                   "  stm r0, {r8-r11}\n"
                   "99:\n"
                   "  add sp, #40\n"
                   "  pop {r4-r11, lr}\n"
                   ".irp name, spw_requantize, spw_four, spw_pair, spw_shared_pair, spw_results, "
                   "spw_any_window\n"
                   "  .purgem \\name\n"
                   ".endr\n"
                   : "+r"(group)
                   :
                   : "r1", "r2", "r3", "r12", "cc", "memory");
}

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

/* Returns a negative number if spw_requantize can take the record. */
SPW_INLINE int32_t spw_dsp_take_record(const spw_record_t *record, spw_dsp_word_t *bias,
                                       spw_dsp_word_t *factor) {
  const spw_record_t taken = *record;
  *bias = (uint32_t)taken.bias;
  factor[0] = (uint32_t)taken.factor.fraction << 1;
  factor[1] = (uint32_t)-taken.factor.exponent;
  return taken.factor.exponent & ~taken.factor.fraction;
}

/* Widens four channels into the scratch. Returns whether the assembly can requantise them. */
SPW_INLINE int spw_dsp_widen_group(const int8_t *weights, int32_t stride, int32_t taps,
                                   const spw_record_t *records, spw_dsp_word_t *group) {
  spw_dsp_word_t *to = group + 4;
  for (; taps > 1; taps -= 2, to += 4, weights += 2 * stride) {
    spw_dsp_pair_taps(spw_dsp_load(weights), spw_dsp_load(weights + stride), to);
  }
  if (taps != 0) {
    spw_dsp_pair_taps(spw_dsp_load(weights), 0, to);
    to += 4;
  }
  return (spw_dsp_take_record(records, group, to) &
          spw_dsp_take_record(records + 1, group + 1, to + 2) &
          spw_dsp_take_record(records + 2, group + 2, to + 4) &
          spw_dsp_take_record(records + 3, group + 3, to + 6)) < 0;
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

/* Makes every channel of the pixels in the list. */
SPW_FUNCTION void spw_dsp_filter_list(const spw_call_t *call, spw_dsp_group_t *group,
                                      int32_t taps) {
  const int32_t multiplier = spw_product_of(call)->group_outputs;
  const int32_t channels = call->channels;
  const int shares_inputs = group->loop == SPW_DSP_ONE_INPUT;
  /* The channels before `end` read one input channel, or else each reads its own. */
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
      group->input = (uint32_t)(shares_inputs ? input : channel);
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
  group.loop = product->group_outputs > 1 || channels < 4 ? SPW_DSP_ONE_INPUT
               : taps == 9                                ? SPW_DSP_NINE_TAPS
                                                          : SPW_DSP_ANY_TAPS;
  group.zero = (uint32_t)product->output_zero;
  group.last = spw_dsp_address(factors - 8);
  group.list = spw_dsp_address(list);
  group.group = spw_dsp_address(call->scratch);
  group.surplus = 4 * ((uint32_t)taps & 1);
  group.sums = 0;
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
    spw_dsp_filter_list(call, &group, taps);
  } while (left != 0);
  spw_dsp_clamp(call, 0, channels);
}

#endif
#endif
