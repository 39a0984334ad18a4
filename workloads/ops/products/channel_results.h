// How one output channel's sum of products becomes a result. The reference kernels and compiled
// firmware both take their numbers from here, so that they give the same bits.
#pragma once

#include <optional>

#include "workloads/ops/kernel/fixed_point.h"
#include "workloads/ops/kernel/kernel_context.h"

namespace spillway::ops {

// A channel's value in a list that may have one value for all, or none.
double channel_entry(const Values& list, int64_t channel, double fallback);

// The factor that turns a sum of integers into steps of the output. It leaves out any `gain`.
double rescale_factor(const KernelContext& context, int64_t channel);

// Whether the bias stands for real numbers. Otherwise it is added to the sums as it is stored.
bool has_real_bias(const KernelContext& context);

// Each channel's bias in that form, for a bias that is a constant and varies only by channel.
Values channel_biases(const KernelContext& context, int64_t channels);

// The real result is gain * sum + bias. The sum is of floats, or of integers less their zero
// points.
struct RealResult {
  double gain = 1;
  double bias = 0;
};

RealResult real_result(const KernelContext& context, int64_t channel, double bias);

// The result, less the output's zero point, is multiplier.times(sum + bias).
struct IntegerResult {
  int64_t bias = 0;
  Multiplier multiplier;
  bool is_raised = false;
};

// Returns nothing if a TFLite layer's bias does not fit in 32 bits. In any other layer, a gain that
// is next to nothing beside the bias is raised until the bias fits, and `is_raised` says so.
std::optional<IntegerResult> integer_result(const KernelContext& context, int64_t channel,
                                            double bias);

// The range of the stored integers. Returns nothing if the results are rounded to another scale
// before their activation, which a clamp alone cannot do.
std::optional<Limits> integer_result_limits(const KernelContext& context);

// Where results are rounded to another 8-bit scale before their activation, `integer_result` gives
// steps of that scale. They are saturated as int8 with this zero point, and then looked up.
struct ResultTable {
  double zero = 0;
  Values outputs;  // The first is for -128.
};

std::optional<ResultTable> integer_result_table(const KernelContext& context);

}  // namespace spillway::ops
