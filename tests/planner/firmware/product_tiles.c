/* Calls the int8 product kernels on random tiles, and compares them with the definition of a
 * convolution. It reaches what plans seldom do: rings of columns, unaligned operands, filters that
 * are read in place between other parts, negative gains, and every count of left-over pixels and
 * channels. test_int8_products.py builds it. */
#include <stdio.h>
#include <stdlib.h>

#include "spw_conv_s8.h"
#include "spw_depthwise_s8.h"

enum { DENSE, CONV, DEPTHWISE, KINDS };
enum { CASES = 1500, MAX_CHANNELS = 64, GUARD = 16, UNTOUCHED = 0x5A };

static uint32_t seed = 1;

static int32_t pick(int32_t min, int32_t max) {
  seed = seed * 1664525 + 1013904223;
  return min + (int32_t)((seed >> 8) % (uint32_t)(max - min + 1));
}

static struct {
  spw_product_t product;
  spw_record_t records[MAX_CHANNELS];
} parameters;

static spw_call_t call;
static int kind;
static int accumulates;
static int32_t taps;

static int8_t* random_bytes(int32_t count) {
  int8_t* bytes = (int8_t*)malloc((size_t)count);
  while (count != 0) {
    bytes[--count] = (int8_t)pick(-128, 127);
  }
  return bytes;
}

/* Returns the indices that the input's view needs along this axis. */
static int32_t pick_slide(spw_slide_t* slide, int32_t max_outputs, int32_t* first, int32_t* count) {
  int32_t span;
  slide->taps = kind == DENSE ? 1 : pick(0, 1) ? 3 : pick(1, 5);
  slide->stride = kind == DENSE || pick(0, 1) ? 1 : pick(2, 3);
  slide->dilation = pick(0, 3) ? 1 : 2;
  span = (slide->taps - 1) * slide->dilation + 1;
  slide->pad = pick(0, span - 1);
  *first = kind == DENSE ? 0 : pick(0, 2);
  *count = pick(1, max_outputs);
  slide->extent = spw_first_tap(slide, *first + *count - 1) + span - pick(0, span - 1);
  slide->extent = spw_max(slide->extent, spw_view_start(slide, *first) + 1);
  return slide->extent - spw_view_start(slide, *first);
}

/* Returns the block that holds the view. A ring may end anywhere in it. */
static int8_t* pick_view(spw_view_t* view, int32_t rows, int32_t columns, int32_t channels,
                         int32_t step, int slides, int32_t* size) {
  const int32_t ring = pick(0, slides ? 2 : 1);
  const int32_t gap = pick(0, 2) ? 0 : pick(1, 3);
  int8_t* block;
  int32_t start = 0;
  view->channel_stride = step;
  view->column_stride = (channels + gap) * step;
  view->row_stride = columns * view->column_stride;
  view->row_wrap = view->column_wrap = INT32_MAX;
  if (ring == 1) {
    view->row_wrap = pick(1, rows);
    view->ring_bytes = rows * view->row_stride;
    start = (rows - view->row_wrap) * view->row_stride;
  } else if (ring == 2) {
    view->column_wrap = pick(1, columns);
    view->ring_bytes = view->row_stride;
    start = (columns - view->column_wrap) * view->column_stride;
  }
  *size = rows * view->row_stride - gap * step;
  block = random_bytes(*size);
  view->data = block + start;
  return block;
}

static void pick_records(int32_t depth) {
  const int has_unusual = pick(0, 2) == 0;
  const int32_t usual = depth > 40 ? -10 : -8;
  int32_t channel;
  parameters.product.input_zero = pick(-128, 127);
  parameters.product.output_zero = pick(-128, 127);
  parameters.product.min = pick(0, 2) ? -128 : pick(-128, 0);
  parameters.product.max = pick(0, 2) ? 127 : pick(0, 127);
  for (channel = 0; channel < MAX_CHANNELS; ++channel) {
    spw_record_t* record = &parameters.records[channel];
    record->bias = pick(-3000, 3000);
    /* A factor of exactly a half makes many ties. */
    record->factor.fraction = (1 << 30) + (pick(0, 3) ? 64 * pick(0, (1 << 24) - 1) : 0);
    record->factor.exponent = has_unusual && pick(0, 1) ? pick(-3, 2) : usual + pick(-1, 1);
    if (has_unusual && pick(0, 3) == 0) {
      record->factor.fraction = -(record->factor.fraction | 1);
    }
  }
}

