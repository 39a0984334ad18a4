/* Lists the addresses of a depthwise convolution's taps, with a lane for each of four pixels. The
 * padding, rings and the ends of rows then cost no branches. */
#ifndef SPW_TAPS_HELIUM_H
#define SPW_TAPS_HELIUM_H

#include "spw_helium.h"
#include "spw_product.h"

#if SPW_HELIUM

/* One axis of the input. Indices count from the start of its view. */
typedef struct {
  int32_t first; /* The first tap of the tile's first output. */
  int32_t stride;
  int32_t dilation;
  uint32_t end; /* The padding starts here. */
  int32_t wrap;
  int32_t apart; /* This and the next two are in bytes. */
  int32_t ring_bytes;
  uint32_t start;
} spw_helium_axis_t;

/* A tap's address is a part for its row plus a part for its column. It is counted from the byte
 * after `padding`, so that all ones stand for `padding`. A part that lies outside the input is all
 * ones, and the sum saturates. No other sum does, since a column's part is never negative. */
typedef struct {
  spw_helium_axis_t rows;
  spw_helium_axis_t columns;
  uint32_t padding;
} spw_helium_taps_t;

SPW_INLINE void spw_helium_set_axis(const spw_slide_t *slide, int32_t output,
                                    spw_helium_axis_t *axis) {
  const int32_t start = spw_view_start(slide, output);
  axis->first = spw_first_tap(slide, output) - start;
  axis->stride = slide->stride;
  axis->dilation = slide->dilation;
  axis->end = (uint32_t)spw_max(slide->extent - start, 0);
}

SPW_INLINE void spw_helium_start_taps(const spw_call_t *call, const int8_t *padding,
                                      spw_helium_taps_t *taps) {
  const spw_view_t *input = &call->views[1];
  const int32_t lowest =
      input->column_wrap != INT32_MAX ? spw_column(input, input->column_wrap) : 0;
  spw_helium_set_axis(&spw_product_of(call)->window.rows, call->row, &taps->rows);
  spw_helium_set_axis(&spw_product_of(call)->window.columns, call->column, &taps->columns);
  taps->padding = spw_helium_address(padding);
  taps->rows.wrap = input->row_wrap;
  taps->rows.apart = input->row_stride;
  taps->rows.start = spw_helium_address(input->data) + (uint32_t)lowest - taps->padding - 1;
  taps->columns.wrap = input->column_wrap;
  taps->columns.apart = input->column_stride;
  taps->columns.start = (uint32_t)-lowest;
  taps->rows.ring_bytes = taps->columns.ring_bytes = input->ring_bytes;
}

/* One axis's part of an address. It changes the predicate register behind the compiler's back, so
 * its caller must use no predicates. */
SPW_INLINE uint32x4_t spw_helium_part(const spw_helium_axis_t *axis, int32x4_t indices) {
  uint32x4_t part = vdupq_n_u32(axis->start);
  __asm__(
      "vmla.s32 %q[part], %q[indices], %[apart]\n"
      "vpt.s32 ge, %q[indices], %[wrap]\n"
      "vsubt.i32 %q[part], %q[part], %[ring]\n"
      "vpt.u32 cs, %q[indices], %[end]\n"
      "vmovt.i8 %q[part], #255\n"
      : [part] "+&w"(part)
      : [indices] "w"(indices), [apart] "r"(axis->apart), [wrap] "r"(axis->wrap),
        [ring] "r"(axis->ring_bytes), [end] "r"(axis->end));
  return part;
}

/* Lists the taps of four pixels, each at its lane of `entries`. It takes up to three columns of
 * taps at a time, whose parts stay in registers. */
SPW_FUNCTION void spw_helium_list_taps(const spw_window_t *window, const spw_helium_taps_t *taps,
                                       int32x4_t rows, int32x4_t columns, uint32x4_t entries) {
  const int32_t width = window->columns.taps;
  const uint32_t origin = taps->padding + 1;
  const int32x4_t top = vaddq_n_s32(vmulq_n_s32(rows, taps->rows.stride), taps->rows.first);
  int32x4_t x = vaddq_n_s32(vmulq_n_s32(columns, taps->columns.stride), taps->columns.first);
  int32_t left = width;
  for (;; left -= 3, entries = vaddq_n_u32(entries, 12)) {
    const spw_helium_axis_t across = taps->columns;
    const uint32x4_t first = spw_helium_part(&across, x);
    const uint32x4_t second = spw_helium_part(&across, x = vaddq_n_s32(x, across.dilation));
    const uint32x4_t third = spw_helium_part(&across, x = vaddq_n_s32(x, across.dilation));
    const spw_helium_axis_t down = taps->rows;
    uint32x4_t to = entries;
    int32x4_t y = top;
    int32_t lines = window->rows.taps;
    do {
      const uint32x4_t line = spw_helium_part(&down, y);
      vstrwq_scatter_base_u32(to, 0, vaddq_n_u32(vqaddq_u32(line, first), origin));
      if (left > 1) {
        vstrwq_scatter_base_u32(to, 4, vaddq_n_u32(vqaddq_u32(line, second), origin));
        if (left > 2) {
          vstrwq_scatter_base_u32(to, 8, vaddq_n_u32(vqaddq_u32(line, third), origin));
        }
      }
      to = vaddq_n_u32(to, 4 * (uint32_t)width);
      y = vaddq_n_s32(y, down.dilation);
    } while (--lines != 0);
    if (left <= 3) {
      return;
    }
    x = vaddq_n_s32(x, taps->columns.dilation);
  }
}

/* Lists `count` pixels from (`*row`, `*column`) on, and moves past them. Each has `words` entries:
 * its taps, and then its output. Lanes that are left over repeat the last pixel. */
SPW_FUNCTION void spw_helium_list_pixels(const spw_call_t *call, const int8_t *padding,
                                         int32_t count, int32_t words, uint32_t list, int32_t *row,
                                         int32_t *column) {
  const spw_view_t *output = &call->views[0];
  const int32_t width = call->columns;
  spw_helium_taps_t taps;
  spw_helium_start_taps(call, padding, &taps);
  for (; count > 0; count -= 4, list += 16 * (uint32_t)words) {
    const uint32x4_t lanes = vminq_u32(vidupq_n_u32(0, 1), vdupq_n_u32((uint32_t)count - 1));
    const uint32x4_t entries = vaddq_n_u32(vmulq_n_u32(lanes, 4 * (uint32_t)words), list);
    int32x4_t columns = vaddq_n_s32(vreinterpretq_s32_u32(lanes), *column);
    int32x4_t rows = vdupq_n_s32(*row);
    int32x4_t places;
    for (*column += spw_min(count, 4); *column >= width; *column -= width, ++*row) {
      const mve_pred16_t are_beyond = vcmpgeq_n_s32(columns, width);
      columns = vsubq_m_n_s32(columns, columns, width, are_beyond);
      rows = vaddq_m_n_s32(rows, rows, 1, are_beyond);
    }
    places = vmlaq_n_s32(vmulq_n_s32(rows, output->row_stride), columns, output->column_stride);
    places =
        vsubq_m_n_s32(places, places, output->ring_bytes, vcmpgeq_n_s32(rows, output->row_wrap));
    vstrwq_scatter_base_u32(
        vaddq_n_u32(entries, 4 * (uint32_t)words - 4), 0,
        vaddq_n_u32(vreinterpretq_u32_s32(places), spw_helium_address(output->data)));
    spw_helium_list_taps(&spw_product_of(call)->window, &taps, rows, columns, entries);
  }
}

#endif
#endif
