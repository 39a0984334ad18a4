#include "workloads/ops/kernel/fixed_point.h"

#include <bit>
#include <cmath>

#include <gemmlowp/fixedpoint/fixedpoint.h>

namespace spillway::ops {
namespace {

using Q4 = gemmlowp::FixedPoint<std::int32_t, 4>;

constexpr int64_t almost_one = (int64_t{1} << 31) - 1;  // In Q0.

int64_t fixed(double value, int integer_bits) {
  return std::llround(std::ldexp(value, 31 - integer_bits));
}

}  // namespace

Multiplier Multiplier::of(double factor) {
  Multiplier result;
  result.fraction = std::isfinite(factor) ? fixed(std::frexp(factor, &result.exponent), 0) : 0;
  if (result.fraction > almost_one) {
    result = {result.fraction / 2, result.exponent + 1};
  }
  return result.exponent < -31 ? Multiplier{} : result;
}

int64_t exponential(int64_t value) {
  using Q5 = gemmlowp::FixedPoint<std::int32_t, 5>;
  return gemmlowp::exp_on_negative_values(Q5::FromRaw(static_cast<std::int32_t>(value))).raw();
}

int64_t logistic(int64_t value) {
  return gemmlowp::logistic(Q4::FromRaw(static_cast<std::int32_t>(value))).raw();
}

int64_t hyperbolic_tangent(int64_t value) {
  return gemmlowp::tanh(Q4::FromRaw(static_cast<std::int32_t>(value))).raw();
}

Multiplier reciprocal(int64_t value) {
  // A shift brings the value into [1, 2), where it is one plus a Q0.
  using Q0 = gemmlowp::FixedPoint<std::int32_t, 0>;
  const auto total = static_cast<std::uint32_t>(std::clamp<int64_t>(value, 1, almost_one * 2));
  const int headroom = std::countl_zero(total);
  const Q0 excess = Q0::FromRaw(static_cast<std::int32_t>((total << headroom) - (1U << 31)));
  return {gemmlowp::one_over_one_plus_x_for_x_in_0_1(excess).raw(), headroom - 12};
}

Multiplier inverse_root(int64_t value) {
  if (value <= 1) {
    return {almost_one, 0};
  }
  // Five Newton steps in Q3, on the value brought into [2^27, 2^29) by a power of 4.
  int exponent = -11;
  for (; value >= 1 << 29; --exponent) {
    value /= 4;
  }
  for (; value < 1 << 27; ++exponent) {
    value *= 4;
  }
  const int64_t half = shifted_down(value / 2, 1);
  int64_t x = fixed(1, 3);
  for (int step = 0; step < 5; ++step) {
    const int64_t cube = shifted_up(high_product(high_product(x, x), x), 6);
    x = shifted_up(high_product(fixed(1.5, 3), x) - high_product(half, cube), 3);
  }
  x = high_product(x, fixed(std::sqrt(0.5), 0));
  return exponent > 0 ? Multiplier{x << exponent, 0} : Multiplier{x, exponent};
}

}  // namespace spillway::ops
