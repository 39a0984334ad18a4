// Softmax and its logarithm, which can take their input a part at a time.
//
// In floating point the kernel is the online softmax: its state is the largest value so far and the
// total of the exponentials relative to that value, which it rescales when a larger one comes. In 8
// bits that rescaling would round, so the state is a histogram of the 256 values instead.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "workloads/graph/analyses/online_softmax.h"
#include "workloads/ops/families.h"
#include "workloads/ops/kernel/fixed_point.h"
#include "workloads/ops/reductions/normalising.h"

namespace spillway::ops {
namespace {

// An 8-bit softmax's exponentials are integers, so their total does not depend on their order.
class NarrowSoftmax {
 public:
  static constexpr int levels = 256;

  NarrowSoftmax(const KernelContext& context, bool is_log)
      : is_fixed_point_{context.is_fixed_point},
        is_log_{is_log},
        min_{limits_of(context.inputs[0].type).min},
        step_{context.get(attr::beta, 1.0) * context.inputs[0].quantization.scale()} {
    // Differences are taken to Q5, and those that would not fit count for nothing.
    const Multiplier multiplier = Multiplier::of(std::min(step_ * 0x1p26, 0x1p31 - 1));
    const double reach = std::ldexp(31, 26 - multiplier.exponent);
    for (int below = 0; below < levels; ++below) {
      exponentials_[below] = !is_fixed_point_ ? std::llround(std::exp(-step_ * below) * unit)
                             : below <= reach ? exponential(multiplier.times(-below))
                                              : 0;
    }
  }

  [[nodiscard]] int level_of(double stored) const { return static_cast<int>(stored - min_); }

  struct Summary {
    int top = 0;
    int64_t total = 0;
  };

  [[nodiscard]] Summary summarise(const double* counts) const {
    Summary summary{levels - 1};
    while (summary.top > 0 && counts[summary.top] == 0) {
      --summary.top;
    }
    for (int level = 0; level <= summary.top; ++level) {
      const int64_t term = exponentials_[summary.top - level];
      constexpr double max_count = 1 << 23;
      summary.total += static_cast<int64_t>(std::clamp(counts[level], 0.0, max_count)) *
                       (is_fixed_point_ ? shifted_down(term, 12) : term);
    }
    return summary;
  }

  [[nodiscard]] TensorSlice finish(const Tile& tile, const std::vector<Summary>& summaries) const {
    TensorSlice result{tile.region, tile.broadcast(0, tile.inputs[0])};
    const Shape numbers = sum_numbers(tile);
    const Limits limits = limits_of(tile.context.output().type);
    const int bits = bits_of(tile.context.output().type);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const Summary& summary = summaries[numbers[i]];
      double& value = result.values[i];
      const int below = std::max(summary.top - level_of(value), 0);
      const auto total = static_cast<double>(summary.total);
      if (is_fixed_point_) {
        Multiplier share = reciprocal(summary.total);
        share.exponent += bits - 31;
        value = limits.clamp(static_cast<double>(share.times(exponentials_[below])) + limits.min);
      } else {
        value = is_log_ ? -step_ * below - std::log(total / unit)
                        : static_cast<double>(exponentials_[below]) / total;
      }
    }
    return is_fixed_point_ ? result : tile.context.stored(std::move(result));
  }

  // Only one row's counts are held at a time.
  [[nodiscard]] TensorSlice compute(const Tile& tile, int64_t extent) const {
    const Spans spans = spans_of(tile, {0, extent});
    const Shape members = all_sums({spans.planes, spans.within});
    std::vector<Summary> summaries;
    for (const int64_t start : spans.starts) {
      std::array<double, levels> counts{};
      for (const int64_t member : members) {
        ++counts[level_of(tile.inputs[0].values[start + member])];
      }
      summaries.push_back(summarise(counts.data()));
    }
    return finish(tile, summaries);
  }

 private:
  static constexpr double unit = 0x1p31;

