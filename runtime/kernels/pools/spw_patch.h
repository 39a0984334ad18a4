/* Pools and reductions both make each output from a patch of the input. The two walks here find the
 * patches of a tile, and hand each to a function that combines it for all the channels. */
#ifndef SPW_PATCH_H
#define SPW_PATCH_H

#include "spw_window.h"

/* A patch is `lines` lines of `taps` values. Any ring runs across the lines, never along one. */
typedef struct {
  const int8_t *data;
  int32_t lines; /* Both are 0 for a window that lies wholly in the padding. */
  int32_t taps;
  int32_t first_line; /* This and the next five are in bytes. */
  int32_t line_step;
  int32_t wrap; /* A line that would start here or later starts `ring_bytes` lower. */
  int32_t ring_bytes;
  int32_t tap_step;
  int32_t channel_step;
  int32_t channels;
  int32_t to_step; /* The bytes between the output's channels. */
  int32_t values;  /* The number of values behind a finished result. */
  int32_t divisor; /* What an average divides their sum by. */
  int is_first;    /* Partial sums start afresh. */
} spw_patch_t;

/* `parameters` are those that follow the walk's own. */
typedef void (*spw_combine_t)(const void *parameters, const spw_patch_t *patch, int8_t *to);

/* How far a line starts from `data`. */
SPW_INLINE int32_t spw_line_offset(const spw_patch_t *patch, int32_t line) {
  const int32_t offset = patch->first_line + line * patch->line_step;
  return offset >= patch->wrap ? offset - patch->ring_bytes : offset;
}

SPW_INLINE void spw_start_patch(const spw_call_t *call, int32_t wrap, int32_t stride,
                                spw_patch_t *patch) {
  patch->wrap = wrap == INT32_MAX ? wrap : wrap * stride;
  patch->ring_bytes = call->views[1].ring_bytes;
  patch->channel_step = call->views[1].channel_stride;
  patch->channels = call->channels;
  patch->to_step = call->views[0].channel_stride;
  patch->is_first = call->part == 0;
}

typedef struct {
  spw_window_t window;
  /* If an average counts the padding, these are the indices at which that ends, and otherwise 0. */
  int32_t padded_rows;
  int32_t padded_columns;
} spw_pool_t;

/* The part of a window that lies in the input, along one axis. */
typedef struct {
  int32_t start; /* It counts from the view's first index. */
  int32_t taps;
  int32_t counted;
} spw_covered_t;

SPW_INLINE int32_t spw_taps_below(const spw_slide_t *slide, int32_t first, int32_t limit) {
  return spw_min((spw_max(limit - first, 0) + slide->dilation - 1) / slide->dilation, slide->taps);
}

SPW_FUNCTION void spw_cover(const spw_slide_t *slide, int32_t padded, int32_t origin, int32_t index,
                            spw_covered_t *covered) {
  int32_t first = spw_first_tap(slide, origin + index);
  covered->taps = covered->counted = slide->taps;
  if (first < 0 || first + (slide->taps - 1) * slide->dilation >= slide->extent) {
    const int32_t skipped = spw_taps_below(slide, first, 0);
    covered->taps = spw_taps_below(slide, first, slide->extent) - skipped;
    covered->counted = padded != 0 ? spw_taps_below(slide, first, padded) : covered->taps;
    first += skipped * slide->dilation;
  }
  covered->start = first - spw_view_start(slide, origin);
}

SPW_FUNCTION void spw_each_window(const spw_call_t *call, spw_combine_t combine) {
  const spw_pool_t *pool = (const spw_pool_t *)call->parameters;
  const spw_window_t *window = &pool->window;
  const spw_view_t *input = &call->views[1];
  const int by_columns = input->column_wrap != INT32_MAX;
  const int32_t line_stride = by_columns ? input->column_stride : input->row_stride;
  const int32_t tap_stride = by_columns ? input->row_stride : input->column_stride;
  spw_covered_t covered[2];
  const spw_covered_t *across = &covered[by_columns];
  const spw_covered_t *along = &covered[!by_columns];
  spw_patch_t patch;
  int32_t row;
  int32_t column;
  spw_start_patch(call, spw_min(input->row_wrap, input->column_wrap), line_stride, &patch);
  patch.line_step = line_stride * (by_columns ? &window->columns : &window->rows)->dilation;
  patch.tap_step = tap_stride * (by_columns ? &window->rows : &window->columns)->dilation;
  for (row = 0; row < call->rows; ++row) {
    int8_t *const to = spw_row(&call->views[0], row);
    spw_cover(&window->rows, pool->padded_rows, call->row, row, &covered[0]);
    for (column = 0; column < call->columns; ++column) {
      spw_cover(&window->columns, pool->padded_columns, call->column, column, &covered[1]);
      patch.values = across->taps * along->taps;
      patch.divisor = spw_max(across->counted * along->counted, 1);
      patch.data = input->data;
      patch.lines = patch.taps = 0;
      if (patch.values != 0) {
        patch.data += along->start * tap_stride;
        patch.first_line = across->start * line_stride;
        patch.lines = across->taps;
        patch.taps = along->taps;
      }
      combine(pool + 1, &patch, to + column * call->views[0].column_stride);
    }
  }
}

/* The input's columns are reduced. So are its rows, unless they are the output's. */
typedef struct {
  int32_t lines;
  int32_t taps;
  int32_t
      cuts_lines; /* The call's `depth` multiplies the lines. Otherwise it multiplies the taps. */
  int32_t values;
  int32_t divisor;
} spw_reduction_t;

/* A kernel that finishes partial sums can use it too. Each patch then starts at a pixel's sums. */
SPW_FUNCTION void spw_each_reduced(const spw_call_t *call, spw_combine_t combine) {
  const spw_reduction_t *reduction = (const spw_reduction_t *)call->parameters;
  const spw_view_t *input = &call->views[1];
  spw_patch_t patch;
  int32_t row;
  spw_start_patch(call, input->row_wrap, input->row_stride, &patch);
  patch.lines = reduction->lines * (reduction->cuts_lines ? call->depth : 1);
  patch.taps = reduction->taps * (reduction->cuts_lines ? 1 : call->depth);
  patch.first_line = 0;
  patch.line_step = input->row_stride;
  patch.tap_step = input->column_stride;
  patch.values = reduction->values;
  patch.divisor = reduction->divisor;
  for (row = 0; row < call->rows; ++row) {
    patch.data = spw_row(input, row);
    combine(reduction + 1, &patch, spw_row(&call->views[0], row));
  }
}

SPW_INLINE int32_t spw_read_sum(const int8_t *from) {
  int32_t sum;
  memcpy(&sum, from, sizeof sum);
  return sum;
}

#endif
