/* Resizes an int8 image as TensorFlow Lite Micro does. Each axis has two taps, whose weights are in
 * 1024ths. */
#ifndef SPW_BILINEAR_INT8_H
#define SPW_BILINEAR_INT8_H

#include "spw_samples.h"

SPW_KERNEL(spw_bilinear_int8) {
  const spw_samples_t *samples = (const spw_samples_t *)call->parameters;
  const spw_sampling_t *rows = &samples->rows;
  const spw_sampling_t *columns = &samples->columns;
  const spw_view_t *to = &call->views[0];
  const spw_view_t *from = &call->views[1];
  const int32_t channels = call->channels;
  const int32_t to_stride = to->channel_stride;
  const int32_t from_stride = from->channel_stride;
  int32_t row;
  int32_t column;
  int32_t i;
  for (row = 0; row < call->rows; ++row) {
    const int8_t *const upper = spw_row(from, spw_sampled(call, rows, call->row, row, 0));
    const int8_t *const lower = spw_row(from, spw_sampled(call, rows, call->row, row, 1));
    const int32_t down = spw_sample_entry(call, rows, call->row + row)[4];
    for (column = 0; column < call->columns; ++column) {
      const int32_t left = spw_column(from, spw_sampled(call, columns, call->column, column, 0));
      const int32_t right = spw_column(from, spw_sampled(call, columns, call->column, column, 1));
      const int32_t across = spw_sample_entry(call, columns, call->column + column)[4];
      int8_t *const written = spw_row(to, row) + column * to->column_stride;
      for (i = 0; i < channels; ++i) {
        const int32_t at = i * from_stride;
        const int32_t above = upper[left + at] * (1024 - across) + upper[right + at] * across;
        const int32_t below = lower[left + at] * (1024 - across) + lower[right + at] * across;
        const int32_t sum = above * (1024 - down) + below * down;
        /* Halves are rounded away from zero. */
        written[i * to_stride] = (int8_t)((sum + (INT32_C(1) << 19) - (sum < 0)) >> 20);
      }
    }
  }
}

#endif
