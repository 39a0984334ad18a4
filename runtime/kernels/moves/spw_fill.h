/* Writes padding. */
#ifndef SPW_FILL_H
#define SPW_FILL_H

#include "spw_call.h"

typedef struct {
  int32_t element_bytes;
  int32_t bytes_are_alike; /* So they are in any 8-bit element, and in a zero. */
  uint32_t element[2];
} spw_fill_t;

SPW_KERNEL(spw_fill) {
  const spw_fill_t *fill = (const spw_fill_t *)call->parameters;
  const int32_t bytes = call->channels * fill->element_bytes;
  int32_t row;
  int32_t column;
  int32_t at;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      int8_t *const to = spw_row(&call->views[0], row) + column * call->views[0].column_stride;
      if (fill->bytes_are_alike) {
        memset(to, (int)(fill->element[0] & 255), (size_t)bytes);
        continue;
      }
      for (at = 0; at < bytes; at += fill->element_bytes) {
        memcpy(to + at, fill->element, (size_t)fill->element_bytes);
      }
    }
  }
}

#endif
