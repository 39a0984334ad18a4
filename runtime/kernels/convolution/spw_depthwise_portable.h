/* A depthwise convolution in portable C. For each pixel it lists the taps' places in the scratch,
 * and then takes four channels at a time. */
#ifndef SPW_DEPTHWISE_PORTABLE_H
#define SPW_DEPTHWISE_PORTABLE_H

#include "spw_product.h"

#define SPW_IN_PADDING INT32_MIN

/* Lists each tap's distance from the start of the input's view, or SPW_IN_PADDING. */
SPW_INLINE void spw_list_taps(const spw_call_t *call, int32_t row, int32_t column, int8_t *list) {
  const spw_view_t *input = &call->views[1];
  const spw_slide_t *down = &spw_product_of(call)->window.rows;
  const spw_slide_t *across = &spw_product_of(call)->window.columns;
  const int32_t top = spw_view_start(down, call->row);
  const int32_t start = spw_view_start(across, call->column);
  int32_t y = spw_first_tap(down, call->row + row);
  int32_t rows;
  int32_t columns;
  for (rows = down->taps; rows != 0; --rows, y += down->dilation) {
    const uint32_t width = (uint32_t)y < (uint32_t)down->extent ? (uint32_t)across->extent : 0;
    const int32_t line = width != 0 ? (int32_t)(spw_row(input, y - top) - input->data) : 0;
    int32_t x = spw_first_tap(across, call->column + column);
    for (columns = across->taps; columns != 0; --columns, x += across->dilation, list += 4) {
      const int32_t place =
          (uint32_t)x < width ? line + spw_column(input, x - start) : SPW_IN_PADDING;
      memcpy(list, &place, sizeof place);
    }
  }
}

/* Makes 1 or 4 channels of a pixel. Their inputs start at `inputs`, and lie `step` apart. */
SPW_INLINE void spw_depthwise_channels(const spw_call_t *call, int count, const int8_t *inputs,
                                       int32_t step, int32_t channel, int8_t *pixel) {
  const spw_product_t *product = spw_product_of(call);
  const spw_record_t *records = spw_records_of(call) + channel;
  const int8_t *list = (const int8_t *)call->scratch;
  const int8_t *const end = list + 4 * product->window.rows.taps * product->window.columns.taps;
  const int32_t stride = call->views[2].column_stride;
  const int8_t *weights = call->views[2].data + channel;
  uint32_t sums[4] = {0, 0, 0, 0};
  uint32_t results[4];
  int8_t padding[4];
  padding[0] = padding[1] = padding[2] = padding[3] = (int8_t)product->input_zero;
  for (;; weights += stride) {
    const int8_t *tap;
    int32_t place;
    memcpy(&place, list, sizeof place);
    tap = place == SPW_IN_PADDING ? padding : inputs + place;
    sums[0] += (uint32_t)(tap[0] * weights[0]);
    if (count == 4) {
      sums[1] += (uint32_t)(tap[step] * weights[1]);
      sums[2] += (uint32_t)(tap[2 * step] * weights[2]);
      sums[3] += (uint32_t)(tap[3 * step] * weights[3]);
    }
    if ((list += 4) == end) {
      break;
    }
  }
  /* Only this copy is indexed by a variable, so the sums can stay in registers. */
  results[0] = sums[0];
  results[1] = sums[1];
  results[2] = sums[2];
  results[3] = sums[3];
  spw_store_results(results, count, records, product, pixel + channel, 1);
}

SPW_FUNCTION void spw_depthwise_pixel(const spw_call_t *call, int8_t *pixel) {
  const int32_t multiplier = spw_product_of(call)->group_outputs;
  const int8_t *inputs = call->views[1].data;
  int32_t channel = 0;
  int32_t end;
  if (multiplier == 1) {
    for (; channel + 4 <= call->channels; channel += 4, inputs += 4) {
      spw_depthwise_channels(call, 4, inputs, 1, channel, pixel);
    }
  }
  /* Each turn makes the channels that share an input. */
  for (end = channel - call->channel % multiplier; channel < call->channels; ++inputs) {
    end = spw_min(end + multiplier, call->channels);
    for (; channel + 4 <= end; channel += 4) {
      spw_depthwise_channels(call, 4, inputs, 0, channel, pixel);
    }
    for (; channel < end; ++channel) {
      spw_depthwise_channels(call, 1, inputs, 0, channel, pixel);
    }
  }
}

SPW_FUNCTION void spw_depthwise_portable(const spw_call_t *call) {
  int32_t row;
  int32_t column;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      spw_list_taps(call, row, column, (int8_t *)call->scratch);
      spw_depthwise_pixel(call, spw_pixel_of(&call->views[0], row, column));
    }
  }
}

#endif
