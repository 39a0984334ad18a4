/* Copies the rows and columns that tables name: a gather, or a resize to the nearest pixel. */
#ifndef SPW_PICK_H
#define SPW_PICK_H

#include "spw_elements.h"
#include "spw_samples.h"

typedef struct {
  spw_samples_t samples;
  int32_t element_bytes;
} spw_pick_t;

SPW_KERNEL(spw_pick) {
  const spw_pick_t *pick = (const spw_pick_t *)call->parameters;
  const spw_view_t *to = &call->views[0];
  const spw_view_t *from = &call->views[1];
  int32_t row;
  int32_t column;
  for (row = 0; row < call->rows; ++row) {
    int8_t *const written = spw_row(to, row);
    const int8_t *const read =
        spw_row(from, spw_sampled(call, &pick->samples.rows, call->row, row, 0));
    for (column = 0; column < call->columns; ++column) {
      const int32_t source = spw_sampled(call, &pick->samples.columns, call->column, column, 0);
      spw_copy_elements(call, pick->element_bytes, written + column * to->column_stride,
                        read + spw_column(from, source));
    }
  }
}

#endif
