/* The softmax of 8-bit values, to 8 or 16 bits. Each pixel is a row of `depth` values. */
#ifndef SPW_SOFTMAX_H
#define SPW_SOFTMAX_H

#include "spw_levels.h"

typedef struct {
  uint32_t flip;
  int32_t dropped_bits; /* TFLite rounds this many bits off each exponential before it sums them. */
  /* It turns a probability into steps of the output. A fraction of 0 stands for exactly 1. */
  spw_multiplier_t factor;
  int32_t zero; /* This and the next are stored values, not levels. */
  int32_t max;
  int32_t is_wide;
  int32_t exponentials[256]; /* By how far a level lies below the largest. 2^31 stands for 1. */
} spw_softmax_t;

/* Takes a divisor from 1/2 up to 1, and returns half its reciprocal. In both, 2^31 stands for 1.
 * TFLite's results depend on these very steps: the best straight line, 48/17 - 32/17 d, and then
 * three rounds of Newton's method, all with two bits before the point. */
SPW_INLINE int32_t spw_half_reciprocal(int32_t divisor) {
  const int32_t one = INT32_C(1) << 29;
  int32_t guess = INT32_C(1515870810) + spw_high_product(divisor, -INT32_C(1010580540));
  int turn;
  for (turn = 0; turn < 3; ++turn) {
    guess += 4 * spw_high_product(guess, one - spw_high_product(divisor, guess));
  }
  return guess >= 2 * one ? INT32_MAX : 2 * guess;
}

SPW_FUNCTION void spw_softmax_row(const spw_call_t *call, int8_t *to, const int8_t *from) {
  const spw_softmax_t *softmax = (const spw_softmax_t *)call->parameters;
  const int32_t step = spw_max(call->views[1].channel_stride, 1); /* A row of one has none. */
  const int32_t end = call->depth * step;
  const uint32_t flip = softmax->flip;
  const uint32_t half = (UINT32_C(1) << softmax->dropped_bits) >> 1;
  uint64_t total = 0;
  int32_t top = 0;
  int32_t shift = 31 + softmax->dropped_bits - softmax->factor.exponent;
  int32_t share;
  int32_t offset;
  int32_t to_offset = 0;
  for (offset = 0; offset < end; offset += step) {
    top = spw_max(top, spw_level(from + offset, flip));
  }
  for (offset = 0; offset < end; offset += step) {
    const uint32_t term = (uint32_t)softmax->exponentials[top - spw_level(from + offset, flip)];
    total += (term + half) >> softmax->dropped_bits;
  }

  /* The total is brought between 2^31 and 2^32, and the shift makes up for that. */
  for (; total >> 32 != 0; total >>= 1) {
    ++shift;
  }
  for (; (uint32_t)total >> 31 == 0; total <<= 1) {
    --shift;
  }
  share = spw_half_reciprocal((int32_t)(total >> 1));
  if (softmax->factor.fraction != 0) {
    share = spw_high_product(share, softmax->factor.fraction);
  }
  if (shift > 31) {
    share = shift = 0;
  }

  for (offset = 0; offset < end; offset += step, to_offset += call->views[0].channel_stride) {
    const int32_t term = softmax->exponentials[top - spw_level(from + offset, flip)];
    const uint32_t steps =
        ((uint32_t)spw_high_product(term, share) + ((UINT32_C(1) << shift) >> 1)) >> shift;
    const int32_t value = spw_min((int32_t)steps + softmax->zero, softmax->max);
    if (softmax->is_wide) {
      const int16_t wide = (int16_t)value;
      memcpy(to + to_offset, &wide, sizeof wide);
    } else {
      to[to_offset] = (int8_t)value;
    }
  }
}

SPW_KERNEL(spw_softmax) {
  int32_t row;
  int32_t column;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      spw_softmax_row(call, spw_row(&call->views[0], row) + column * call->views[0].column_stride,
                      spw_row(&call->views[1], row) + column * call->views[1].column_stride);
    }
  }
}

#endif
