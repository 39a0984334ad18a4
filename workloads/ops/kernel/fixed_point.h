// The integer arithmetic of TFLite's reference kernels. Qm is a 32-bit number with m bits before
// the point. Values are held in 64 bits, so that bad data cannot overflow.
#pragma once

#include <algorithm>

#include "support/arithmetic.h"

namespace spillway::ops {

// a * b / 2^bits, with halves rounded up.
inline int64_t high_product(int64_t a, int64_t b, int bits = 31) {
  return (a * b + (int64_t{1} << (bits - 1))) >> bits;
}

// value / 2^bits, with halves rounded away from zero.
inline int64_t shifted_down(int64_t value, int bits) {
  const int64_t half = (int64_t{1} << bits) / 2;
  return value < 0 ? -((half - value) >> bits) : (value + half) >> bits;
}

// value * 2^bits, saturating in a signed number of `width` bits.
inline int64_t shifted_up(int64_t value, int bits, int width = 32) {
  const int64_t limit = int64_t{1} << (width - 1);
  return std::clamp(std::clamp(value, -limit, limit) << std::min(bits, 31), -limit, limit - 1);
}

// A real factor, whose value is fraction / 2^31 * 2^exponent.
struct Multiplier {
  int64_t fraction = 0;
  int exponent = 0;

  static Multiplier of(double factor);

  // The product is rounded twice, so it is not always the nearest integer.
  [[nodiscard]] int64_t times(int64_t value) const {
    return shifted_down(high_product(shifted_up(value, std::max(exponent, 0)), fraction),
                        std::clamp(-exponent, 0, 62));
  }

  // For a 64-bit sum, of which TFLite uses 48 bits, the fraction is cut to 16 bits.
  [[nodiscard]] int64_t times_wide(int64_t value) const {
    const int64_t narrow = std::min<int64_t>((fraction + 0x8000) >> 16, 0x7fff);
    return high_product(shifted_up(value, 0, 48), narrow, std::max(15 - exponent, 1));
  }
};

// Takes a Q5 that is not positive, and returns a Q0.
int64_t exponential(int64_t value);

// Both take a Q4, and return a Q0.
int64_t logistic(int64_t value);
int64_t hyperbolic_tangent(int64_t value);

// Takes a Q12 that is at least 1. The result's fraction is a Q0.
Multiplier reciprocal(int64_t value);

// Returns 1 / sqrt(value) for a positive integer. This function is TFLite's own, and gemmlowp lacks
// it.
Multiplier inverse_root(int64_t value);

}  // namespace spillway::ops
