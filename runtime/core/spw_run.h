/* Executes a plan's table. The table is a list of items, and its numbers are LEB128:
 *
 *   loop      SPW_LOOP, a count, the items of its body, and SPW_END
 *   call      a count of terms, the offset of a template, and the terms
 *   term      a byte with a level and a field, and a signed step
 *   template  the kernel, the fields before SPW_ROW, each view, and a zero
 *   view      a byte with its pool and its kind of ring, an offset, three strides, and then any
 *             ring's position and length
 *
 * A term adds its step to a field, once for each turn that the loop at its level has taken. Level 0
 * adds it just once, so that similar calls can share a template. */
#ifndef SPW_RUN_H
#define SPW_RUN_H

#include "spw_call.h"

enum { SPW_END = 254, SPW_LOOP = 255, SPW_LEVELS = 8 };
enum { SPW_FAST = 1, SPW_SLOW, SPW_WEIGHTS, SPW_OUTSIDE };
enum { SPW_ROW_RING = 8, SPW_COLUMN_RING = 16 };

/* A call's fields are these, and then those of each view. */
enum { SPW_LAYER, SPW_PARAMETERS, SPW_SCRATCH, SPW_WAITS, SPW_ROWS, SPW_ROW = 8, SPW_VIEWS = 12 };
enum { SPW_OFFSET, SPW_STRIDES, SPW_RING_POSITION = 4, SPW_RING_LENGTH, SPW_VIEW_FIELDS };

typedef struct {
  const uint8_t *table;
  int32_t first_item; /* The templates come before it. */
  const uint32_t *parameters;
  const uint32_t *weights;
  const spw_kernel_t *kernels;
} spw_model_t;

typedef struct {
  spw_call_t call;
  int8_t *pools[SPW_OUTSIDE];
  int32_t turns[SPW_LEVELS];
} spw_runner_t;

/* Reads the rest of a number whose first byte is `value`. */
SPW_INLINE const uint8_t *spw_read_rest(const uint8_t *at, uint32_t *value) {
  uint32_t byte;
  int shift = 7;
  *value &= 127;
  do {
    byte = *at++;
    *value |= (byte & 127) << shift;
    shift += 7;
  } while (byte > 127);
  return at;
}

SPW_INLINE const uint8_t *spw_read(const uint8_t *at, int32_t *number) {
  uint32_t value = *at++;
  if (value > 127) {
    at = spw_read_rest(at, &value);
  }
  *number = (int32_t)value;
  return at;
}

/* Waits for the pending copies among those that `copies` names, as `pending` does. */
SPW_FUNCTION void spw_wait(spw_state_t *state, uint32_t copies) {
  uint32_t ticket = state->started - 1;
  copies &= state->pending;
  state->pending &= ~copies;
  for (; copies != 0; copies >>= 1, --ticket) {
    if (copies & 1) {
      state->hooks->wait_copy(state->hooks->context, (int)(ticket % SPW_TICKETS));
    }
  }
}

/* Returns the bytes that describe the views, the first in the lowest place. */
SPW_INLINE uint32_t spw_read_fields(const uint8_t *at, int32_t *fields) {
  uint32_t places = 0;
  int shift = 0;
  at = spw_read(at, &fields[SPW_LAYER]);
  at = spw_read(at, &fields[SPW_PARAMETERS]);
  at = spw_read(at, &fields[SPW_SCRATCH]);
  at = spw_read(at, &fields[SPW_WAITS]);
  at = spw_read(at, &fields[SPW_ROWS]);
  at = spw_read(at, &fields[SPW_ROWS + 1]);
  at = spw_read(at, &fields[SPW_ROWS + 2]);
  at = spw_read(at, &fields[SPW_ROWS + 3]);
  fields[SPW_ROW] = fields[SPW_ROW + 1] = fields[SPW_ROW + 2] = fields[SPW_ROW + 3] = 0;
  for (fields += SPW_VIEWS; *at != 0; fields += SPW_VIEW_FIELDS, shift += 8) {
    const uint32_t place = *at++;
    places |= place << shift;
    at = spw_read(at, &fields[SPW_OFFSET]);
    at = spw_read(at, &fields[SPW_STRIDES]);
    at = spw_read(at, &fields[SPW_STRIDES + 1]);
    at = spw_read(at, &fields[SPW_STRIDES + 2]);
    if (place >= SPW_ROW_RING) {
      at = spw_read(at, &fields[SPW_RING_POSITION]);
      at = spw_read(at, &fields[SPW_RING_LENGTH]);
    }
  }
  return places;
}