static int32_t sum_at(int32_t row, int32_t column, int32_t channel) {
  const spw_product_t* product = &parameters.product;
  const spw_slide_t* down = &product->window.rows;
  const spw_slide_t* across = &product->window.columns;
  const spw_view_t* input = &call.views[1];
  const spw_view_t* filter = &call.views[2];
  const int32_t group =
      (call.channel + channel) / product->group_outputs - call.channel / product->group_outputs;
  int32_t sum = 0;
  int32_t tap;
  int32_t index;
  for (tap = 0; tap < taps; ++tap) {
    const int32_t y = spw_first_tap(down, call.row + row) + tap / across->taps * down->dilation;
    const int32_t x =
        spw_first_tap(across, call.column + column) + tap % across->taps * across->dilation;
    const int8_t* weights =
        filter->data + channel * filter->channel_stride + tap * filter->column_stride;
    const int8_t* pixel = y < 0 || y >= down->extent || x < 0 || x >= across->extent
                              ? NULL
                              : spw_row(input, y - spw_view_start(down, call.row)) +
                                    spw_column(input, x - spw_view_start(across, call.column));
    for (index = 0; index < call.depth; ++index) {
      sum += weights[index] * (pixel != NULL
                                   ? pixel[(group * call.depth + index) * input->channel_stride]
                                   : product->input_zero);
    }
  }
  return sum;
}

/* Rounds as TensorFlow Lite Micro does, but in the plainest way. */
static int8_t output_of(int32_t sum, const spw_record_t* record) {
  const int32_t exponent = record->factor.exponent;
  const int64_t raised = (int64_t)(sum + record->bias) * (1 << spw_max(exponent, 0));
  const int64_t high = (raised * record->factor.fraction + (1 << 30)) >> 31;
  const int64_t unit = INT64_C(1) << spw_max(-exponent, 0);
  const int32_t steps = (int32_t)((high + (high < 0 ? -unit : unit) / 2) / unit);
  return (int8_t)spw_clamp(steps + parameters.product.output_zero, parameters.product.min,
                           parameters.product.max);
}

/* Writes what the kernel should, into a copy of the output's block. */
static void expect(const int8_t* block, int8_t* copy) {
  int32_t pixel;
  int32_t channel;
  for (pixel = 0; pixel < call.rows * call.columns; ++pixel) {
    const int32_t row = pixel / call.columns;
    const int32_t column = pixel % call.columns;
    int8_t* to = copy + (spw_pixel_of(&call.views[0], row, column) - block);
    for (channel = 0; channel < call.channels; ++channel) {
      int8_t* at = to + channel * call.views[0].channel_stride;
      const int32_t sum = sum_at(row, column, channel);
      uint32_t total = 0;
      if (!accumulates) {
        *at = output_of(sum, &parameters.records[call.channel + channel]);
        continue;
      }
      if (call.part != 0) {
        memcpy(&total, at, sizeof total);
      }
      total += (uint32_t)sum;
      memcpy(at, &total, sizeof total);
    }
  }
}

/* This is what planner/firmware/layers/convolution sets aside. */
static int32_t scratch_bytes(void) {
  const int32_t pixels = call.rows * call.columns;
  if (kind == DEPTHWISE) {
    return 4 * (12 + 4 * ((taps + 1) / 2) +
                spw_min(pixels, parameters.product.pixels) * (taps + 1) + (call.channels + 3) / 4);
  }
  return (taps * call.depth + 3) / 4 * 4 * ((pixels > 1 ? 2 * spw_min(pixels, 3) : 0) + kind);
}

