#include "workloads/ops/products/multiplying.h"

#include <cmath>
#include <map>

#include "workloads/ops/kernel/fixed_point.h"
#include "workloads/ops/products/dynamic_range.h"

namespace spillway::ops {
namespace {

// Integers can be summed as they are if all the terms of a sum share a scale.
bool sums_integers(const KernelContext& context, Channels channels) {
  const Tensor& left = context.inputs[0];
  const Tensor& right = context.inputs[1];
  const int widest = context.word(true) == DataType::int32 ? 8 : 32;
  const auto fits = [widest](DataType type) { return !is_float(type) && bits_of(type) <= widest; };
  return fits(left.type) && fits(right.type) && left.quantization.axis == no_axis &&
         (right.quantization.axis == no_axis || right.quantization.axis == channels.weight_axis);
}

Values factors_of(const Tile& tile, int position, bool as_integers) {
  if (!as_integers) {
    return (position == 0 ? rounded_to_ranges(tile.context, tile.real()) : tile.real(position))
        .values;
  }
  const Quantization& quantization = tile.context.inputs[position].quantization;
  Values values = tile.inputs[position].values;
  for_each_along(tile.inputs[position].region, quantization.axis,
                 [&](int64_t at, int64_t channel) { values[at] -= quantization.zero(channel); });
  return values;
}

template <class Factor, class Sum, class Word = Sum>
class TypedRowAdder final : public RowAdder {
 public:
  TypedRowAdder(const Values& left, const Values& right, Layout layout)
      : left_(left.size()),
        right_(layout.packing.size()),
        sums_(layout.columns.size()),
        layout_{std::move(layout)} {
    std::transform(left.begin(), left.end(), left_.begin(),
                   [](double value) { return static_cast<Factor>(value); });
    std::transform(layout_.packing.begin(), layout_.packing.end(), right_.begin(),
                   [&right](int64_t offset) { return static_cast<Factor>(right[offset]); });
  }

  void add(double* row, const std::vector<Term>& terms, Term start) override {
    for (std::size_t column = 0; column < sums_.size(); ++column) {
      sums_[column] = static_cast<Sum>(static_cast<Word>(row[layout_.columns[column]]));
    }
    for (const Group& group : layout_.groups) {
      add_terms(terms, left_.data() + start.left + group.left,
                right_.data() + start.right + group.columns.begin,
                sums_.data() + group.columns.begin, group.columns.size());
    }
    for (std::size_t column = 0; column < sums_.size(); ++column) {
      row[layout_.columns[column]] = static_cast<Word>(sums_[column]);
    }
  }

 private:
  static Sum times(Factor a, Factor b) { return static_cast<Sum>(a * b); }

  static void add_terms(const std::vector<Term>& terms, const Factor* left, const Factor* right,
                        Sum* __restrict sums, int64_t columns) {
    if (columns == 1) {
      Sum sum = *sums;
      for (const Term& term : terms) {
        sum += times(left[term.left], right[term.right]);
      }
      *sums = sum;
      return;
    }
    for (const Term& term : terms) {
      const Factor factor = left[term.left];
      const Factor* weights = right + term.right;
      for (int64_t column = 0; column < columns; ++column) {
        sums[column] += times(factor, weights[column]);
      }
    }
  }

