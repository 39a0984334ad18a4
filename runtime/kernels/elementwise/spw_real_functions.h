/* Elementwise functions of real numbers, which the C library computes in single precision. */
#ifndef SPW_REAL_FUNCTIONS_H
#define SPW_REAL_FUNCTIONS_H

#include <math.h>

#include "spw_real_map.h"

SPW_INLINE float spw_ramp_of(float x) {
  return x < 0 ? 0 : x > 1 ? 1 : x;
}

SPW_INLINE float spw_sigmoid_of(float x) {
  return 1 / (1 + expf(-x));
}

SPW_INLINE float spw_softplus_of(float x) {
  return (x > 0 ? x : 0) + log1pf(expf(-fabsf(x)));
}

SPW_KERNEL(spw_real_leaky_relu) {
  SPW_MAP_ONE(x < 0 ? alpha * x : x);
}

SPW_KERNEL(spw_real_elu) {
  SPW_MAP_ONE(x < 0 ? alpha * expm1f(x) : x);
}

SPW_KERNEL(spw_real_celu) {
  SPW_MAP_ONE(x < 0 ? alpha * expm1f(x / alpha) : x);
}

SPW_KERNEL(spw_real_selu) {
  SPW_MAP_ONE(beta * (x < 0 ? alpha * expm1f(x) : x));
}

SPW_KERNEL(spw_real_hard_sigmoid) {
  SPW_MAP_ONE(spw_ramp_of(alpha * x + beta));
}

SPW_KERNEL(spw_real_hard_swish) {
  SPW_MAP_ONE(x * spw_ramp_of(x * (1.0F / 6) + 0.5F));
}

SPW_KERNEL(spw_real_sigmoid) {
  SPW_MAP_ONE(spw_sigmoid_of(x));
}

SPW_KERNEL(spw_real_tanh) {
  SPW_MAP_ONE(tanhf(x));
}

SPW_KERNEL(spw_real_gelu) {
  SPW_MAP_ONE(0.5F * x * erfcf(-0.70710678F * x));
}

SPW_KERNEL(spw_real_gelu_tanh) {
  SPW_MAP_ONE(x * spw_sigmoid_of(1.59576912F * (x + 0.044715F * x * x * x)));
}

SPW_KERNEL(spw_real_swish) {
  SPW_MAP_ONE(x * spw_sigmoid_of(alpha * x));
}

SPW_KERNEL(spw_real_softplus) {
  SPW_MAP_ONE(spw_softplus_of(x));
}

SPW_KERNEL(spw_real_softsign) {
  SPW_MAP_ONE(x / (1 + fabsf(x)));
}

SPW_KERNEL(spw_real_mish) {
  SPW_MAP_ONE(x * tanhf(spw_softplus_of(x)));
}

SPW_KERNEL(spw_real_neg) {
  SPW_MAP_ONE(-x);
}

SPW_KERNEL(spw_real_abs) {
  SPW_MAP_ONE(fabsf(x));
}

SPW_KERNEL(spw_real_square) {
  SPW_MAP_ONE(x * x);
}

SPW_KERNEL(spw_real_sqrt) {
  SPW_MAP_ONE(sqrtf(x));
}

SPW_KERNEL(spw_real_rsqrt) {
  SPW_MAP_ONE(1 / sqrtf(x));
}

SPW_KERNEL(spw_real_reciprocal) {
  SPW_MAP_ONE(1 / x);
}

SPW_KERNEL(spw_real_exp) {
  SPW_MAP_ONE(expf(x));
}

SPW_KERNEL(spw_real_log) {
  SPW_MAP_ONE(logf(x));
}

SPW_KERNEL(spw_real_erf) {
  SPW_MAP_ONE(erff(x));
}

SPW_KERNEL(spw_real_floor) {
  SPW_MAP_ONE(floorf(x));
}

SPW_KERNEL(spw_real_ceil) {
  SPW_MAP_ONE(ceilf(x));
}

SPW_KERNEL(spw_real_round) {
  SPW_MAP_ONE(rintf(x));
}

SPW_KERNEL(spw_real_add) {
  SPW_MAP_TWO(x + y);
}

SPW_KERNEL(spw_real_sub) {
  SPW_MAP_TWO(x - y);
}

SPW_KERNEL(spw_real_mul) {
  SPW_MAP_TWO(x * y);
}

SPW_KERNEL(spw_real_div) {
  SPW_MAP_TWO(x / y);
}

SPW_KERNEL(spw_real_pow) {
  SPW_MAP_TWO(powf(x, y));
}

SPW_KERNEL(spw_real_maximum) {
  SPW_MAP_TWO(x < y ? y : x);
}

SPW_KERNEL(spw_real_minimum) {
  SPW_MAP_TWO(y < x ? y : x);
}

SPW_KERNEL(spw_real_squared_difference) {
  SPW_MAP_TWO((x - y) * (x - y));
}

SPW_KERNEL(spw_real_prelu) {
  SPW_MAP_TWO(x < 0 ? x * y : x);
}

#endif