/* Returns the input channels that the tile needs. */
static int32_t pick_channels(void) {
  spw_product_t* product = &parameters.product;
  const int32_t groups = kind == CONV && !accumulates && pick(0, 3) == 0 ? pick(2, 3) : 1;
  call.channel = groups > 1 ? 0 : pick(0, 9);
  call.channels = groups * pick(1, kind == CONV ? 7 : 19);
  call.depth = kind == DEPTHWISE ? 1 : pick(1, kind == CONV ? 9 : 70);
  call.part = pick(0, 1);
  product->pixels = pick(4, 12);
  if (kind != DEPTHWISE) {
    product->group_outputs = groups > 1 ? call.channels / groups : MAX_CHANNELS;
    return groups * call.depth;
  }
  product->group_outputs = pick(0, 1) ? 1 : pick(0, 1) ? 2 : pick(3, 9);
  return (call.channel + call.channels - 1) / product->group_outputs -
         call.channel / product->group_outputs + 1;
}

static int8_t* pick_filter(void) {
  spw_view_t* view = &call.views[2];
  const int32_t offset = pick(0, 3);
  const int32_t gap = (accumulates || kind == DEPTHWISE) && pick(0, 1) ? pick(1, 5) : 0;
  int8_t* block;
  view->column_stride = (kind == DEPTHWISE ? call.channels : call.depth) + gap;
  view->channel_stride = kind == DEPTHWISE ? 1 : taps * view->column_stride;
  block = random_bytes(offset +
                       taps * view->column_stride * (kind == DEPTHWISE ? 1 : call.channels) - gap);
  view->data = block + offset;
  return block;
}

static int passes_a_case(void) {
  static const spw_kernel_t kernels[KINDS][2] = {{spw_dense_s8, spw_dense_accumulate_s8},
                                                 {spw_conv_s8, spw_conv_accumulate_s8},
                                                 {spw_depthwise_s8, NULL}};
  spw_window_t* window = &parameters.product.window;
  const int32_t rows = pick_slide(&window->rows, 3, &call.row, &call.rows);
  const int32_t columns = pick_slide(&window->columns, 7, &call.column, &call.columns);
  const int32_t channels = pick_channels();
  const int32_t step = (accumulates ? 4 : 1) * (kind != DEPTHWISE && pick(0, 9) == 0 ? 2 : 1);
  int32_t size;
  int8_t* input = pick_view(&call.views[1], rows, columns, channels,
                            kind == CONV && pick(0, 9) == 0 ? 3 : 1, kind != DENSE, &size);
  int8_t* output =
      pick_view(&call.views[0], call.rows, call.columns, call.channels, step, 0, &size);
  int8_t* expected = (int8_t*)memcpy(malloc((size_t)size), output, (size_t)size);
  int8_t* filter;
  int8_t* guard;
  int passes;
  int index;

  taps = window->rows.taps * window->columns.taps;
  filter = pick_filter();
  pick_records(taps * call.depth);
  call.parameters = &parameters;
  call.scratch = random_bytes(scratch_bytes() + GUARD);
  guard = (int8_t*)memset((int8_t*)call.scratch + scratch_bytes(), UNTOUCHED, GUARD);
  expect(output, expected);

  kernels[kind][accumulates](&call);

  passes = memcmp(output, expected, (size_t)size) == 0;
  for (index = 0; index < GUARD; ++index) {
    passes = passes && guard[index] == UNTOUCHED;
  }
  free(call.scratch);
  free(filter);
  free(expected);
  free(output);
  free(input);
  return passes;
}

int main(void) {
  int number;
  for (number = 0; number < CASES; ++number) {
    kind = number % KINDS;
    accumulates = kind != DEPTHWISE && pick(0, 2) == 0;
    if (!passes_a_case()) {
      fprintf(stderr, "case %d fails: kind %d, sums %d, %dx%dx%d outputs, %d taps of depth %d\n",
              number, kind, accumulates, (int)call.rows, (int)call.columns, (int)call.channels,
              (int)taps, (int)call.depth);
      return 1;
    }
  }
  return 0;
}
