/* The arithmetic of the 8-bit operators of two operands, four elements at a time, in portable C and
 * with the DSP extension. */
#ifndef SPW_PAIR_QUADS_H
#define SPW_PAIR_QUADS_H

#include "spw_pairs.h"

enum {
  SPW_PAIR_SUM,
  SPW_PAIR_LARGER,
  SPW_PAIR_SMALLER,
  SPW_PAIR_SQUARED_SUM,
  SPW_PAIR_PRODUCT,
  SPW_PAIR_PRELU
};

/* Each step below is taken for all four elements before the next begins, since a core has too few
 * registers for all the parameters at once. This keeps the compiler from mixing the steps. */
SPW_INLINE void spw_end_step(int32_t *four) {
#if defined(__GNUC__) && defined(__thumb2__)
  __asm__ volatile("" : "+r"(four[0]), "+r"(four[1]), "+r"(four[2]), "+r"(four[3]) : : "memory");
#else
  (void)four;
#endif
}

/* Repeats a statement for each `lane`. A loop would not be unrolled. */
#define SPW_EACH_LANE(statement) \
  do {                           \
    int lane = 0;                \
    statement;                   \
    lane = 1;                    \
    statement;                   \
    lane = 2;                    \
    statement;                   \
    lane = 3;                    \
    statement;                   \
  } while (0)

/* Where the shift cannot be 0, `always_shifts` saves an instruction. */
SPW_INLINE int32_t spw_shrunk(int32_t value, const spw_shrink_t *by, int always_shifts) {
  int32_t sum = by->half + ((value >> 31) & (always_shifts ? -1 : by->below_zero));
#if SPW_HAS_QUAD_INSTRUCTIONS
  __asm__("smmlar %0, %1, %2, %3" : "=r"(sum) : "r"(value), "r"(by->fraction), "r"(sum));
#else
  sum += (int32_t)(((int64_t)value * by->fraction + (INT64_C(1) << 31)) >> 32);
#endif
  return sum >> by->shift;
}

SPW_INLINE int32_t spw_term(const spw_term_t *term, uint32_t quad, int lane) {
  return (int32_t)(quad >> 8 * lane & 255) * term->weight + term->offset;
}

/* The first term of a sum has the larger scale, so its weight alone rescales it exactly. */
SPW_INLINE int32_t spw_combined(const spw_pairs_t *pairs, int kind, int32_t first, int32_t second) {
  if (kind == SPW_PAIR_PRELU) {
    return first >= 0 ? spw_shrunk(first * pairs->inner_weight, &pairs->inner, 0)
                      : spw_shrunk(first * second, &pairs->outer, 0);
  }
  if (kind == SPW_PAIR_PRODUCT) {
    return first * second;
  }
  second *= pairs->inner_weight;
  return kind == SPW_PAIR_LARGER        ? spw_max(first, second)
         : kind == SPW_PAIR_SMALLER     ? spw_min(first, second)
         : kind == SPW_PAIR_SQUARED_SUM ? 2 * (first + second) * (first + second)
                                        : first + second;
}

/* With the DSP extension it keeps only to a level's range, and all four are clamped afterwards. */
SPW_INLINE uint32_t spw_level_of_steps(const spw_levels_t *output, int32_t steps) {
  int32_t level = steps + output->zero;
#if SPW_HAS_QUAD_INSTRUCTIONS
  __asm__("usat %0, #8, %1" : "=r"(level) : "r"(level));
#else
  level = spw_clamp(level, output->min, output->max);
#endif
  return (uint32_t)level;
}

SPW_INLINE void spw_pair_quads(const spw_pairs_t *pairs, int kind, int8_t *to, const int8_t *first,
                               const int8_t *second, int32_t count) {
  const int is_sum = kind != SPW_PAIR_PRODUCT && kind != SPW_PAIR_PRELU;
  const int8_t *const end = to + count;
  do {
    int32_t four[4];
    uint32_t quad = spw_read_quad(second, pairs->second.flip);
    SPW_EACH_LANE(four[lane] = spw_term(&pairs->second, quad, lane));
    spw_end_step(four);
    if (is_sum) {
      SPW_EACH_LANE(four[lane] = spw_shrunk(four[lane], &pairs->inner, 1));
      spw_end_step(four);
    }
    quad = spw_read_quad(first, pairs->first.flip);
    SPW_EACH_LANE(four[lane] =
                      spw_combined(pairs, kind, spw_term(&pairs->first, quad, lane), four[lane]));
    spw_end_step(four);
    if (kind != SPW_PAIR_PRELU) {
      SPW_EACH_LANE(four[lane] = spw_shrunk(four[lane], &pairs->outer, is_sum));
      spw_end_step(four);
    }
    quad = 0;
    SPW_EACH_LANE(quad |= spw_level_of_steps(&pairs->output, four[lane]) << 8 * lane);
#if SPW_HAS_QUAD_INSTRUCTIONS
    quad = spw_clamp_levels(quad, spw_quad_of(pairs->output.min), spw_quad_of(pairs->output.max));
#endif
    spw_write_quad(to, quad, pairs->output.flip);
    first += 4;
    second += 4;
    to += 4;
  } while (to != end);
}

#endif
