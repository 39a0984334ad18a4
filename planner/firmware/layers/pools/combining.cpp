#include "planner/firmware/layers/pools/combining.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planner/firmware/layers/elementwise/operands.h"
#include "planner/firmware/layers/parameters.h"
#include "workloads/ops/operator_def.h"
#include "workloads/ops/reductions/reductions.h"

namespace spillway::firmware {

namespace {

// With `kernel_divides`, the kernel divides by the number of values itself.
struct Averaging {
  int64_t values = 1;
  bool averages = false;
  bool kernel_divides = false;
};

// Other formats want the nearest step, so the factor gives spare bits that a division rounds off.
Words nearest_step_words(double ratio, const Averaging& how) {
  const auto values = static_cast<double>(how.values);
  const double factor = how.averages && !how.kernel_divides ? ratio / values : ratio;
  const double largest = std::max(255 * values * factor, how.kernel_divides ? values : 1);
  const int spare_bits = std::min(29 - std::ilogb(largest) - 1, 16);
  if (spare_bits < 1) {
    reject("its sums of {} values do not fit in 32 bits at its output's scale", how.values);
  }
  Words words = multiplier_words(std::ldexp(factor, spare_bits));
  append(words, {1 << spare_bits, 1});
  return words;
}

// An spw_average_t.
Words average_words(const ops::KernelContext& context, const Averaging& how) {
  const Tensor& input = context.inputs[0];
  const double ratio = input.quantization.scale() / context.output().quantization.scale();
  Words words{flip_word(input), level_of(input, input.quantization.zero())};
  Words output = levels_words(context);
  if (!context.is_fixed_point) {
    append(words, nearest_step_words(ratio, how));
  } else if (how.kernel_divides) {
    // TFLite's pool rounds the mean of the stored values, whatever the scales.
    words.back() = level_of(input, 0);
    output.front() = level_of(context.output(), 0);
    append(words, {-1, 0, 1, 0});
  } else {
    multiplier_words(ratio);
    const ops::Multiplier factor =
        ops::divided(ops::Multiplier::of(ratio), how.averages ? how.values : 1);
    append(words, integer_words({factor.fraction, factor.exponent, 1, 0}));
  }
  append(words, output);
  return words;
}

bool extreme_changes_scale(const ops::KernelContext& context) {
  const Tensor& input = context.inputs[0];
  const Tensor& output = context.output();
  if (input.is_stand_in || output.is_stand_in) {
    // A max pool is given its input's scale. Others get their own, which is not known yet.
    return !input.is_stand_in || !output.is_stand_in || !context.op.def->picks_maximum ||
           output.role == TensorRole::state;
  }
  return !context.is_fixed_point &&
         (input.type != output.type || uniform_scale(input) != uniform_scale(output));
}

// An spw_extreme_t, and any table.
Words extreme_words(const ops::KernelContext& context, bool is_smallest, bool has_table) {
  const Tensor& input = context.inputs[0];
  const std::int32_t flip = is_smallest ? ~flip_word(input) : flip_word(input);
  Words words = has_table || is_smallest ? Words{0, 0, 255, 0} : levels_words(context);
  words.back() = flip;
  words.push_back(has_table ? 1 : 0);
  if (has_table) {
    append(words, byte_table_words(input.type, [&](TensorSlice stored) {
             return context.stored(to_real(input, std::move(stored)));
           }));
  }
  return words;
}

// An spw_real_pool_t.
Words real_pool_words(const ops::KernelContext& context, Combination combination) {
  const Limits all = limits_of(DataType::float32);
  Words words = combination == Combination::largest    ? Words{1, float_word(all.min)}
                : combination == Combination::smallest ? Words{2, float_word(all.max)}
                                                       : Words{0, float_word(0)};
  append(words, stored_words(context.inputs[0]));
  append(words, real_output_words(context));
  return words;
}

}  // namespace

Combiner combiner_for(const Operator& op, const ops::KernelContext& context,
                      Combination combination, int64_t values, bool slides) {
  const bool averages = combination == Combination::average;
  if (!has_levels(context.inputs[0]) || !has_levels(context.output())) {
    require_real_operands(context, 1);
    return {"spw_real_pool", "spw_real_reduce", averages,
            parameters_from_context(op, 2 + stored_size + real_output_size,
                                    [combination](const ops::KernelContext& scaled) {
                                      return real_pool_words(scaled, combination);
                                    })};
  }
  if (averages || combination == Combination::sum) {
    if (values >= 1 << 23) {
      reject("its sums of {} values do not fit in 32 bits", with_commas(values));
    }
    const bool is_tflite_pool = context.is_fixed_point && op.def->category == ops::Category::pool;
    const Averaging how{values, averages, slides || is_tflite_pool};
    return {"spw_average_pool", "spw_mean", how.kernel_divides,
            parameters_from_context(op, 6 + levels_size, [how](const ops::KernelContext& scaled) {
              return average_words(scaled, how);
            })};
  }
  const bool has_table = extreme_changes_scale(context);
  return {"spw_max_pool", "spw_extreme", false,
          parameters_from_context(op, levels_size + 1 + (has_table ? byte_table_size : 0),
                                  [=](const ops::KernelContext& scaled) {
                                    return extreme_words(
                                        scaled, combination == Combination::smallest, has_table);
                                  })};
}

}  // namespace spillway::firmware
