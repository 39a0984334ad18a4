/* Copies elements of any size. The views' strides make of it a slice, a transpose, a part of a
 * concatenation, and so on. */
#ifndef SPW_MOVE_H
#define SPW_MOVE_H

#include "spw_elements.h"

typedef struct {
  int32_t element_bytes;
} spw_move_t;

SPW_KERNEL(spw_move) {
  const int32_t size = ((const spw_move_t *)call->parameters)->element_bytes;
  const spw_view_t *to = &call->views[0];
  const spw_view_t *from = &call->views[1];
  int32_t row;
  int32_t column;
  for (row = 0; row < call->rows; ++row) {
    int8_t *const written = spw_row(to, row);
    const int8_t *const read = spw_row(from, row);
    for (column = 0; column < call->columns; ++column) {
      spw_copy_elements(call, size, written + column * to->column_stride,
                        read + column * from->column_stride);
    }
  }
}

#endif
