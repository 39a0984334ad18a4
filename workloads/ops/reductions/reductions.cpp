// Reductions, which take the attributes `axes` and `keep_dims`, and global pools, which take
// `channel_axis`. All but `arg_max` and `arg_min` can take their input a part at a time.
#include "workloads/ops/reductions/reductions.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "workloads/ops/families.h"
#include "workloads/ops/kernel/fixed_point.h"
#include "workloads/ops/reductions/spans.h"
#include "workloads/ops/windows/window.h"

namespace spillway::ops {
namespace {

// The simple operations of `cost` are for each element read, and the special ones for each result.
Inference infer_reduction(const Call& call, Category category, ElementCost cost, bool folds) {
  const bool is_pool = category == Category::global_pool;
  const bool keep_dims = is_pool || call.get(attr::keep_dims);
  const std::vector<int> axes = is_pool
                                    ? image_axes(call).spatial
                                    : normalised_axes(call.get(attr::axes), call.input(0).rank());
  const Shape& input = call.shape();
  Shape output;
  Footprint footprint = all_of(input);
  int64_t reduced = 1;
  for (int axis = 0; axis < size_of(input); ++axis) {
    if (!contains(axes, axis)) {
      footprint[axis] = same_as(size_of(output));
      output.push_back(input[axis]);
      continue;
    }
    reduced *= input[axis];
    if (keep_dims) {
      output.push_back(1);
    }
  }
  Inference result =
      splittable(output, {footprint},
                 per_element(KernelClass::pooling, reduced * cost.simple_ops, cost.special_ops));
  if (category == Category::arg_reduction) {
    result.types = {DataType::int64};
  } else if (!axes.empty()) {
    const int cut = longest_axis(input, axes);
    result.rules.accumulation = {.extent = input[cut], .cut_axes = {cut}};
  }
  result.folds = folds && volume(output) == 1 && reduced > 0;
  return result;
}

double add_value(double sum, double value) {
  return sum + value;
}

double add_square(double sum, double value) {
  return sum + value * value;
}

struct Reduction {
  double start = 0;
  double (*add)(double total, double value) = nullptr;
  double (*result)(double total) = [](double total) { return total; };
};

Spans reduced_spans(const Tile& tile, Range part) {
  const Shape& shape = tile.context.inputs[0].shape;
  const std::vector<int> axes = reduced_axes(tile.context);
  Box kept = tile.region;
  for (std::size_t i = 0; kept.size() < shape.size(); ++i) {
    kept.insert(kept.begin() + axes[i], Range{});
  }
  return {tile.inputs[0], shape, axes, kept, part};
}

// Returns a kernel that lacks only `finish`. With `is_raw` it sums stored values, not real ones.
KernelImpl accumulating(const KernelContext& context, const Reduction& reduction, bool is_raw) {
  const DataType word = context.word(is_raw);
  const auto add = [reduction](std::span<double> sum, const Values& plane, int64_t index) {
    sum[0] = index == 0 ? reduction.start : sum[0];
    for (const double value : plane) {
      sum[0] = reduction.add(sum[0], value);
    }
  };
  if (volume(context.inputs[0].shape) == 0) {
    reject("there is no kernel for it with an empty input");
  }
  return {.accumulate =
              [=](const Tile& tile, Range part, Values& sums) {
                add_planes(is_raw ? tile.inputs[0] : tile.real(), reduced_spans(tile, part), part,
                           word, add, sums);
              },
          .extent = Spans::cut_extent(context.inputs[0].shape, reduced_axes(context)),
          .word = word};
}

TensorSlice finish_total(const Tile& tile, Values sums, bool is_raw, bool averages) {
  const KernelContext& context = tile.context;
  const double count = Spans::count(context.inputs[0].shape, reduced_axes(context));
  const Quantization& input = context.inputs[0].quantization;
  if (!context.is_fixed_point) {
    for (double& sum : sums) {
      sum = (is_raw ? (sum - input.zero() * count) * input.scale() : sum) / (averages ? count : 1);
    }
    return context.stored({tile.region, std::move(sums)});
  }
  const Quantization& output = context.output().quantization;
  const Multiplier multiplier = divided(Multiplier::of(input.scale() / output.scale()),
                                        averages ? static_cast<int64_t>(count) : 1);
  const Limits limits = context.stored_limits();
  for (double& sum : sums) {
    const int64_t steps = multiplier.times(static_cast<int64_t>(sum - input.zero() * count));
    sum = limits.clamp(static_cast<double>(steps) + output.zero());
  }
  return {tile.region, std::move(sums)};
}

KernelFactory total_kernel(bool averages) {
  return [averages](const KernelContext& context) {
    context.require_8_or_16_bits();
    const Tensor& input = context.inputs[0];
    constexpr double max_in_32_bits = 1 << 23;
    const bool is_raw = context.is_fixed_point ||
                        (uniform_scale(input) && bits_of(input.type) <= 8 &&
                         Spans::count(input.shape, reduced_axes(context)) < max_in_32_bits);
    KernelImpl impl = accumulating(context, {0, add_value}, is_raw);
    impl.finish = [=](const Tile& tile, const Values& sums) {
      return finish_total(tile, sums, is_raw, averages);
    };
    return impl;
  };
}

// A reduction that only `picks` a value can work on TFLite's integers as they are.
KernelFactory reducing_kernel(const Reduction& reduction, bool picks = false) {
  return [=](const KernelContext& context) {
    picks ? context.require_8_or_16_bits() : context.refuse_fixed_point();
    KernelImpl impl = accumulating(context, reduction, context.is_fixed_point);
    impl.finish = [reduction](const Tile& tile, Values sums) {
      std::transform(sums.begin(), sums.end(), sums.begin(), reduction.result);
      TensorSlice result{tile.region, std::move(sums)};
      return tile.context.is_fixed_point ? result : tile.context.stored(std::move(result));
    };
    return impl;
  };
}

// Of equal values the first wins, or with `last` the last.
KernelFactory arg_extreme_kernel(double sign) {
  return [sign](const KernelContext& context) {
    if (context.axes().size() != 1 || volume(context.inputs[0].shape) == 0) {
      reject("it needs one axis, which must not be empty");
    }
    return one_output([sign](const Tile& tile) {
      const TensorSlice input = tile.real();
      const Spans spans =
          reduced_spans(tile, {0, tile.context.inputs[0].shape[tile.context.axes()[0]]});
      const bool takes_last = tile.context.get(attr::last);
      TensorSlice result{tile.region};
      for (const int64_t start : spans.starts) {
        const auto value = [&](int index) {
          return sign * input.values[start + spans.planes[index]];
        };
        int best = 0;
        for (int index = 1; index < size_of(spans.planes); ++index) {
          if (value(index) > value(best) || (takes_last && value(index) == value(best))) {
            best = index;
          }
        }
        result.values.push_back(best);
      }
      return result;
    });
  };
}

OperatorDef reduction_def(const OperatorNames& names, Category category,
                          const KernelFactory& kernel, ElementCost cost, bool folds = false) {
  const auto infer = [=](const Call& call) { return infer_reduction(call, category, cost, folds); };
  return define(names, infer, kernel, {.category = category, .keeps_layout = true});
}

// The reductions that TFLite lacks share a type.
OperatorDef reduce_norm_def(const OperatorNames& names, const Reduction& reduction) {
  OperatorDef def = reduction_def(names, Category::reduction, reducing_kernel(reduction), {2, 1});
  def.type = "reduce_norm";
  def.converts_to_float = true;
  return def;
}

}  // namespace

std::vector<int> reduced_axes(const KernelContext& context) {
  const Category category = context.op.def->category;
  return category == Category::pool || category == Category::global_pool
             ? axes_except(context.inputs[0].rank(), {0, context.axis(attr::channel_axis, 1)})
             : context.axes();
}

Multiplier divided(Multiplier multiplier, int64_t count) {
  const int bits = std::min(
      {63 - std::countl_zero(static_cast<std::uint64_t>(count)), 32, 31 + multiplier.exponent});
  return {(multiplier.fraction << bits) / count, multiplier.exponent - bits};
}

KernelImpl whole_average_pool_kernel(const KernelContext& context) {
  KernelImpl impl = total_kernel(true)(context);
  if (context.is_fixed_point) {
    // TFLite's pool keeps its input's scale, and rounds the mean of the stored values.
    impl.finish = [](const Tile& tile, Values sums) {
      const double count = Spans::count(tile.context.inputs[0].shape, reduced_axes(tile.context));
      const Limits limits = tile.context.stored_limits();
      for (double& sum : sums) {
        sum = limits.clamp(std::round(sum / count));
      }
      return TensorSlice{tile.region, std::move(sums)};
    };
  }
  return impl;
}

Family reduction_family() {
  const Limits all = limits_of(DataType::float32);
  const KernelFactory largest =
      reducing_kernel({all.min, [](double a, double b) { return std::max(a, b); }}, true);
  const KernelFactory smallest =
      reducing_kernel({all.max, [](double a, double b) { return std::min(a, b); }}, true);
  return {
      reduction_def({.name = "global_max_pool",
                     .onnx = {"GlobalMaxPool"},
                     .yaml = true,
                     .converts_to = "REDUCE_MAX"},
                    Category::global_pool, largest, {1, 0}),
      reduction_def({.name = "global_average_pool",
                     .onnx = {"GlobalAveragePool"},
                     .yaml = true,
                     .converts_to = "MEAN"},
                    Category::global_pool, total_kernel(true), {1, 1}),
      reduction_def(
          {.name = "reduce_mean", .onnx = {"ReduceMean"}, .tflite = {"MEAN"}, .yaml = true},
          Category::reduction, total_kernel(true), {1, 1}),
      reduction_def({.name = "reduce_sum", .onnx = {"ReduceSum"}, .tflite = {"SUM"}, .yaml = true},
                    Category::reduction, total_kernel(false), {1, 0}, /*folds=*/true),
      reduction_def({.name = "reduce_prod", .onnx = {"ReduceProd"}, .tflite = {"REDUCE_PROD"}},
                    Category::reduction,
                    reducing_kernel({1, [](double a, double b) { return a * b; }}), {1, 0},
                    /*folds=*/true),
      reduction_def({.name = "reduce_max",
                     .onnx = {"ReduceMax"},
                     .tflite = {"REDUCE_MAX", "REDUCE_ANY"},
                     .yaml = true},
                    Category::reduction, largest, {1, 0}, /*folds=*/true),
      reduction_def(
          {.name = "reduce_min", .onnx = {"ReduceMin"}, .tflite = {"REDUCE_MIN", "REDUCE_ALL"}},
          Category::reduction, smallest, {1, 0}, /*folds=*/true),
      reduce_norm_def({.name = "reduce_l1", .onnx = {"ReduceL1"}},
                      {0, [](double sum, double value) { return sum + std::abs(value); }}),
      reduce_norm_def({.name = "reduce_l2", .onnx = {"ReduceL2"}},
                      {0, add_square, [](double sum) { return std::sqrt(sum); }}),
      reduce_norm_def({.name = "reduce_sum_square", .onnx = {"ReduceSumSquare"}}, {0, add_square}),
      reduce_norm_def({.name = "reduce_log_sum", .onnx = {"ReduceLogSum"}},
                      {0, add_value, [](double sum) { return std::log(sum); }}),
      reduction_def({.name = "arg_max", .onnx = {"ArgMax"}, .tflite = {"ARG_MAX"}},
                    Category::arg_reduction, arg_extreme_kernel(1), {2, 0}),
      reduction_def({.name = "arg_min", .onnx = {"ArgMin"}, .tflite = {"ARG_MIN"}},
                    Category::arg_reduction, arg_extreme_kernel(-1), {2, 0}),
  };
}

}  // namespace spillway::ops
