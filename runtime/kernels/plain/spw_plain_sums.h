/* What the plain products share. They take every product that the tuned int8 kernels do not: those
 * in float32, transposed convolutions, products of two activations, and weights with a zero point.
 * They are portable C, follow any strides, and sum four output channels at a time.
 *
 * Each loop is written once. Its `is_float` is a constant wherever it is inlined. */
#ifndef SPW_PLAIN_SUMS_H
#define SPW_PLAIN_SUMS_H

#include "spw_fixed_point.h"

enum { SPW_PLAIN_LANES = 4 };

/* Where each output channel's entry lies among the parameters, in words. The step is 0 if all the
 * channels share one. */
typedef struct {
  int32_t first;
  int32_t step;
} spw_plain_list_t;

/* Every plain product's parameters start with this. A float result is factor * sum + bias, and
 * those and the limits are floats. An int8 result is (sum + bias) * factor, whose factor is an
 * spw_multiplier_t, and which is clamped before the zero point is added. */
typedef struct {
  spw_plain_list_t biases;
  spw_plain_list_t factors;
  spw_plain_list_t right_zeros;
  int32_t left_zero;
  int32_t writes_floats;
  int32_t zero;
  int32_t min;
  int32_t max;
} spw_plain_t;

typedef struct {
  float reals[SPW_PLAIN_LANES];
  uint32_t integers[SPW_PLAIN_LANES];
  /* The sum of the left factors. The right operand's zero point is allowed for with it, later. */
  uint32_t left_total;
} spw_plain_sums_t;

/* Floats are aligned, and a compiler that knows so loads them straight into the FPU. They lie in
 * the application's arrays of bytes, so they must be allowed to alias those. */
#if defined(__GNUC__)
typedef float __attribute__((may_alias)) spw_plain_real_t;

SPW_INLINE float spw_plain_real(const void *from) {
  return *(const spw_plain_real_t *)from;
}

SPW_INLINE void spw_plain_put_real(void *to, float value) {
  *(spw_plain_real_t *)to = value;
}
#else
SPW_INLINE float spw_plain_real(const void *from) {
  float value;
  memcpy(&value, from, sizeof value);
  return value;
}

SPW_INLINE void spw_plain_put_real(void *to, float value) {
  memcpy(to, &value, sizeof value);
}
#endif

SPW_INLINE uint32_t spw_plain_word(const void *from) {
  uint32_t value;
  memcpy(&value, from, sizeof value);
  return value;
}

/* `channel` counts from the tile's first. */
SPW_INLINE const int32_t *spw_plain_entry(const spw_call_t *call, const spw_plain_list_t *list,
                                          int32_t channel) {
  return (const int32_t *)call->parameters + (list->first + (call->channel + channel) * list->step);
}

SPW_INLINE void spw_plain_clear(spw_plain_sums_t *sums, int is_float) {
  if (is_float) {
    sums->reals[0] = sums->reals[1] = sums->reals[2] = sums->reals[3] = 0;
  } else {
    sums->integers[0] = sums->integers[1] = sums->integers[2] = sums->integers[3] = 0;
    sums->left_total = 0;
  }
}

SPW_INLINE void spw_plain_add_reals(spw_plain_sums_t *sums, const int8_t *left, int32_t left_step,
                                    const int8_t *const *rights, int32_t start, int32_t right_step,
                                    int32_t depth) {
  const int8_t *first = rights[0] + start;
  const int8_t *second = rights[1] + start;
  const int8_t *third = rights[2] + start;
  const int8_t *fourth = rights[3] + start;
  float a = sums->reals[0], b = sums->reals[1], c = sums->reals[2], d = sums->reals[3];
  int32_t index;
  for (index = 0; index < depth; ++index) {
    const float factor = spw_plain_real(left + index * left_step);
    a += factor * spw_plain_real(first + index * right_step);
    b += factor * spw_plain_real(second + index * right_step);
    c += factor * spw_plain_real(third + index * right_step);
    d += factor * spw_plain_real(fourth + index * right_step);
  }
  sums->reals[0] = a;
  sums->reals[1] = b;
  sums->reals[2] = c;
  sums->reals[3] = d;
}

