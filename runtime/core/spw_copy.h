/* Copies between the pools. A call's `channels` is the number of bytes in each of its runs. */
#ifndef SPW_COPY_H
#define SPW_COPY_H

#include "spw_bytes.h"
#include "spw_run.h"

SPW_FUNCTION void spw_start_copy(const spw_state_t *state, const spw_copy_t *copy) {
  const spw_hooks_t *hooks = state->hooks;
  int8_t *to = (int8_t *)copy->to;
  const int8_t *from = (const int8_t *)copy->from;
  int32_t left = copy->count;
  if (hooks->start_copy != NULL) {
    hooks->start_copy(hooks->context, (int)((state->started - 1) % SPW_TICKETS), copy);
    return;
  }
  for (;; to += copy->to_stride, from += copy->from_stride) {
    spw_copy_bytes(to, from, copy->bytes);
    if (--left == 0) {
      return;
    }
  }
}

/* Copies some rows that no ring wraps in, in as few copies as two dimensions allow. */
SPW_INLINE void spw_copy_rows(const spw_call_t *call, int32_t first, int32_t rows) {
  const spw_view_t *to = &call->views[0];
  const spw_view_t *from = &call->views[1];
  const int are_joined = to->row_stride == call->channels && from->row_stride == call->channels;
  spw_copy_t copy;
  int32_t row;
  copy.bytes = call->channels;
  copy.count = call->columns;
  copy.to_stride = to->column_stride;
  copy.from_stride = from->column_stride;
  if (are_joined) {
    copy.bytes *= rows;
    rows = 1;
  } else if (call->columns == 1) {
    copy.count = rows;
    copy.to_stride = to->row_stride;
    copy.from_stride = from->row_stride;
    rows = 1;
  }
  for (row = first; row < first + rows; ++row) {
    copy.to = spw_row(to, row);
    copy.from = spw_row(from, row);
    spw_start_copy(call->state, &copy);
  }
}

SPW_KERNEL(spw_copy) {
  spw_state_t *state = call->state;
  int32_t first = 0;
  if (state->hooks->start_copy != NULL) {
    /* The oldest ticket is about to be used again. */
    spw_wait(state, UINT32_C(1) << (SPW_TICKETS - 1));
    state->pending = state->pending << 1 | 1;
    ++state->started;
  }
  do {
    const int32_t to_wrap = call->views[0].row_wrap;
    const int32_t from_wrap = call->views[1].row_wrap;
    int32_t end = call->rows;
    end = to_wrap > first ? spw_min(end, to_wrap) : end;
    end = from_wrap > first ? spw_min(end, from_wrap) : end;
    spw_copy_rows(call, first, end - first);
    first = end;
  } while (first < call->rows);
}

#endif
