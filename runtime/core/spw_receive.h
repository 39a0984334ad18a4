/* Asks the application for a part of a streamed input, a run of `channels` bytes at a time. */
#ifndef SPW_RECEIVE_H
#define SPW_RECEIVE_H

#include "spw_call.h"

/* The call's `depth` is the number of the input. */
SPW_KERNEL(spw_receive) {
  const spw_hooks_t *hooks = call->state->hooks;
  const spw_view_t *to = &call->views[0];
  const spw_view_t *from = &call->views[1];
  int status = hooks->receive != NULL ? SPW_OK : SPW_NO_HOOK;
  int32_t row;
  int32_t column;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns && status == SPW_OK; ++column) {
      status = hooks->receive(hooks->context, (int)call->depth,
                              from->offset + row * from->row_stride + column * from->column_stride,
                              spw_row(to, row) + column * to->column_stride, call->channels);
    }
  }
  call->state->status = status;
}

#endif
