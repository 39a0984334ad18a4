/* Moves elements into a tensor of another type, as where an ONNX model joins floats and integers.
 */
#ifndef SPW_MOVE_CONVERTED_H
#define SPW_MOVE_CONVERTED_H

#include "spw_real.h"

typedef struct {
  spw_stored_t output;
  spw_stored_t input;
} spw_move_converted_t;

SPW_KERNEL(spw_move_converted) {
  const spw_move_converted_t *move = (const spw_move_converted_t *)call->parameters;
  const spw_view_t *to = &call->views[0];
  const spw_view_t *from = &call->views[1];
  int32_t row;
  int32_t column;
  int32_t i;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      int8_t *const written = spw_row(to, row) + column * to->column_stride;
      const int8_t *const read = spw_row(from, row) + column * from->column_stride;
      for (i = 0; i < call->channels; ++i) {
        spw_store_real(&move->output, written + i * to->channel_stride,
                       spw_read_real(&move->input, read + i * from->channel_stride));
      }
    }
  }
}

#endif
