/* What the 8-bit operators of two operands share: their parameters, and the walk over a tile. The
 * walk deals with broadcasts, strides and ragged ends, so that the arithmetic sees only plain runs.
 */
#ifndef SPW_PAIRS_H
#define SPW_PAIRS_H

#include "spw_levels.h"

/* An operand enters the arithmetic as level * weight + offset. */
typedef struct {
  int32_t weight;
  int32_t offset;
  uint32_t flip;
} spw_term_t;

/* An spw_multiplier_t, prepared for a value that has been doubled, and that a positive exponent has
 * already been applied to. The result is
 *
 *   ((value * fraction + 2^31) >> 32) + half + (value < 0 ? below_zero : 0)) >> shift */
typedef struct {
  int32_t fraction;
  int32_t shift;
  int32_t half;       /* 2^shift / 2, rounded down. */
  int32_t below_zero; /* It is -1, or 0 if the shift is. */
} spw_shrink_t;

typedef struct {
  spw_term_t first;
  spw_term_t second;
  /* In a sum these bring the second term to the first one's scale. In a PReLU they rescale a first
   * term that is not negative. */
  spw_shrink_t inner;
  int32_t inner_weight;
  spw_shrink_t outer; /* It gives steps of the output. */
  spw_levels_t output;
  int32_t is_swapped; /* The first term is the call's second input. */
  /* If a model rounds the result before its activation, 256 bytes follow that map it onwards. */
  int32_t has_table;
} spw_pairs_t;

/* `count` is a positive multiple of 4. `to` may be either input. */
typedef void (*spw_pair_run_t)(const spw_pairs_t *pairs, int8_t *to, const int8_t *first,
                               const int8_t *second, int32_t count);

enum { SPW_GATHERED = 64 };

/* Returns `count` values side by side, and at least 4 bytes. */
SPW_FUNCTION const int8_t *spw_side_by_side(const int8_t *from, int32_t step, int32_t count,
                                            int8_t *spare) {
  int32_t index;
  if (step == 1 && count >= 4) {
    return from;
  }
  memset(spare, 0, 4);
  for (index = 0; index < count; ++index) {
    spare[index] = from[index * step];
  }
  return spare;
}

SPW_FUNCTION void spw_each_pair(const spw_call_t *call, spw_pair_run_t run) {
  const spw_pairs_t *stored = (const spw_pairs_t *)call->parameters;
  /* The arithmetic reads these again for every four elements, which is too often for a flash. */
  const spw_pairs_t copy = *stored;
  const spw_pairs_t *pairs = &copy;
  const spw_view_t *first = &call->views[1 + pairs->is_swapped];
  const spw_view_t *second = &call->views[2 - pairs->is_swapped];
  const int32_t channels = call->channels;
  const int are_plain = first->channel_stride == 1 && second->channel_stride == 1;
  const int32_t at_once = are_plain ? channels & ~3 : 0;
  int8_t spare[2][SPW_GATHERED];
  int32_t row;
  int32_t column;
  for (row = 0; row < call->rows; ++row) {
    int8_t *const to_row = spw_row(&call->views[0], row);
    const int8_t *const first_row = spw_row(first, row);
    const int8_t *const second_row = spw_row(second, row);
    for (column = 0; column < call->columns; ++column) {
      int8_t *const to = to_row + column * call->views[0].column_stride;
      const int8_t *const a = first_row + column * first->column_stride;
      const int8_t *const b = second_row + column * second->column_stride;
      int32_t done;
      int32_t count;
      if (at_once != 0) {
        run(pairs, to, a, b, at_once);
      }
      for (done = at_once; done < channels; done += count) {
        count = spw_min(channels - done, SPW_GATHERED);
        count = count < 4 ? count : count & ~3;
        run(pairs, count < 4 ? spare[0] : to + done,
            spw_side_by_side(a + done * first->channel_stride, first->channel_stride, count,
                             spare[0]),
            spw_side_by_side(b + done * second->channel_stride, second->channel_stride, count,
                             spare[1]),
            spw_max(count, 4));
        if (count < 4) {
          memcpy(to + done, spare[0], (size_t)count);
        }
      }
      for (done = 0; pairs->has_table && done < channels; ++done) {
        to[done] = ((const int8_t *)(stored + 1))[(uint8_t)to[done]];
      }
    }
  }
}

#endif
