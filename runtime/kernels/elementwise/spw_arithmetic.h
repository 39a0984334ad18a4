/* The 8-bit operators of two operands. A subtraction is a sum with a negative weight. */
#ifndef SPW_ARITHMETIC_H
#define SPW_ARITHMETIC_H

#include "spw_pair_quads.h"
#include "spw_pairs_helium.h"

/* A path for another instruction set defines this as its own version of spw_pair_quads. */
#if !defined(SPW_PAIR_LOOP)
#define SPW_PAIR_LOOP spw_pair_quads
#endif

SPW_FUNCTION void spw_add_run(const spw_pairs_t *pairs, int8_t *to, const int8_t *first,
                              const int8_t *second, int32_t count) {
  SPW_PAIR_LOOP(pairs, SPW_PAIR_SUM, to, first, second, count);
}

SPW_KERNEL(spw_add) {
  spw_each_pair(call, spw_add_run);
}

SPW_FUNCTION void spw_maximum_run(const spw_pairs_t *pairs, int8_t *to, const int8_t *first,
                                  const int8_t *second, int32_t count) {
  SPW_PAIR_LOOP(pairs, SPW_PAIR_LARGER, to, first, second, count);
}

SPW_KERNEL(spw_maximum) {
  spw_each_pair(call, spw_maximum_run);
}

SPW_FUNCTION void spw_minimum_run(const spw_pairs_t *pairs, int8_t *to, const int8_t *first,
                                  const int8_t *second, int32_t count) {
  SPW_PAIR_LOOP(pairs, SPW_PAIR_SMALLER, to, first, second, count);
}

SPW_KERNEL(spw_minimum) {
  spw_each_pair(call, spw_minimum_run);
}

SPW_FUNCTION void spw_squared_difference_run(const spw_pairs_t *pairs, int8_t *to,
                                             const int8_t *first, const int8_t *second,
                                             int32_t count) {
  SPW_PAIR_LOOP(pairs, SPW_PAIR_SQUARED_SUM, to, first, second, count);
}

SPW_KERNEL(spw_squared_difference) {
  spw_each_pair(call, spw_squared_difference_run);
}

SPW_FUNCTION void spw_multiply_run(const spw_pairs_t *pairs, int8_t *to, const int8_t *first,
                                   const int8_t *second, int32_t count) {
  SPW_PAIR_LOOP(pairs, SPW_PAIR_PRODUCT, to, first, second, count);
}

SPW_KERNEL(spw_multiply) {
  spw_each_pair(call, spw_multiply_run);
}

SPW_FUNCTION void spw_prelu_run(const spw_pairs_t *pairs, int8_t *to, const int8_t *first,
                                const int8_t *second, int32_t count) {
  SPW_PAIR_LOOP(pairs, SPW_PAIR_PRELU, to, first, second, count);
}

SPW_KERNEL(spw_prelu) {
  spw_each_pair(call, spw_prelu_run);
}

#endif
