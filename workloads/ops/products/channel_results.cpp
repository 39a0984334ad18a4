#include "workloads/ops/products/channel_results.h"

#include <algorithm>
#include <cmath>

#include "workloads/graph/values/contents.h"

namespace spillway::ops {
namespace {

double setting_for(const KernelContext& context, Key<Values> key, int64_t channel,
                   double fallback) {
  return channel_entry(context.get(key), channel, fallback);
}

bool needs_result_table(const KernelContext& context) {
  const Values grid = context.get(attr::rounds_to);
  return !grid.empty() && grid[0] != context.output().quantization.scale() &&
         grid[2] - grid[1] == 255;
}

}  // namespace

double channel_entry(const Values& list, int64_t channel, double fallback) {
  return list.empty() ? fallback : list[list.size() == 1 ? 0 : channel % size_of(list)];
}

double rescale_factor(const KernelContext& context, int64_t channel) {
  return channel_entry(context.inputs[0].quantization.scales, 0, 1) *
         channel_entry(context.inputs[1].quantization.scales, channel, 1) /
         context.output().quantization.scale();
}

bool has_real_bias(const KernelContext& context) {
  return context.op.data_inputs > 2 && !context.is_fixed_point &&
         (is_float(context.inputs[2].type) || context.inputs[2].is_scaled());
}

Values channel_biases(const KernelContext& context, int64_t channels) {
  Values given;
  if (context.op.data_inputs > 2) {
    const TensorSlice stored = values_of(context.inputs[2]);
    given = (has_real_bias(context) ? to_real(context.inputs[2], stored) : stored).values;
  }
  Values biases(channels);
  for (int64_t channel = 0; channel < channels; ++channel) {
    biases[channel] = channel_entry(given, channel, 0);
  }
  return biases;
}

RealResult real_result(const KernelContext& context, int64_t channel, double bias) {
  const double gain = channel_entry(context.inputs[0].quantization.scales, 0, 1) *
                      channel_entry(context.inputs[1].quantization.scales, channel, 1) *
                      setting_for(context, attr::gain, channel, 1);
  const double bias_gain =
      has_real_bias(context) ? setting_for(context, attr::bias_gain, channel, 1) : gain;
  return {gain, bias_gain * bias + setting_for(context, attr::offset, channel, 0)};
}

std::optional<IntegerResult> integer_result(const KernelContext& context, int64_t channel,
                                            double bias) {
  const RealResult real = real_result(context, channel, bias);
  const double steps = real.bias == 0 ? 0 : std::round(real.bias / real.gain);
  const double output_scale = context.output().quantization.scale();
  const double scale = needs_result_table(context) ? context.get(attr::rounds_to)[0] : output_scale;
  constexpr int64_t max_bias = 1 << 30;
  if (!context.is_fixed_point && std::isfinite(real.bias) && std::abs(steps) > max_bias) {
    // A result beyond 512 steps saturates, whatever its zero point.
    const double result = std::min(std::abs(real.bias) / scale, 512.0);
    return IntegerResult{real.bias < 0 ? -max_bias : max_bias, Multiplier::of(result / max_bias),
                         true};
  }
  if (!(steps >= -0x1p31 && steps < 0x1p31)) {
    return std::nullopt;
  }
  const double gain = setting_for(context, attr::gain, channel, 1) * (output_scale / scale);
  Multiplier multiplier = Multiplier::of(rescale_factor(context, channel) * std::abs(gain));
  // The tuned kernels tell a negative fraction by its top two bits, so it must be below -1/2.
  if (gain < 0 && multiplier.fraction != 0) {
    multiplier.fraction = -std::max<int64_t>(multiplier.fraction, (1 << 30) + 1);
  }
  return IntegerResult{static_cast<int64_t>(steps), multiplier};
}

std::optional<ResultTable> integer_result_table(const KernelContext& context) {
  if (!needs_result_table(context)) {
    return std::nullopt;
  }
  const Values grid = context.get(attr::rounds_to);
  TensorSlice reals{whole({256})};
  for (int step = 0; step < 256; ++step) {
    reals.values.push_back((grid[1] + step) * grid[0]);
  }
  return ResultTable{-128 - grid[1], context.stored(std::move(reals)).values};
}

std::optional<Limits> integer_result_limits(const KernelContext& context) {
  const Limits limits = context.stored_limits();
  const Values grid = context.get(attr::rounds_to);
  if (grid.empty()) {
    return limits;
  }
  const Quantization& output = context.output().quantization;
  if (grid[0] != output.scale()) {
    return std::nullopt;
  }
  return Limits{limits.clamp(grid[1] + output.zero()), limits.clamp(grid[2] + output.zero())};
}

}  // namespace spillway::ops