SPW_INLINE void spw_plain_add_integers(spw_plain_sums_t *sums, const int8_t *left,
                                       int32_t left_step, int32_t left_zero,
                                       const int8_t *const *rights, int32_t start,
                                       int32_t right_step, int32_t depth) {
  const int8_t *first = rights[0] + start;
  const int8_t *second = rights[1] + start;
  const int8_t *third = rights[2] + start;
  const int8_t *fourth = rights[3] + start;
  uint32_t a = sums->integers[0], b = sums->integers[1], c = sums->integers[2];
  uint32_t d = sums->integers[3], total = sums->left_total;
  int32_t index;
  for (index = 0; index < depth; ++index) {
    const int32_t factor = left[index * left_step] - left_zero;
    total += (uint32_t)factor;
    a += (uint32_t)(factor * first[index * right_step]);
    b += (uint32_t)(factor * second[index * right_step]);
    c += (uint32_t)(factor * third[index * right_step]);
    d += (uint32_t)(factor * fourth[index * right_step]);
  }
  sums->integers[0] = a;
  sums->integers[1] = b;
  sums->integers[2] = c;
  sums->integers[3] = d;
  sums->left_total = total;
}

/* Adds the call's depth of products to each sum. Both inputs' channel strides lead along the sum,
 * and each lane's right factors begin `start` bytes after its pointer. */
SPW_INLINE void spw_plain_add(const spw_call_t *call, int is_float, spw_plain_sums_t *sums,
                              const int8_t *left, const int8_t *const *rights, int32_t start) {
  const int32_t left_step = call->views[1].channel_stride;
  const int32_t right_step = call->views[2].channel_stride;
  const int32_t left_zero = ((const spw_plain_t *)call->parameters)->left_zero;
  /* Neighbouring elements are by far the commonest, and get loops of their own. */
  if (is_float && left_step == 4 && right_step == 4) {
    spw_plain_add_reals(sums, left, 4, rights, start, 4, call->depth);
  } else if (is_float) {
    spw_plain_add_reals(sums, left, left_step, rights, start, right_step, call->depth);
  } else if (left_step == 1 && right_step == 1) {
    spw_plain_add_integers(sums, left, 1, left_zero, rights, start, 1, call->depth);
  } else {
    spw_plain_add_integers(sums, left, left_step, left_zero, rights, start, right_step,
                           call->depth);
  }
}

/* These two finish the sums of `count` neighbouring channels. They read all their parameters first,
 * since a compiler must assume that storing a result changes any of them. */
SPW_FUNCTION void spw_plain_finish_reals(const spw_call_t *call, const float *sums, int8_t *pixel,
                                         int32_t first, int32_t count) {
  const spw_plain_t *plain = (const spw_plain_t *)call->parameters;
  const float min = spw_plain_real(&plain->min);
  const float max = spw_plain_real(&plain->max);
  const int32_t *factors = spw_plain_entry(call, &plain->factors, first);
  const int32_t *biases = spw_plain_entry(call, &plain->biases, first);
  const int32_t factor_step = plain->factors.step;
  const int32_t bias_step = plain->biases.step;
  const int32_t step = call->views[0].channel_stride;
  int32_t lane;
  pixel += first * step;
  for (lane = 0; lane < count; ++lane) {
    const float result = spw_plain_real(factors + lane * factor_step) * sums[lane] +
                         spw_plain_real(biases + lane * bias_step);
    spw_plain_put_real(pixel + lane * step, result < min ? min : result > max ? max : result);
  }
}