  std::vector<Factor> left_;
  std::vector<Factor> right_;
  std::vector<Sum> sums_;
  Layout layout_;
};

Values addend(const Tile& tile, Channels channels, int position, const TensorSlice& slice) {
  const bool is_filter_bias = position == 2 && tile.context.op.attributes.has(attr::channel_axis);
  return is_filter_bias ? tile.along(channels.output_axis, slice) : tile.broadcast(position, slice);
}

// Each element's bias, in the form that `has_real_bias` gives.
Values biases_of(const Tile& tile, Channels channels) {
  return tile.context.op.data_inputs < 3
             ? Values(volume(tile.region))
             : addend(tile, channels, 2,
                      has_real_bias(tile.context) ? tile.real(2) : tile.inputs[2]);
}

void add_to(Values& totals, const Values& more) {
  std::transform(totals.begin(), totals.end(), more.begin(), totals.begin(), std::plus{});
}

// Of LiteRT's reference kernels, the fully connected one alone rescales in floating point.
bool rounds_twice(const KernelContext& context) {
  return context.op.numerics.follows_tflm || (context.is_fixed_point && context.op.type != "dense");
}

std::optional<Rescaling> rescaling_of(const Tile& tile, Channels channels) {
  const KernelContext& context = tile.context;
  const Tensor& output = context.output();
  if (bits_of(output.type) != 8 || !output.is_scaled() || context.op.data_inputs > 3) {
    return std::nullopt;
  }
  const bool is_bias_real = has_real_bias(context);
  const Values biases = biases_of(tile, channels);
  const Limits limits = context.stored_limits();
  Rescaling rescaling{{rounds_twice(context), static_cast<int>(output.quantization.zero()),
                       static_cast<int>(limits.min), static_cast<int>(limits.max)}};
  bool fits = true;
  for_each_along(tile.region, channels.output_axis, [&](int64_t position, int64_t channel) {
    const double factor = rescale_factor(context, channel);
    const Multiplier multiplier = Multiplier::of(factor);
    const double bias =
        std::round(biases[position] / (is_bias_real ? factor * output.quantization.scale() : 1));
    const int shift = 31 - multiplier.exponent;
    fits = fits && std::abs(bias) < 0x1p31 &&
           shift >= (rescaling.requantisation.rounds_twice ? 31 : 1);
    rescaling.rescales.push_back({fits ? static_cast<std::int32_t>(bias) : 0,
                                  static_cast<std::int32_t>(multiplier.fraction), shift});
  });
  return fits ? std::optional{rescaling} : std::nullopt;
}

TensorSlice finish_in_fixed_point(const Tile& tile, Channels channels, Values sums) {
  const KernelContext& context = tile.context;
  if (context.op.data_inputs > 2) {
    add_to(sums, addend(tile, channels, 2, tile.inputs[2]));
  }
  const Quantization& output = context.output().quantization;
  const bool rounds_once = !rounds_twice(context);
  const bool has_wide_sums =
      context.inputs[0].type == DataType::int16 &&
      (context.op.data_inputs < 3 || context.inputs[2].type == DataType::int64);
  Values factors;
  std::vector<Multiplier> multipliers;
  const Range range =
      channels.output_axis == no_axis ? Range{0, 1} : tile.region[channels.output_axis];
  for (int64_t channel = range.begin; channel < range.end; ++channel) {
    factors.push_back(rescale_factor(context, channel));
    multipliers.push_back(Multiplier::of(factors.back()));
  }
  const Limits limits = context.stored_limits();
  const double zero = output.zero();
  for_each_along(tile.region, channels.output_axis, [&](int64_t position, int64_t channel) {
    double& sum = sums[position];
    const int64_t index = channel - range.begin;
    const auto whole_sum = static_cast<int64_t>(sum);
    const double steps =
        rounds_once ? std::round(sum * factors[index])
                    : static_cast<double>(has_wide_sums ? multipliers[index].times_wide(whole_sum)
                                                        : multipliers[index].times(whole_sum));
    sum = limits.clamp(steps + zero);
  });
  return {tile.region, std::move(sums)};
}

TensorSlice finish_in_reals(const Tile& tile, Channels channels, Values sums) {
  const KernelContext& context = tile.context;
  const bool are_integers = sums_integers(context, channels);
  Values biases(sums.size());
  for (int position = 2; position < context.op.data_inputs; ++position) {
    // An integer bias with no scale of its own has that of the sums.
    const Tensor& bias = context.inputs[position];
    add_to(are_integers && !is_float(bias.type) && !bias.is_scaled() ? sums : biases,
           addend(tile, channels, position, tile.real(position)));
  }
  const double left_scale =
      are_integers ? channel_entry(context.inputs[0].quantization.scales, 0, 1) : 1;
  const Values none;
  const Values& right_scales = are_integers ? context.inputs[1].quantization.scales : none;
  const Values gains = context.get(attr::gain);
  const Values bias_gains = context.get(attr::bias_gain);
  const Values offsets = context.get(attr::offset);
  for_each_along(tile.region, channels.output_axis, [&](int64_t position, int64_t channel) {
    const double gain =
        left_scale * channel_entry(right_scales, channel, 1) * channel_entry(gains, channel, 1);
    sums[position] = gain * sums[position] +
                     channel_entry(bias_gains, channel, 1) * biases[position] +
                     channel_entry(offsets, channel, 0);
  });
  return context.stored({tile.region, std::move(sums)});
}

// An int8 product of another format is finished as it would be after a conversion for TFLM, if it
// can be.
TensorSlice finish_as_converted(const Tile& tile, Channels channels, const Values& sums) {
  const KernelContext& context = tile.context;
  TensorSlice result = finish_in_reals(tile, channels, sums);
  const auto is_int8 = [](const Tensor& one) {
    return one.type == DataType::int8 && one.is_scaled();
  };
  if (!is_int8(context.inputs[0]) || !is_int8(context.inputs[1]) || !is_int8(context.output()) ||
      context.output().quantization.axis != no_axis || !sums_integers(context, channels) ||
      context.op.data_inputs > 3 || context.op.attributes.has(attr::band) ||
      context.op.activation == "tanh") {
    return result;
  }
  const std::optional<Limits> limits = integer_result_limits(context);
  const std::optional<ResultTable> table = integer_result_table(context);
  const Values biases = biases_of(tile, channels);
  std::map<std::pair<int64_t, double>, std::optional<IntegerResult>> known;
  for_each_along(tile.region, channels.output_axis, [&](int64_t position, int64_t channel) {
    const auto [found, is_new] = known.try_emplace({channel, biases[position]});
    std::optional<IntegerResult>& rule = found->second;
    if (is_new) {
      rule = integer_result(context, channel, biases[position]);
    }
    if (!rule || (!limits && !table)) {
      return;
    }
    const auto steps = static_cast<double>(
        rule->multiplier.times(static_cast<int64_t>(sums[position]) + rule->bias));
    result.values[position] =
        table ? table->outputs[std::lround(std::clamp(steps + table->zero + 128, 0.0, 255.0))]
              : limits->clamp(steps + context.output().quantization.zero());
  });
  return result;
}

}  // namespace

std::unique_ptr<RowAdder> make_row_adder(const Tile& tile, Channels channels,
                                         RowAdder::Layout layout) {
  const bool as_integers = sums_integers(tile.context, channels);
  const Values left = factors_of(tile, 0, as_integers);
  const Values right = factors_of(tile, 1, as_integers);
  if (tile.capture != nullptr) {
    return make_capturing_adder(tile, left, right, std::move(layout));
  }
  switch (tile.context.word(as_integers)) {
    // The sums are unsigned, so that an overflow wraps round as the hardware's would.
    case DataType::int32:
      return std::make_unique<TypedRowAdder<std::int16_t, std::uint32_t, std::int32_t>>(
          left, right, std::move(layout));
    case DataType::float32:
      return std::make_unique<TypedRowAdder<float, float>>(left, right, std::move(layout));
    default:
      return std::make_unique<TypedRowAdder<double, double>>(left, right, std::move(layout));
  }
}

KernelImpl product_kernel(const KernelContext& context, Channels channels, int64_t extent) {
  context.require_inputs(2, context.is_tflite ? 3 : 4);
  context.require_8_or_16_bits();
  const bool as_integers = sums_integers(context, channels);
  const bool has_bare_bias = context.op.data_inputs > 2 && !is_float(context.inputs[2].type) &&
                             !context.inputs[2].is_scaled() && context.inputs[1].is_scaled();
  if (!as_integers && (context.is_fixed_point || has_bare_bias)) {
    reject("its weights must be integers with one scale, or one for each output channel");
  }
  return {.finish =
              [channels](const Tile& tile, const Values& sums) {
                return tile.context.is_fixed_point ? finish_in_fixed_point(tile, channels, sums)
                       : tile.context.op.numerics.follows_tflm
                           ? finish_as_converted(tile, channels, sums)
                           : finish_in_reals(tile, channels, sums);
              },
          .extent = extent,
          .word = context.word(as_integers),
          .rescaling = [channels](const Tile& tile) { return rescaling_of(tile, channels); }};
}

}  // namespace spillway::ops