  bool is_fixed_point_;
  bool is_log_;
  double min_;
  double step_;
  // The index is how far a value lies below the largest.
  std::array<int64_t, levels> exponentials_{};
};

KernelImpl narrow_softmax_kernel(const KernelContext& context, bool is_log) {
  if (!uniform_scale(context.inputs[0]) || bits_of(context.inputs[0].type) != 8 ||
      !(context.get(attr::beta, 1.0) > 0)) {
    reject("its integer kernel takes 8 bits, one scale and a positive beta");
  }
  if (is_log) {
    context.refuse_fixed_point();
  }
  const NarrowSoftmax softmax{context, is_log};
  const int64_t extent = Spans::cut_extent(context.inputs[0].shape, context.axes());
  KernelImpl impl = one_output([=](const Tile& tile) { return softmax.compute(tile, extent); });
  impl.accumulate = [softmax](const Tile& tile, Range part, Values& sums) {
    const auto count = [&softmax](std::span<double> sum, const Values& plane, int64_t /*index*/) {
      for (const double value : plane) {
        ++sum[softmax.level_of(value)];
      }
    };
    add_planes(tile.inputs[0], spans_of(tile, part), part, DataType::int32, count, sums);
  };
  impl.finish = [softmax](const Tile& tile, const Values& sums) {
    std::vector<NarrowSoftmax::Summary> summaries;
    for (std::size_t first = 0; first < sums.size(); first += NarrowSoftmax::levels) {
      summaries.push_back(softmax.summarise(&sums[first]));
    }
    return softmax.finish(tile, summaries);
  };
  impl.word = DataType::int32;
  impl.words = NarrowSoftmax::levels;
  return impl;
}

// Takes the next block of each row into its statistics, and returns the block's exponentials
// relative to the row's new maximum.
TensorSlice exponentiate_block(const Tile& tile, Values& statistics) {
  const KernelContext& context = tile.context;
  const double beta = context.get(attr::beta, 1.0);
  const bool is_first = tile.region[context.axes().front()].begin == 0;
  const auto word = [&statistics](int64_t row, Statistic which) -> double& {
    return statistics[row * statistics_per_row + static_cast<int>(which)];
  };
  const int64_t rows = size_of(statistics) / statistics_per_row;
  Values maxima(rows);
  for (int64_t row = 0; row < rows; ++row) {
    if (is_first) {
      word(row, Statistic::maximum) = std::numeric_limits<float>::lowest();
      // A row that is all masked out keeps this total, so its results are 0 and not 0 / 0.
      word(row, Statistic::total) =
          context.get(attr::zeroes_masked_rows) ? std::numeric_limits<float>::min() : 0;
    }
    maxima[row] = word(row, Statistic::maximum);
  }
  Values values = tile.broadcast(0, tile.real());
  const Shape row_of = sum_numbers(tile);
  for (std::size_t i = 0; i < values.size(); ++i) {
    maxima[row_of[i]] = std::max(maxima[row_of[i]], values[i]);
  }
  for (int64_t row = 0; row < rows; ++row) {
    const double earlier = std::exchange(word(row, Statistic::maximum), maxima[row]);
    word(row, Statistic::factor) = static_cast<float>(std::exp(beta * (earlier - maxima[row])));
    word(row, Statistic::total) *= word(row, Statistic::factor);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<float>(std::exp(beta * (values[i] - maxima[row_of[i]])));
    word(row_of[i], Statistic::total) += values[i];
  }
  return {tile.region, std::move(values)};
}

// The two words are the largest value so far, and the exponentials' total relative to it.
KernelImpl softmax_kernel(const KernelContext& context, bool is_log) {
  if (bits_of(context.arithmetic) <= 8) {
    return narrow_softmax_kernel(context, is_log);
  }
  const double beta = context.get(attr::beta, 1.0);
  const auto add = [beta](std::span<double> sum, const Values& plane, int64_t index) {
    sum[0] = index == 0 ? std::numeric_limits<float>::lowest() : sum[0];
    for (const double value : plane) {
      if (value > sum[0]) {
        sum[1] = sum[1] == 0 ? 0 : sum[1] * std::exp(beta * (sum[0] - value));
        sum[0] = value;
      }
      sum[1] += std::exp(beta * (value - sum[0]));
    }
  };
  // TFLite's int16 kernel needs a row's maximum before its first exponential, so it could not take
  // parts. The real function stands in for its tables.
  KernelContext in_reals = context;
  in_reals.is_fixed_point = false;
  KernelImpl impl =
      normalising_kernel(in_reals, 2, add,
                         [beta, is_log, zeroes = context.get(attr::zeroes_masked_rows)](
                             double value, const double* sum) {
                           if (zeroes && sum[1] == 0) {
                             return 0.0;
                           }
                           const double power = beta * (value - sum[0]);
                           return is_log ? power - std::log(sum[1]) : std::exp(power) / sum[1];
                         });
  impl.exponentiate = exponentiate_block;
  return impl;
}

OperatorDef softmax_def(const OperatorNames& names, bool is_log) {
  const auto kernel = [is_log](const KernelContext& context) {
    return softmax_kernel(context, is_log);
  };
  // An element takes a maximum, a subtraction, a sum, a product and an exponential.
  OperatorDef def = normalisation_def(names, kernel, {4, 1}, Statistics::maximum_and_sum);
  def.infer = [infer = def.infer, is_log](const Call& call) {
    Inference result = infer(call);
    if (std::optional<Accumulation>& sums = result.rules.accumulation) {
      sums->defers_division = !is_log && sums->shared_axes.size() == 1;
    }
    return result;
  };
  return def;
}

}  // namespace

Family softmax_family() {
  return {
      softmax_def({.name = "softmax", .onnx = {"Softmax"}, .tflite = {"SOFTMAX"}, .yaml = true},
                  false),
      softmax_def({.name = "log_softmax", .onnx = {"LogSoftmax"}, .tflite = {"LOG_SOFTMAX"}}, true),
  };
}

}  // namespace spillway::ops
