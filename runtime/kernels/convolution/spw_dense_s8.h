/* Dense layers and 1x1 convolutions in int8. A pixel's `depth` inputs are one run, and so is each
 * filter. The filters lie their view's `channel_stride` apart. */
#ifndef SPW_DENSE_S8_H
#define SPW_DENSE_S8_H

#include "spw_multiply_dsp.h"
#include "spw_multiply_helium.h"
#include "spw_multiply_portable.h"

SPW_INLINE void spw_run_pass(const spw_pass_t *pass) {
#if SPW_HELIUM
  spw_multiply_helium(pass);
#elif SPW_DSP
  spw_multiply_dsp(pass);
#else
  spw_multiply_portable(pass);
#endif
}

SPW_FUNCTION void spw_clear_sums(const spw_call_t *call) {
  const int32_t channels = call->channels;
  const int32_t step = call->views[0].channel_stride;
  const uint32_t zero = 0;
  int32_t row;
  int32_t column;
  int32_t channel;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      int8_t *sums = spw_pixel_of(&call->views[0], row, column);
#if SPW_HELIUM
      if (step == 4) {
        spw_helium_fill(sums, 0, 4 * channels);
        continue;
      }
#endif
      for (channel = 0; channel < channels; ++channel) {
        memcpy(sums + channel * step, &zero, sizeof zero);
      }
    }
  }
}

/* Describes a pass over all of the call's channels, and clears sums that start afresh. */
SPW_INLINE void spw_start_pass(const spw_call_t *call, int accumulates, spw_pass_t *pass) {
  pass->call = call;
  pass->filters = call->views[2].data;
  pass->depth = call->depth;
  pass->first = 0;
  pass->channels = call->channels;
  pass->accumulates = accumulates;
  pass->gather = NULL;
  if (accumulates && call->part == 0) {
    spw_clear_sums(call);
  }
}

SPW_KERNEL(spw_dense_s8) {
  spw_pass_t pass;
  spw_start_pass(call, 0, &pass);
  spw_run_pass(&pass);
  spw_end_product(call);
}

SPW_KERNEL(spw_dense_accumulate_s8) {
  spw_pass_t pass;
  spw_start_pass(call, 1, &pass);
  spw_run_pass(&pass);
}

SPW_KERNEL(spw_finish_s8) {
#if SPW_HELIUM
  spw_finish_helium(call);
#else
  spw_finish_portable(call);
#endif
  spw_end_product(call);
}

SPW_FUNCTION const int8_t *spw_find_flat_row(const spw_pass_t *pass, int32_t row, int32_t column,
                                             int8_t *buffer) {
  (void)column;
  (void)buffer;
  return pass->call->views[1].data + pass->input_offset + row * pass->depth;
}

/* The input is read as rows of `depth` bytes, whatever its own shape. Its view starts at a multiple
 * of `flat_run` bytes, which may be before the tile's first row. */
SPW_KERNEL(spw_dense_flat_s8) {
  spw_pass_t pass;
  spw_start_pass(call, 0, &pass);
  pass.gather = spw_find_flat_row;
  pass.input_offset = call->row * call->depth % spw_product_of(call)->flat_run;
  spw_run_pass(&pass);
  spw_end_product(call);
}

#endif
