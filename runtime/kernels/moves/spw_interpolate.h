/* Resizes in floating point, whatever the tensors' types. The weights are floats. */
#ifndef SPW_INTERPOLATE_H
#define SPW_INTERPOLATE_H

#include <math.h>

#include "spw_real.h"
#include "spw_samples.h"

#define SPW_MAX_TAPS 4

typedef struct {
  spw_samples_t samples;
  spw_stored_t output;
  spw_stored_t input;
  int32_t rounds_halves_up; /* TFLite does so for uint8. */
} spw_interpolate_t;

SPW_INLINE float spw_tap_weight(const spw_call_t *call, const spw_sampling_t *axis, int32_t index,
                                int32_t tap) {
  return axis->table == 0 ? 1.0f
                          : spw_real_at(spw_sample_entry(call, axis, index) + 1 + axis->taps + tap);
}

SPW_FUNCTION void spw_interpolate_pixel(const spw_call_t *call, int32_t row, int32_t column) {
  const spw_interpolate_t *resize = (const spw_interpolate_t *)call->parameters;
  const spw_sampling_t *rows = &resize->samples.rows;
  const spw_sampling_t *columns = &resize->samples.columns;
  const spw_view_t *to = &call->views[0];
  const spw_view_t *from = &call->views[1];
  int8_t *const written = spw_row(to, row) + column * to->column_stride;
  const int8_t *lines[SPW_MAX_TAPS];
  int32_t offsets[SPW_MAX_TAPS];
  float down[SPW_MAX_TAPS];
  float across[SPW_MAX_TAPS];
  const int32_t height = rows->taps;
  const int32_t width = columns->taps;
  int32_t y;
  int32_t x;
  int32_t i;
  for (y = 0; y < height; ++y) {
    lines[y] = spw_row(from, spw_sampled(call, rows, call->row, row, y));
    down[y] = spw_tap_weight(call, rows, call->row + row, y);
  }
  for (x = 0; x < width; ++x) {
    offsets[x] = spw_column(from, spw_sampled(call, columns, call->column, column, x));
    across[x] = spw_tap_weight(call, columns, call->column + column, x);
  }
  for (i = 0; i < call->channels; ++i) {
    float sum = 0;
    for (x = 0; x < width; ++x) {
      for (y = 0; y < height; ++y) {
        const int8_t *const read = lines[y] + (offsets[x] + i * from->channel_stride);
        sum += spw_read_real(&resize->input, read) * down[y] * across[x];
      }
    }
    spw_store_real(&resize->output, written + i * to->channel_stride,
                   resize->rounds_halves_up ? floorf(sum + 0.5f) : sum);
  }
}

SPW_KERNEL(spw_interpolate) {
  int32_t row;
  int32_t column;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      spw_interpolate_pixel(call, row, column);
    }
  }
}

#endif