SPW_INLINE void spw_set_view(const spw_runner_t *runner, uint32_t place, const int32_t *fields,
                             spw_view_t *view) {
  const uint32_t pool = place & (SPW_ROW_RING - 1);
  int32_t offset = fields[SPW_OFFSET];
  view->row_stride = fields[SPW_STRIDES];
  view->column_stride = fields[SPW_STRIDES + 1];
  view->channel_stride = fields[SPW_STRIDES + 2];
  view->row_wrap = view->column_wrap = INT32_MAX;
  if (place & (SPW_ROW_RING | SPW_COLUMN_RING)) {
    const int is_of_rows = (place & SPW_ROW_RING) != 0;
    const int32_t stride = is_of_rows ? view->row_stride : view->column_stride;
    const int32_t length = fields[SPW_RING_LENGTH];
    const int32_t position = fields[SPW_RING_POSITION] % length;
    offset += position * stride;
    *(is_of_rows ? &view->row_wrap : &view->column_wrap) = length - position;
    view->ring_bytes = length * stride;
  }
  view->offset = offset;
  view->data = pool == SPW_OUTSIDE ? NULL : runner->pools[pool] + offset;
}

/* Fills in the call that starts at `*item`, waits for the copies that it needs, and returns its
 * kernel. The fields lie in this function's frame, so they take no stack while the kernel runs. */
SPW_FUNCTION spw_kernel_t spw_prepare(const spw_model_t *model, spw_runner_t *runner,
                                      const uint8_t **item) {
  spw_call_t *call = &runner->call;
  spw_state_t *state = call->state;
  int32_t fields[SPW_VIEWS + 3 * SPW_VIEW_FIELDS];
  const int32_t *of_view = fields + SPW_VIEWS;
  spw_view_t *view = call->views;
  const uint8_t *at = *item;
  uint32_t terms = *at++;
  uint32_t places;
  int32_t kernel;
  int32_t number;

  at = spw_read(at, &number);
  places = spw_read_fields(spw_read(model->table + number, &kernel), fields);

  for (; terms != 0; --terms) {
    const uint32_t selector = *at++;
    at = spw_read(at, &number);
    /* The lowest bit of a step is its sign. */
    fields[selector & 31] +=
        runner->turns[selector >> 5] * ((int32_t)((uint32_t)number >> 1) ^ -(number & 1));
  }
  *item = at;

  if (state->hooks->profile != NULL && fields[SPW_LAYER] != call->layer) {
    state->hooks->profile(state->hooks->context, (int)fields[SPW_LAYER]);
  }
  call->layer = (int)fields[SPW_LAYER];
  call->parameters = model->parameters + fields[SPW_PARAMETERS];
  call->scratch = runner->pools[SPW_FAST] + fields[SPW_SCRATCH];
  call->rows = fields[SPW_ROWS];
  call->columns = fields[SPW_ROWS + 1];
  call->channels = fields[SPW_ROWS + 2];
  call->depth = fields[SPW_ROWS + 3];
  call->row = fields[SPW_ROW];
  call->column = fields[SPW_ROW + 1];
  call->channel = fields[SPW_ROW + 2];
  call->part = fields[SPW_ROW + 3];
  for (; places != 0; places >>= 8, of_view += SPW_VIEW_FIELDS) {
    spw_set_view(runner, places, of_view, view++);
  }
  if ((uint32_t)fields[SPW_WAITS] & state->pending) {
    spw_wait(state, (uint32_t)fields[SPW_WAITS]);
  }
  return model->kernels[kernel];
}

/* Runs one inference. No copy is under way when it returns, even after an error. */
SPW_FUNCTION int spw_run(const spw_model_t *model, const spw_hooks_t *hooks, void *fast,
                         void *slow) {
  spw_runner_t runner;
  spw_state_t state;
  const uint8_t *bodies[SPW_LEVELS];
  int32_t counts[SPW_LEVELS];
  const uint8_t *at = model->table + model->first_item;
  int level = 0;

  if ((hooks->start_copy == NULL) != (hooks->wait_copy == NULL)) {
    return SPW_NO_HOOK;
  }
  memset(&runner, 0, sizeof runner);
  memset(&state, 0, sizeof state);
  state.hooks = hooks;
  runner.call.state = &state;
  runner.call.layer = -1;
  runner.pools[SPW_FAST] = (int8_t *)fast;
  runner.pools[SPW_SLOW] = (int8_t *)slow;
  /* The plan's checker has proven that nothing writes to the weights. */
  runner.pools[SPW_WEIGHTS] = (int8_t *)(uintptr_t)model->weights;
  runner.turns[0] = 1;

  while (state.status == SPW_OK) {
    if (*at < SPW_END) {
      spw_prepare(model, &runner, &at)(&runner.call);
    } else if (*at++ == SPW_LOOP) {
      ++level;
      bodies[level] = at = spw_read(at, &counts[level]);
      runner.turns[level] = 0;
    } else if (level == 0) {
      break;
    } else if (++runner.turns[level] < counts[level]) {
      at = bodies[level];
    } else {
      --level;
    }
  }
  spw_wait(&state, UINT32_MAX);
  if (hooks->profile != NULL) {
    hooks->profile(hooks->context, -1);
  }
  return state.status;
}

#endif
