/* Finds the taps of a filter that meet the input, for ordinary and transposed convolutions. */
#ifndef SPW_PLAIN_TAPS_H
#define SPW_PLAIN_TAPS_H

#include "spw_plain_sums.h"
#include "spw_window.h"

/* A transposed convolution's strides and padding are those of its output. */
typedef struct {
  spw_plain_t plain;
  spw_window_t window;
  int32_t is_transposed;
  int32_t groups;
  int32_t multiplier; /* A depthwise layer makes this many channels from each of its input's. */
} spw_plain_conv_t;

/* Along one axis, both the taps and the indices of the view that they meet are evenly spaced. */
typedef struct {
  int32_t count;
  int32_t tap;
  int32_t tap_step;
  int32_t source;
  int32_t source_step;
} spw_plain_taps_t;

/* The taps for an index of a tile that starts at `origin`. */
SPW_FUNCTION void spw_plain_find_taps(const spw_slide_t *slide, int32_t is_transposed,
                                      int32_t origin, int32_t index, spw_plain_taps_t *taps) {
  const int32_t reach = (slide->taps - 1) * slide->dilation;
  const int32_t start =
      is_transposed ? (spw_max(origin + slide->pad - reach, 0) + slide->stride - 1) / slide->stride
                    : spw_view_start(slide, origin);
  int32_t tap;
  taps->count = taps->tap = taps->tap_step = taps->source = taps->source_step = 0;
  for (tap = 0; tap < slide->taps; ++tap) {
    int32_t source = spw_first_tap(slide, origin + index) + tap * slide->dilation;
    if (is_transposed) {
      const int32_t spread = origin + index + slide->pad - tap * slide->dilation;
      source = spread % slide->stride == 0 ? spread / slide->stride : -1;
    }
    if (source < 0 || source >= slide->extent) {
      continue;
    }
    if (taps->count == 0) {
      taps->tap = tap;
      taps->source = source - start;
    } else if (taps->count == 1) {
      taps->tap_step = tap - taps->tap;
      taps->source_step = source - start - taps->source;
    }
    ++taps->count;
  }
}

/* The input's pixel under one pair of taps. */
SPW_INLINE const int8_t *spw_plain_source(const spw_call_t *call, const spw_plain_taps_t *down,
                                          int32_t y, const spw_plain_taps_t *across, int32_t x) {
  const spw_view_t *image = &call->views[1];
  return spw_row(image, down->source + y * down->source_step) +
         spw_column(image, across->source + x * across->source_step);
}

/* How far that pair's weights lie from the first pair's. The filter's columns are its taps. */
SPW_INLINE int32_t spw_plain_tap_offset(const spw_call_t *call, const spw_plain_taps_t *down,
                                        int32_t y, const spw_plain_taps_t *across, int32_t x) {
  const int32_t width = ((const spw_plain_conv_t *)call->parameters)->window.columns.taps;
  return ((down->tap + y * down->tap_step) * width + across->tap + x * across->tap_step) *
         call->views[2].column_stride;
}

typedef void (*spw_plain_pixel_t)(const spw_call_t *call, int is_partial,
                                  const spw_plain_taps_t *down, const spw_plain_taps_t *across,
                                  int8_t *pixel);

/* Calls `make` for each pixel of the tile. */
SPW_FUNCTION void spw_plain_slide(const spw_call_t *call, int is_partial, spw_plain_pixel_t make) {
  const spw_plain_conv_t *conv = (const spw_plain_conv_t *)call->parameters;
  const spw_view_t *output = &call->views[0];
  spw_plain_taps_t down, across;
  int32_t row, column;
  for (row = 0; row < call->rows; ++row) {
    spw_plain_find_taps(&conv->window.rows, conv->is_transposed, call->row, row, &down);
    for (column = 0; column < call->columns; ++column) {
      spw_plain_find_taps(&conv->window.columns, conv->is_transposed, call->column, column,
                          &across);
      make(call, is_partial, &down, &across, spw_row(output, row) + column * output->column_stride);
    }
  }
}

#endif
