/* Gathers a convolution's windows with Helium. It goes a row of taps at a time, so that it finds
 * each row of the input only once for several pixels. */
#ifndef SPW_CONV_HELIUM_H
#define SPW_CONV_HELIUM_H

#include "spw_multiply_helium.h"

#if SPW_HELIUM

/* Gathers one row of a window, a tap at a time. Columns count from the view's first, and the input
 * ends at `width`. */
SPW_FUNCTION void spw_helium_gather_taps(const spw_pass_t *pass, const int8_t *line, int32_t x,
                                         int32_t width, int8_t *to) {
  const spw_call_t *call = pass->call;
  const spw_product_t *product = spw_product_of(call);
  const int32_t dilation = product->window.columns.dilation;
  const int32_t depth = call->depth;
  const int8_t *const end = to + pass->columns * depth;
  for (; to != end; x += dilation, to += depth) {
    if (x >= 0 && x < width) {
      spw_helium_copy(to, line + spw_column(&call->views[1], x), depth);
    } else {
      spw_helium_fill(to, product->input_zero, depth);
    }
  }
}

SPW_FUNCTION void spw_helium_gather_windows(const spw_pass_t *pass, int32_t row, int32_t column,
                                            int32_t count, int8_t *windows, int32_t pitch) {
  const spw_call_t *call = pass->call;
  const spw_view_t *input = &call->views[1];
  const spw_product_t *product = spw_product_of(call);
  const spw_slide_t *down = &product->window.rows;
  const spw_slide_t *across = &product->window.columns;
  const int32_t top = spw_view_start(down, call->row);
  const int32_t start = spw_view_start(across, call->column);
  const int32_t first =
      spw_first_tap(across, call->column + column) + pass->first_column * across->dilation - start;
  const int32_t width = across->extent - start;
  const int32_t bytes = pass->columns * call->depth;
  const int32_t apart = input->column_stride;
  const int32_t stride = across->stride;
  const int32_t span = pass->columns - 1;
  const int32_t wrap = spw_min(width, input->column_wrap);
  /* A row of taps is one run if it starts in this many columns from the view's start, or in that
   * many from the ring's. */
  const int are_joined = span == 0 || apart * across->dilation == call->depth;
  const uint32_t before = are_joined ? (uint32_t)spw_max(wrap - span, 0) : 0;
  const uint32_t after = are_joined ? (uint32_t)spw_max(width - wrap - span, 0) : 0;
  int32_t y = spw_first_tap(down, call->row + row) + pass->first_row * down->dilation;
  int32_t rows;
  for (rows = pass->rows; rows != 0; --rows, y += down->dilation, windows += bytes) {
    const int8_t *const end = windows + count * pitch;
    int8_t *to = windows;
    if ((uint32_t)y < (uint32_t)down->extent) {
      const int8_t *line = spw_row(input, y - top) + pass->input_offset;
      int32_t x = first;
      do {
        if (__builtin_expect((uint32_t)x < before, 1)) {
          spw_helium_copy(to, line + x * apart, bytes);
        } else if ((uint32_t)(x - wrap) < after) {
          spw_helium_copy(to, line + (x * apart - input->ring_bytes), bytes);
        } else {
          spw_helium_gather_taps(pass, line, x, width, to);
        }
        x += stride;
      } while ((to += pitch) != end);
    } else {
      do {
        spw_helium_fill(to, product->input_zero, bytes);
      } while ((to += pitch) != end);
    }
  }
}

SPW_FUNCTION void spw_convolve_helium(const spw_pass_t *pass) {
  spw_helium_pass(pass, pass->call->views[1].channel_stride == 1 || pass->call->depth == 1
                            ? spw_helium_gather_windows
                            : NULL);
}

#endif
#endif
