/* Tables that say which rows and columns of its input each row and column of an output is made
 * from. The compiler works them out, so one kernel serves every way of mapping coordinates.
 *
 * An entry has the input index at which the view starts, if a tile starts at this entry. The index
 * of each tap follows, and then any weight of each. */
#ifndef SPW_SAMPLES_H
#define SPW_SAMPLES_H

#include "spw_call.h"

typedef struct {
  int32_t taps;
  int32_t entry_words;
  int32_t table; /* Its offset in the parameters, in words, or 0 if the axis is only copied. */
} spw_sampling_t;

/* A kernel's parameters start with this. */
typedef struct {
  spw_sampling_t rows;
  spw_sampling_t columns;
} spw_samples_t;

/* The entry for an index of the whole output. */
SPW_INLINE const int32_t *spw_sample_entry(const spw_call_t *call, const spw_sampling_t *axis,
                                           int32_t index) {
  return (const int32_t *)call->parameters + axis->table + index * axis->entry_words;
}

/* Where a tap lies in the view, for the output `index` places into a tile that starts at `first`.
 */
SPW_INLINE int32_t spw_sampled(const spw_call_t *call, const spw_sampling_t *axis, int32_t first,
                               int32_t index, int32_t tap) {
  return axis->table == 0 ? index
                          : spw_sample_entry(call, axis, first + index)[1 + tap] -
                                spw_sample_entry(call, axis, first)[0];
}

#endif
