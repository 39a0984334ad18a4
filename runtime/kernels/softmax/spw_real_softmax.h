/* The softmax of real numbers, and its logarithm. Each pixel is a row of `depth` values. */
#ifndef SPW_REAL_SOFTMAX_H
#define SPW_REAL_SOFTMAX_H

#include <float.h>
#include <math.h>

#include "spw_real_map.h"

typedef struct {
  spw_stored_t input;
  spw_real_output_t output;
  spw_real_bits_t beta;
  int32_t is_log;
  int32_t zeroes_masked_rows; /* A row of only minus infinity gives zeros. */
} spw_real_softmax_t;

SPW_FUNCTION void spw_real_softmax_row(const spw_call_t *call, int8_t *to, const int8_t *from) {
  const spw_real_softmax_t *softmax = (const spw_real_softmax_t *)call->parameters;
  const int32_t step = call->views[1].channel_stride;
  const int32_t to_step = call->views[0].channel_stride;
  const float beta = spw_real_at(&softmax->beta);
  /* An output of floats can hold the exponentials, so that they need not be worked out twice. */
  const int keeps_terms = softmax->output.stored.type == SPW_AS_FLOAT32 && !softmax->is_log;
  float top = -FLT_MAX;
  float total = 0;
  int32_t index;
  for (index = 0; index < call->depth; ++index) {
    const float value = spw_read_real(&softmax->input, from + index * step);
    top = value > top ? value : top;
  }
  for (index = 0; index < call->depth; ++index) {
    const float term = expf(beta * (spw_read_real(&softmax->input, from + index * step) - top));
    total += term;
    if (keeps_terms) {
      memcpy(to + index * to_step, &term, sizeof term);
    }
  }
  total = softmax->is_log ? logf(total) : softmax->zeroes_masked_rows && total <= 0 ? 0 : 1 / total;
  for (index = 0; index < call->depth; ++index) {
    float result;
    if (keeps_terms) {
      result = spw_real_at(to + index * to_step) * total;
    } else {
      const float power = beta * (spw_read_real(&softmax->input, from + index * step) - top);
      result = softmax->is_log ? power - total : expf(power) * total;
    }
    spw_write_real(&softmax->output, to + index * to_step, result);
  }
}

SPW_KERNEL(spw_real_softmax) {
  int32_t pixel;
  for (pixel = 0; pixel < call->rows * call->columns; ++pixel) {
    spw_real_softmax_row(call, spw_nth_pixel(call, 0, pixel), spw_nth_pixel(call, 1, pixel));
  }
}

#endif