SPW_FUNCTION void spw_plain_finish_integers(const spw_call_t *call, const uint32_t *sums,
                                            int8_t *pixel, int32_t first, int32_t count) {
  const spw_plain_t plain = *(const spw_plain_t *)call->parameters;
  const int32_t *factors = spw_plain_entry(call, &plain.factors, first);
  const int32_t *biases = spw_plain_entry(call, &plain.biases, first);
  const int32_t step = call->views[0].channel_stride;
  int32_t lane;
  if (plain.writes_floats) {
    float reals[SPW_PLAIN_LANES] = {0};
    for (lane = 0; lane < count; ++lane) {
      reals[lane] = (float)(int32_t)sums[lane];
    }
    spw_plain_finish_reals(call, reals, pixel, first, count);
    return;
  }
  pixel += first * step;
  for (lane = 0; lane < count; ++lane) {
    const uint32_t sum = sums[lane] + (uint32_t)biases[lane * plain.biases.step];
    spw_multiplier_t factor;
    factor.fraction = factors[lane * plain.factors.step];
    factor.exponent = factors[lane * plain.factors.step + 1];
    pixel[lane * step] =
        (int8_t)(spw_clamp(spw_times((int32_t)sum, &factor), plain.min, plain.max) + plain.zero);
  }
}

/* Finishes the sums of `count` channels of a pixel, or adds them to its partial sums. */
SPW_INLINE void spw_plain_store(const spw_call_t *call, int is_float, int is_partial,
                                const spw_plain_sums_t *sums, int8_t *pixel, int32_t first,
                                int32_t count) {
  const spw_plain_t *plain = (const spw_plain_t *)call->parameters;
  const int32_t *zeros = spw_plain_entry(call, &plain->right_zeros, first);
  float reals[SPW_PLAIN_LANES];
  uint32_t integers[SPW_PLAIN_LANES];
  int32_t lane;
  /* These copies let the sums themselves stay in registers. */
  if (is_float) {
    reals[0] = sums->reals[0];
    reals[1] = sums->reals[1];
    reals[2] = sums->reals[2];
    reals[3] = sums->reals[3];
  } else {
    integers[0] = sums->integers[0];
    integers[1] = sums->integers[1];
    integers[2] = sums->integers[2];
    integers[3] = sums->integers[3];
    for (lane = 0; lane < count && sums->left_total != 0; ++lane) {
      integers[lane] -= (uint32_t)zeros[lane * plain->right_zeros.step] * sums->left_total;
    }
  }
  if (!is_partial) {
    is_float ? spw_plain_finish_reals(call, reals, pixel, first, count)
             : spw_plain_finish_integers(call, integers, pixel, first, count);
    return;
  }
  for (lane = 0; lane < count; ++lane) {
    int8_t *to = pixel + (first + lane) * call->views[0].channel_stride;
    if (is_float) {
      spw_plain_put_real(to, call->part != 0 ? spw_plain_real(to) + reals[lane] : reals[lane]);
    } else {
      const uint32_t sum = integers[lane] + (call->part != 0 ? spw_plain_word(to) : 0);
      memcpy(to, &sum, sizeof sum);
    }
  }
}

SPW_INLINE void spw_plain_finish(const spw_call_t *call, int is_float) {
  const spw_view_t *output = &call->views[0];
  const spw_view_t *partial = &call->views[1];
  int32_t row, column, first, lane;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      const int8_t *of_pixel = spw_row(partial, row) + column * partial->column_stride;
      for (first = 0; first < call->channels; first += SPW_PLAIN_LANES) {
        const int32_t count = spw_min(call->channels - first, SPW_PLAIN_LANES);
        spw_plain_sums_t sums;
        spw_plain_clear(&sums, is_float);
        for (lane = 0; lane < count; ++lane) {
          const int8_t *from = of_pixel + (first + lane) * partial->channel_stride;
          if (is_float) {
            sums.reals[lane] = spw_plain_real(from);
          } else {
            sums.integers[lane] = spw_plain_word(from);
          }
        }
        spw_plain_store(call, is_float, 0, &sums,
                        spw_row(output, row) + column * output->column_stride, first, count);
      }
    }
  }
}

SPW_KERNEL(spw_plain_finish_f32) {
  spw_plain_finish(call, 1);
}

SPW_KERNEL(spw_plain_finish_s8) {
  spw_plain_finish(call, 0);
}

#endif
