/* Gathers a convolution's windows with Helium. It goes a row of taps at a time, so that it finds
 * each row of the input only once for several pixels. */
#ifndef SPW_CONV_HELIUM_H
#define SPW_CONV_HELIUM_H

#include "spw_multiply_helium.h"

#if SPW_HELIUM

/* Gathers one row of a window in pieces, which end at the padding and at the end of a ring. If the
 * taps are not neighbours, each is a piece. */
SPW_FUNCTION void spw_helium_gather_taps(const spw_pass_t *pass, const int8_t *line, int32_t x,
                                         int8_t *to) {
  const spw_view_t *input = &pass->call->views[1];
  const spw_product_t *product = spw_product_of(pass->call);
  const int32_t dilation = product->window.columns.dilation;
  const int32_t depth = pass->call->depth;
  const int32_t width = pass->width;
  const int are_joined = dilation == 1 && input->column_stride == depth;
  int32_t left = pass->columns;
  do {
    int32_t taps = are_joined ? left : 1;
    if (x < 0 || x >= width) {
      taps = x < 0 ? spw_min(taps, -x) : taps;
      spw_helium_fill(to, product->input_zero, taps * depth);
    } else {
      taps =
          spw_min(taps, (x < input->column_wrap ? spw_min(input->column_wrap, width) : width) - x);
      spw_helium_copy(to, line + spw_column(input, x), taps * depth);
    }
    x += taps * dilation;
    to += taps * depth;
    left -= taps;
  } while (left != 0);
}

SPW_FUNCTION void spw_helium_gather_windows(const spw_pass_t *pass, int32_t row, int32_t column,
                                            int32_t count, uint32_t *entry, int8_t *windows) {
  const spw_view_t *input = &pass->call->views[1];
  const spw_product_t *product = spw_product_of(pass->call);
  const int32_t pitch = spw_helium_pitch(pass);
  const int32_t bytes = pass->columns * pass->call->depth;
  const int32_t apart = input->column_stride;
  const int32_t stride = product->window.columns.stride;
  const uint32_t runs = (uint32_t)pass->runs;
  const int8_t *const last = windows + pass->depth;
  int32_t y = pass->top + row * product->window.rows.stride;
  spw_helium_list_evenly(entry, count, windows, pitch);
  for (; windows != last; y += product->window.rows.dilation, windows += bytes) {
    const int8_t *const end = windows + count * pitch;
    int8_t *to = windows;
    if ((uint32_t)y < (uint32_t)pass->height) {
      const int8_t *line = spw_row(input, y) + pass->input_offset;
      int32_t x = pass->left + column * stride;
      do {
        if (__builtin_expect((uint32_t)x < runs, 1)) {
          spw_helium_copy(to, line + x * apart, bytes);
        } else {
          spw_helium_gather_taps(pass, line, x, to);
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

/* A window of one tap is used where it lies. The scratch holds a tap of padding. */
SPW_FUNCTION void spw_helium_find_taps(const spw_pass_t *pass, int32_t row, int32_t column,
                                       int32_t count, uint32_t *entry, int8_t *buffer) {
  const spw_view_t input = pass->call->views[1];
  const spw_window_t *window = &spw_product_of(pass->call)->window;
  const int32_t stride = window->columns.stride;
  const int32_t y = pass->top + row * window->rows.stride;
  const uint32_t width = (uint32_t)y < (uint32_t)pass->height ? (uint32_t)pass->width : 0;
  const int8_t *line = width != 0 ? spw_row(&input, y) + pass->input_offset : NULL;
  const void *padding = pass->call->scratch;
  int32_t x = pass->left + column * stride;
  (void)buffer;
  for (; count != 0; --count, entry += 2, x += stride) {
    *entry = spw_helium_address((uint32_t)x < width ? line + spw_column(&input, x) : padding);
  }
}

SPW_FUNCTION void spw_convolve_helium(const spw_pass_t *pass) {
  const spw_call_t *call = pass->call;
  if (call->views[1].channel_stride != 1 && call->depth > 1) {
    spw_multiply_helium(pass);
  } else if (pass->depth == call->depth) {
    spw_helium_fill((int8_t *)call->scratch, spw_product_of(call)->input_zero, pass->depth);
    spw_helium_batches(pass, spw_helium_find_taps, SPW_HELIUM_LISTED);
  } else {
    spw_helium_batches(pass, spw_helium_gather_windows, SPW_HELIUM_GATHERED);
  }
}

#endif
#endif
