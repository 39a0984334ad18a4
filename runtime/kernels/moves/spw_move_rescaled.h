/* Moves 8-bit elements into a tensor of another scale. */
#ifndef SPW_MOVE_RESCALED_H
#define SPW_MOVE_RESCALED_H

#include "spw_call.h"

/* The parameters are a table of 256 bytes, with the result for each byte of the input. */
SPW_KERNEL(spw_move_rescaled) {
  const uint8_t *const table = (const uint8_t *)call->parameters;
  const spw_view_t *to = &call->views[0];
  const spw_view_t *from = &call->views[1];
  const int32_t channels = call->channels;
  const int32_t stride = from->channel_stride;
  int32_t row;
  int32_t column;
  int32_t i;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      uint8_t *const written = (uint8_t *)spw_row(to, row) + column * to->column_stride;
      const uint8_t *const read = (uint8_t *)spw_row(from, row) + column * from->column_stride;
      for (i = 0; i < channels; ++i) {
        written[i] = table[read[i * stride]];
      }
    }
  }
}

#endif
