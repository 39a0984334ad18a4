#include "planner/firmware/layers/parameters.h"

#include <bit>
#include <utility>

#include "workloads/graph/attribute_keys.h"
#include "workloads/ops/axes.h"
#include "workloads/ops/kernel/fixed_point.h"

namespace spillway::firmware {

std::int32_t integer_word(int64_t value) {
  if (!std::in_range<std::int32_t>(value)) {
    reject("it needs the number {}, and the kernels have only 32 bits", value);
  }
  return static_cast<std::int32_t>(value);
}

Words integer_words(const Shape& values) {
  Words words(values.size());
  std::ranges::transform(values, words.begin(), integer_word);
  return words;
}

std::int32_t float_word(double value) {
  return std::bit_cast<std::int32_t>(static_cast<float>(value));
}

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words multiplier_words(double factor) {
  const ops::Multiplier multiplier = ops::Multiplier::of(factor);
  if (multiplier.exponent > 30) {
    reject("its scales differ by a factor of {:g}, which is too large for 32 bits", factor);
  }
  return integer_words({multiplier.fraction, multiplier.exponent});
}

Axes image_axes_of(const Graph& graph, const Operator& op) {
  const int rank = graph.tensors[op.inputs.front()].rank();
  const int channel = ops::normalised_axis(op.attributes.get(attr::channel_axis, 1), rank);
  const std::vector<int> spatial = ops::axes_except(rank, {0, channel});
  if (spatial.size() > 2) {
    reject("the kernels have no three-dimensional windows");
  }
  return {spatial.front(), spatial.size() > 1 ? spatial.back() : no_axis, channel};
}

// The footprint holds the stride, the span and the padding.
Words window_words(const Graph& graph, const Operator& op, const Shape& kernel,
                   bool is_transposed) {
  const Axes axes = image_axes_of(graph, op);
  Words words;
  for (const int role : {0, 1}) {
    if (axes[role] == no_axis) {
      append(words, {1, 1, 1, 1, 0});
      continue;
    }
    const AxisMap& map = op.rules.inputs.front()[axes[role]];
    const int64_t taps = kernel[role];
    const int64_t reach = map.high - map.low + map.divisor - 1;
    append(words,
           integer_words({graph.tensors[op.inputs.front()].shape[axes[role]], taps,
                          is_transposed ? map.divisor : map.step, taps > 1 ? reach / (taps - 1) : 1,
                          is_transposed ? map.high : -map.low}));
  }
  return words;
}

}  // namespace spillway::firmware
