/* Plain matrix products. Both operands may follow the output's rows, which are then a batch. The
 * left one's columns are the output's columns, and the right one's are the output's channels. The
 * channels of both run along the sum. */
#ifndef SPW_PLAIN_MATMUL_H
#define SPW_PLAIN_MATMUL_H

#include "spw_plain_sums.h"

typedef struct {
  spw_plain_t plain;
  /* A left operand that is read as a flat list of rows has this many in each row of its view. They
   * are a column apart, or follow one another if it has no columns. */
  int32_t flat_rows;
} spw_plain_matmul_t;

SPW_INLINE const int8_t *spw_plain_left_row(const spw_call_t *call, int32_t row) {
  const spw_view_t *left = &call->views[1];
  const int32_t flat_rows = ((const spw_plain_matmul_t *)call->parameters)->flat_rows;
  const int32_t pitch =
      left->column_stride != 0 ? left->column_stride : call->depth * left->channel_stride;
  row += call->row % flat_rows;
  return spw_row(left, row / flat_rows) + row % flat_rows * pitch;
}

SPW_INLINE void spw_plain_multiply(const spw_call_t *call, int is_float, int is_partial) {
  const spw_view_t *output = &call->views[0];
  const spw_view_t *right = &call->views[2];
  int32_t row, column, first, lane;
  for (row = 0; row < call->rows; ++row) {
    const int8_t *lefts = spw_plain_left_row(call, row);
    for (first = 0; first < call->channels; first += SPW_PLAIN_LANES) {
      const int32_t count = spw_min(call->channels - first, SPW_PLAIN_LANES);
      const int8_t *rights[SPW_PLAIN_LANES];
      /* Spare lanes repeat the last channel. */
      for (lane = 0; lane < SPW_PLAIN_LANES; ++lane) {
        rights[lane] =
            spw_row(right, row) + (first + spw_min(lane, count - 1)) * right->column_stride;
      }
      for (column = 0; column < call->columns; ++column) {
        spw_plain_sums_t sums;
        spw_plain_clear(&sums, is_float);
        spw_plain_add(call, is_float, &sums, lefts + column * call->views[1].column_stride, rights,
                      0);
        spw_plain_store(call, is_float, is_partial, &sums,
                        spw_row(output, row) + column * output->column_stride, first, count);
      }
    }
  }
}

SPW_FUNCTION void spw_plain_multiply_f32(const spw_call_t *call, int is_partial) {
  spw_plain_multiply(call, 1, is_partial);
}

SPW_FUNCTION void spw_plain_multiply_s8(const spw_call_t *call, int is_partial) {
  spw_plain_multiply(call, 0, is_partial);
}

SPW_KERNEL(spw_plain_matmul_f32) {
  spw_plain_multiply_f32(call, 0);
}

SPW_KERNEL(spw_plain_matmul_part_f32) {
  spw_plain_multiply_f32(call, 1);
}

SPW_KERNEL(spw_plain_matmul_s8) {
  spw_plain_multiply_s8(call, 0);
}

SPW_KERNEL(spw_plain_matmul_part_s8) {
  spw_plain_multiply_s8(call, 1);
}

#endif
