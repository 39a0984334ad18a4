/* Convolutions in int8. Each pixel's window is gathered into one run, in the order of a filter's
 * weights. A call's `depth` counts input channels. In the filters' view, columns are taps and
 * channels are filters. */
#ifndef SPW_CONV_S8_H
#define SPW_CONV_S8_H

#include "spw_conv_helium.h"
#include "spw_dense_s8.h"

/* Runs are short, and a small C library's memcpy moves a byte at a time. */
SPW_INLINE void spw_copy_run(int8_t *to, const int8_t *from, int32_t bytes) {
  if (bytes < 4) {
    to[0] = from[0];
    to[bytes >> 1] = from[bytes >> 1];
    to[bytes - 1] = from[bytes - 1];
    return;
  }
  memcpy(to + bytes - 4, from + bytes - 4, 4);
  for (; bytes >= 16; bytes -= 16, to += 16, from += 16) {
    memcpy(to, from, 4);
    memcpy(to + 4, from + 4, 4);
    memcpy(to + 8, from + 8, 4);
    memcpy(to + 12, from + 12, 4);
  }
  for (; bytes > 4; bytes -= 4, to += 4, from += 4) {
    memcpy(to, from, 4);
  }
}

/* Gathers one row of a window, a tap at a time. `x` is the first tap's column in the whole input.
 */
SPW_FUNCTION void spw_gather_taps(const spw_pass_t *pass, const int8_t *line, int32_t x,
                                  int8_t *to) {
  const spw_call_t *call = pass->call;
  const spw_view_t *input = &call->views[1];
  const spw_product_t *product = spw_product_of(call);
  const spw_slide_t *across = &product->window.columns;
  const int32_t start = spw_view_start(across, call->column);
  const int32_t depth = call->depth;
  int32_t tap;
  int32_t channel;
  for (tap = pass->columns; tap != 0; --tap, x += across->dilation, to += depth) {
    if ((uint32_t)x >= (uint32_t)across->extent) {
      memset(to, (int)product->input_zero, (size_t)depth);
    } else if (input->channel_stride == 1) {
      spw_copy_run(to, line + spw_column(input, x - start), depth);
    } else {
      for (channel = 0; channel < depth; ++channel) {
        to[channel] = line[spw_column(input, x - start) + channel * input->channel_stride];
      }
    }
  }
}

SPW_FUNCTION const int8_t *spw_gather_window(const spw_pass_t *pass, int32_t row, int32_t column,
                                             int8_t *buffer) {
  const spw_call_t *call = pass->call;
  const spw_view_t *input = &call->views[1];
  const spw_product_t *product = spw_product_of(call);
  const spw_slide_t *down = &product->window.rows;
  const spw_slide_t *across = &product->window.columns;
  const int32_t top = spw_view_start(down, call->row);
  const int32_t x =
      spw_first_tap(across, call->column + column) + pass->first_column * across->dilation;
  const int32_t in_view = x - spw_view_start(across, call->column);
  const int32_t columns = pass->columns;
  const int32_t bytes = columns * call->depth;
  /* Most rows of most windows are already one run. */
  const int is_run = x >= 0 && x + columns <= across->extent && input->channel_stride == 1 &&
                     (columns == 1 ||
                      (input->column_stride * across->dilation == call->depth &&
                       (in_view >= input->column_wrap || in_view + columns <= input->column_wrap)));
  const int32_t offset = is_run ? spw_column(input, in_view) : 0;
  int32_t y = spw_first_tap(down, call->row + row) + pass->first_row * down->dilation;
  int8_t *to = buffer;
  int32_t left;
  for (left = pass->rows; left != 0; --left, y += down->dilation, to += bytes) {
    if ((uint32_t)y < (uint32_t)down->extent) {
      const int8_t *line = spw_row(input, y - top) + pass->input_offset;
      if (!is_run) {
        spw_gather_taps(pass, line, x, to);
      } else if (bytes == pass->depth) {
        return line + offset;
      } else {
        spw_copy_run(to, line + offset, bytes);
      }
    } else {
      memset(to, (int)product->input_zero, (size_t)bytes);
    }
  }
  return buffer;
}

SPW_INLINE void spw_convolve(const spw_pass_t *pass) {
#if SPW_HELIUM
  spw_convolve_helium(pass);
#else
  spw_run_pass(pass);
#endif
}

SPW_INLINE void spw_start_windows(const spw_call_t *call, int accumulates, spw_pass_t *pass) {
  const spw_window_t *window = &spw_product_of(call)->window;
  spw_start_pass(call, accumulates, pass);
  pass->gather = spw_gather_window;
  pass->first_row = pass->first_column = pass->input_offset = 0;
  pass->rows = window->rows.taps;
  pass->columns = window->columns.taps;
  pass->depth *= pass->rows * pass->columns;
}

/* A tile of a layer with several groups has all of the channels. */
SPW_KERNEL(spw_conv_s8) {
  spw_pass_t pass;
  spw_start_windows(call, 0, &pass);
  pass.channels = spw_min(call->channels, spw_product_of(call)->group_outputs);
  do {
    pass.filters = call->views[2].data + pass.first * call->views[2].channel_stride;
    spw_convolve(&pass);
    pass.input_offset += call->depth * call->views[1].channel_stride;
    pass.first += pass.channels;
  } while (pass.first < call->channels);
  spw_end_product(call);
}

SPW_KERNEL(spw_conv_accumulate_s8) {
  const spw_window_t *window = &spw_product_of(call)->window;
  const spw_view_t *filters = &call->views[2];
  spw_pass_t pass;
  int32_t tap;
  spw_start_windows(call, 1, &pass);
  if (filters->column_stride == call->depth) {
    spw_convolve(&pass);
    return;
  }
  /* The other parts' weights lie between the taps, so each tap is a pass of its own. */
  pass.depth = call->depth;
  pass.rows = pass.columns = 1;
  for (tap = 0; tap < window->rows.taps * window->columns.taps; ++tap) {
    pass.filters = filters->data + tap * filters->column_stride;
    pass.first_row = tap / window->columns.taps;
    pass.first_column = tap % window->columns.taps;
    spw_convolve(&pass);
  }
}

#endif
