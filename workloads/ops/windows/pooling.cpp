// Pools, which take the attributes of window.h and `kernel`. Each output element comes from a
// window of its own channel. The global pools are among the reductions.
#include <algorithm>
#include <cmath>
#include <limits>

#include "workloads/ops/families.h"
#include "workloads/ops/reductions/reductions.h"
#include "workloads/ops/windows/sliding.h"

namespace spillway::ops {
namespace {

Inference infer_pool(const Call& call, int64_t simple_ops, int64_t special_ops) {
  const Shape kernel = call.get(attr::kernel);
  Inference result = slide(call, kernel);
  result.rules.work = per_element(KernelClass::pooling, simple_ops * volume(kernel), special_ops);
  if (call.get(attr::indices)) {
    result.shapes.resize(2, Shape{result.shapes[0]});
    result.types = {call.input(0).type, DataType::int64};
    result.rules.outputs.assign(2, one_to_one(call.input(0).rank()));
  }
  return result;
}

// TFLite has no global pool, and writes one as a window that is the whole image.
Inference infer_average_pool(const Call& call) {
  Inference result = infer_pool(call, 1, 1);
  const std::vector<int> spatial = image_axes(call).spatial;
  const auto is_spanned = [&](std::size_t i) {
    const AxisMap& map = result.rules.inputs[0][spatial[i]];
    const int64_t extent = call.shape()[spatial[i]];
    return result.shapes[0][spatial[i]] == 1 && map.low == 0 && map.high == extent - 1 &&
           call.get(attr::kernel)[i] == extent;
  };
  for (std::size_t i = 0; i < spatial.size(); ++i) {
    if (!is_spanned(i)) {
      return result;
    }
  }
  const int cut = longest_axis(call.shape(), spatial);
  result.rules.accumulation = {.extent = call.shape()[cut], .cut_axes = {cut}};
  return result;
}

// Gives a result from the values in a window, and from the window's size with its padding.
using Pooling = std::function<double(const Values& window, double padded_count)>;

KernelImpl pool_kernel(const KernelContext& context, const Pooling& pooling) {
  context.require_8_or_16_bits();
  if (context.outputs.size() > 1) {
    reject("there is no kernel for it with the places of the maxima as an output");
  }
  return one_output(
      [sliding = Sliding{context, context.get(attr::kernel)}, pooling](const Tile& tile) {
        const bool is_raw = tile.context.is_fixed_point;
        const TensorSlice image = is_raw ? tile.inputs[0] : tile.real();
        TensorSlice result{tile.region, Values(volume(tile.region))};
        const int axis = sliding.channel_axis();
        const Shape from = image.offsets(axis, tile.region[axis]);
        const Shape to = result.offsets(axis, tile.region[axis]);
        Values window;
        sliding.for_each_place(tile, [&](const Sliding::Place& place) {
          window.resize(place.taps.size());
          for (std::size_t channel = 0; channel < from.size(); ++channel) {
            for (std::size_t tap = 0; tap < window.size(); ++tap) {
              window[tap] = image.values[from[channel] + place.taps[tap].offset];
            }
            result.values[place.output + to[channel]] =
                pooling(window, static_cast<double>(place.padded_taps));
          }
        });
        if (!is_raw) {
          return tile.context.stored(std::move(result));
        }
        const Limits limits = tile.context.stored_limits();
        for (double& value : result.values) {
          value = limits.clamp(std::round(value));
        }
        return result;
      });
}

KernelImpl max_pool_kernel(const KernelContext& context) {
  return pool_kernel(context, [](const Values& window, double /*padded_count*/) {
    return window.empty() ? std::numeric_limits<float>::lowest()
                          : *std::max_element(window.begin(), window.end());
  });
}

KernelImpl average_pool_kernel(const KernelContext& context) {
  if (context.op.rules.accumulation) {
    return whole_average_pool_kernel(context);
  }
  return pool_kernel(context, [counts_padding = context.get(attr::count_include_pad)](
                                  const Values& window, double padded_count) {
    double sum = 0;
    for (const double value : window) {
      sum += value;
    }
    return sum / std::max<double>(counts_padding ? padded_count : size_of(window), 1);
  });
}

// With `averages`, the root is of the mean and not of the sum.
KernelImpl lp_pool_kernel(const KernelContext& context) {
  context.refuse_fixed_point();
  return pool_kernel(context,
                     [p = context.get(attr::p, 2.0), averages = context.get(attr::averages)](
                         const Values& window, double /*padded_count*/) {
                       double sum = 0;
                       for (const double value : window) {
                         sum += std::pow(std::abs(value), p);
                       }
                       return std::pow(averages ? sum / size_of(window) : sum, 1 / p);
                     });
}

}  // namespace

Family pooling_family() {
  return {
      define({.name = "max_pool", .onnx = {"MaxPool"}, .tflite = {"MAX_POOL_2D"}, .yaml = true},
             [](const Call& call) { return infer_pool(call, 1, 0); }, max_pool_kernel,
             {.category = Category::pool, .keeps_layout = true, .picks_maximum = true}),
      define({.name = "average_pool",
              .onnx = {"AveragePool"},
              .tflite = {"AVERAGE_POOL_2D"},
              .yaml = true},
             infer_average_pool, average_pool_kernel,
             {.category = Category::pool, .keeps_layout = true}),
      define({.name = "lp_pool", .onnx = {"LpPool"}, .tflite = {"L2_POOL_2D"}},
             [](const Call& call) { return infer_pool(call, 2, 2); }, lp_pool_kernel,
             {.category = Category::pool, .keeps_layout = true}),
  };
}

}  // namespace spillway::ops
