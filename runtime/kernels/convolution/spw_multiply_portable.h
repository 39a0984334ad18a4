/* A pass in portable C. It takes four filters at a time, so that each input is loaded less often.
 */
#ifndef SPW_MULTIPLY_PORTABLE_H
#define SPW_MULTIPLY_PORTABLE_H

#include "spw_pass.h"

/* With fewer than four filters, the last stands in for the missing ones. */
SPW_INLINE void spw_four_sums(const int8_t *inputs, int32_t depth, const int8_t *first,
                              int32_t stride, int32_t count, uint32_t *sums) {
  const int8_t *const end = inputs + depth;
  const int8_t *second = count > 1 ? first + stride : first;
  const int8_t *third = count > 2 ? second + stride : second;
  const int8_t *fourth = count > 3 ? third + stride : third;
  uint32_t of_first = 0;
  uint32_t of_second = 0;
  uint32_t of_third = 0;
  uint32_t of_fourth = 0;
  do {
    const int32_t input = *inputs++;
    of_first += (uint32_t)(input * *first++);
    of_second += (uint32_t)(input * *second++);
    of_third += (uint32_t)(input * *third++);
    of_fourth += (uint32_t)(input * *fourth++);
  } while (inputs != end);
  sums[0] = of_first;
  sums[1] = of_second;
  sums[2] = of_third;
  sums[3] = of_fourth;
}

SPW_INLINE void spw_add_sums(const uint32_t *sums, int32_t count, int8_t *to, int32_t step) {
  int32_t lane;
  for (lane = 0; lane < count; ++lane) {
    uint32_t total;
    memcpy(&total, to + lane * step, sizeof total);
    total += sums[lane];
    memcpy(to + lane * step, &total, sizeof total);
  }
}

SPW_FUNCTION void spw_multiply_pixel(const spw_pass_t *pass, const int8_t *inputs, int8_t *pixel) {
  const spw_call_t *call = pass->call;
  const spw_product_t *product = spw_product_of(call);
  const spw_record_t *records = spw_records_of(call) + pass->first;
  const int32_t stride = call->views[2].channel_stride;
  const int32_t step = call->views[0].channel_stride;
  int32_t channel;
  for (channel = 0; channel < pass->channels; channel += 4) {
    const int32_t count = spw_min(pass->channels - channel, 4);
    uint32_t sums[4];
    spw_four_sums(inputs, pass->depth, pass->filters + channel * stride, stride, count, sums);
    if (pass->accumulates) {
      spw_add_sums(sums, count, pixel + channel * step, step);
    } else {
      spw_store_results(sums, count, records + channel, product, pixel + channel * step, step);
    }
  }
}

SPW_FUNCTION void spw_multiply_portable(const spw_pass_t *pass) {
  const spw_call_t *call = pass->call;
  const spw_view_t *output = &call->views[0];
  int32_t row;
  int32_t column;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      spw_multiply_pixel(pass, spw_inputs_of(pass, row, column, (int8_t *)call->scratch),
                         spw_pixel_of(output, row, column) + pass->first * output->channel_stride);
    }
  }
}

#endif
