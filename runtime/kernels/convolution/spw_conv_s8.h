/* Convolutions in int8. Each pixel's window is gathered into one run, in the order of a filter's
 * weights. A call's `depth` counts input channels. In the filters' view, columns are taps and
 * channels are filters. */
#ifndef SPW_CONV_S8_H
#define SPW_CONV_S8_H

#include "spw_conv_helium.h"
#include "spw_dense_s8.h"

/* Copies two words from each end of 8 to 16 bytes. */
SPW_INLINE void spw_copy_ends(int8_t *to, const int8_t *from, int32_t bytes) {
  uint32_t words[4];
  memcpy(&words[0], from, 4);
  memcpy(&words[1], from + 4, 4);
  memcpy(&words[2], from + bytes - 8, 4);
  memcpy(&words[3], from + bytes - 4, 4);
  memcpy(to, &words[0], 4);
  memcpy(to + 4, &words[1], 4);
  memcpy(to + bytes - 8, &words[2], 4);
  memcpy(to + bytes - 4, &words[3], 4);
}

/* Runs are short, and a small C library's memcpy moves a byte at a time. The pieces overlap, so
 * that none is left over. */
SPW_INLINE void spw_copy_run(int8_t *to, const int8_t *from, int32_t bytes) {
  if (bytes > 16) {
    const int8_t *const last = from + bytes - 16;
    int8_t *const to_last = to + bytes - 16;
    do {
      spw_copy_ends(to, from, 16);
      to += 16;
      from += 16;
    } while (from < last);
    to = to_last;
    from = last;
    bytes = 16;
  }
  if (bytes >= 8) {
    spw_copy_ends(to, from, bytes);
  } else if (bytes >= 4) {
    memcpy(to, from, 4);
    memcpy(to + bytes - 4, from + bytes - 4, 4);
  } else {
    to[0] = from[0];
    to[bytes >> 1] = from[bytes >> 1];
    to[bytes - 1] = from[bytes - 1];
  }
}

/* Gathers any window, a tap at a time. Its first tap is at (`top`, `left`). */
SPW_FUNCTION void spw_gather_taps(const spw_pass_t *pass, int32_t top, int32_t left, int8_t *to) {
  const spw_view_t *input = &pass->call->views[1];
  const spw_product_t *product = spw_product_of(pass->call);
  const int32_t depth = pass->call->depth;
  const int32_t step = input->channel_stride;
  const int32_t in_words = step == 1 ? depth & ~3 : 0;
  int8_t *const end = to + pass->depth;
  int32_t y;
  for (y = top; to != end; y += product->window.rows.dilation) {
    const uint32_t width = (uint32_t)y < (uint32_t)pass->height ? (uint32_t)pass->width : 0;
    const int8_t *line = width != 0 ? spw_row(input, y) + pass->input_offset : NULL;
    int8_t *const row_end = to + pass->columns * depth;
    int32_t x;
    int32_t channel;
    for (x = left; to != row_end; x += product->window.columns.dilation, to += depth) {
      if ((uint32_t)x >= width) {
        memset(to, (int)product->input_zero, (size_t)depth);
      } else {
        const int8_t *from = line + spw_column(input, x);
        for (channel = 0; channel < in_words; channel += 4) {
          memcpy(to + channel, from + channel, 4);
        }
        for (; channel < depth; ++channel) {
          to[channel] = from[channel * step];
        }
      }
    }
  }
}

SPW_FUNCTION const int8_t *spw_gather_window(const spw_pass_t *pass, int32_t row, int32_t column,
                                             int8_t *buffer) {
  const spw_view_t *input = &pass->call->views[1];
  const spw_product_t *product = spw_product_of(pass->call);
  const int32_t x = pass->left + column * product->window.columns.stride;
  const int32_t bytes = pass->columns * pass->call->depth;
  const int32_t offset = pass->input_offset + x * input->column_stride;
  int32_t y = pass->top + row * product->window.rows.stride;
  int8_t *const end = buffer + pass->depth;
  int8_t *to = buffer;
  if ((uint32_t)x >= (uint32_t)pass->runs) {
    spw_gather_taps(pass, y, x, buffer);
    return buffer;
  }
  if (pass->rows == 1 && (uint32_t)y < (uint32_t)pass->height) {
    return spw_row(input, y) + offset;
  }
  do {
    if ((uint32_t)y < (uint32_t)pass->height) {
      spw_copy_run(to, spw_row(input, y) + offset, bytes);
    } else {
      memset(to, (int)product->input_zero, (size_t)bytes);
    }
    y += product->window.rows.dilation;
    to += bytes;
  } while (to != end);
  return buffer;
}

/* Works out what all of a pass's pixels share, once its part of the window is set. */
SPW_FUNCTION void spw_aim_pass(spw_pass_t *pass) {
  const spw_call_t *call = pass->call;
  const spw_view_t *input = &call->views[1];
  const spw_slide_t *down = &spw_product_of(call)->window.rows;
  const spw_slide_t *across = &spw_product_of(call)->window.columns;
  const int32_t y = spw_first_tap(down, call->row);
  const int32_t x = spw_first_tap(across, call->column);
  const int are_taps_joined =
      input->channel_stride == 1 &&
      (pass->columns == 1 || (across->dilation == 1 && input->column_stride == call->depth));
  pass->top = spw_min(y, 0) + pass->first_row * down->dilation;
  pass->left = spw_min(x, 0) + pass->first_column * across->dilation;
  pass->height = spw_max(down->extent - spw_max(y, 0), 0);
  pass->width = spw_max(across->extent - spw_max(x, 0), 0);
  pass->runs = are_taps_joined
                   ? spw_max(spw_min(pass->width, input->column_wrap) - pass->columns + 1, 0)
                   : 0;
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
  spw_aim_pass(pass);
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
    spw_aim_pass(&pass);
    spw_convolve(&pass);
  }
}

#endif
