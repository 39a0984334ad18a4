#include "planner/firmware/layers/plain/plain_product.h"

#include <algorithm>
#include <cmath>

#include "planner/firmware/layers/parameters.h"
#include "workloads/graph/values/contents.h"
#include "workloads/ops/kernel/kernel.h"
#include "workloads/ops/products/channel_results.h"

namespace spillway::firmware {
namespace {

void check_plain_types(const Tensor& left, const Tensor& right, const Tensor& output) {
  if (bits_of(left.type) < 8 || bits_of(right.type) < 8) {
    reject("it has 4-bit weights, and the kernels take int8 or float32");
  }
  if (is_float(left.type) && !is_float(right.type) && right.is_constant()) {
    reject(
        "it is a hybrid layer, with float activations and {} weights; quantize the whole model to "
        "int8, or keep it in float32",
        to_string(right.type));
  }
  for (const Tensor* tensor : {&left, &right, &output}) {
    if (tensor->type != DataType::int8 && tensor->type != DataType::float32) {
      reject("it has {} operands, and the kernels take int8 or float32", to_string(tensor->type));
    }
    if (tensor->type == DataType::int8 && !tensor->is_scaled()) {
      reject("'{}' holds integers with no scale", tensor->name);
    }
  }
  if (left.type != right.type || (is_float(left.type) && !is_float(output.type))) {
    reject("there is no kernel that multiplies {} by {} into {}", to_string(left.type),
           to_string(right.type), to_string(output.type));
  }
}

void check_plain_settings(const Graph& graph, const Operator& op, PlainChannels channels) {
  if (!op.numerics.unsupported_reason.empty()) {
    reject("there is no kernel for it with {}", op.numerics.unsupported_reason);
  }
  if (op.attributes.has(attr::band)) {
    reject("there is no kernel for attention's mask by position");
  }
  if (!contains(Names{"", "relu", "relu6", "clip"}, op.activation)) {
    reject("there is no kernel for its fused activation, {}", op.activation);
  }
  const Tensor& output = graph.tensors[op.outputs[0]];
  for (const TensorId id : {op.inputs[0], op.inputs[1], op.outputs[0]}) {
    const Tensor& tensor = graph.tensors[id];
    const bool is_by_channel = id == op.inputs[1] && channels.weight_axis != no_axis &&
                               tensor.quantization.axis == channels.weight_axis;
    if (tensor.is_scaled() && tensor.quantization.scales.size() > 1 && !is_by_channel) {
      reject("'{}' has several scales, which are not one for each output channel", tensor.name);
    }
  }
  const Values grid = op.attributes.get(attr::rounds_to);
  if (!grid.empty() && (!output.is_scaled() || grid[0] != output.quantization.scale())) {
    reject("it rounds its results to another scale before its activation");
  }
}

// Returns whether the bias differs from one channel to the next.
bool check_plain_bias(const Graph& graph, const Operator& op, PlainChannels channels) {
  if (op.data_inputs > 3) {
    reject("there is no kernel that also adds a tensor to its result");
  }
  if (op.data_inputs < 3) {
    return false;
  }
  const Tensor& bias = graph.tensors[op.inputs[2]];
  if (!bias.is_constant()) {
    reject("its bias is not a constant");
  }
  const Shape& output = graph.tensors[op.outputs[0]].shape;
  const int64_t count = volume(bias.shape);
  if (count != 1 && (channels.output_axis == no_axis || bias.shape.back() != count ||
                     output[channels.output_axis] != count)) {
    reject("its bias of {} is not one value for each output channel", to_string(bias.shape));
  }
  return count != 1;
}

// How many entries each list of an spw_plain_t has: one, or one for each channel.
struct PlainLists {
  static constexpr int64_t header_words = 11;

  int64_t biases = 1;
  int64_t factors = 1;
  int64_t zeros = 1;
  int64_t factor_words = 1;

  [[nodiscard]] int64_t words() const { return biases + factors * factor_words + zeros; }

  // The lists follow one another from the word `first`.
  [[nodiscard]] Words places(int64_t first) const {
    return integer_words({first, biases > 1 ? 1 : 0, first + biases, factors > 1 ? factor_words : 0,
                          first + biases + factors * factor_words, zeros > 1 ? 1 : 0});
  }
};

struct PlainResults {
  Words ending;  // The last four members of an spw_plain_t.
  Words biases;
  Words factors;
};

PlainResults plain_real_results(const ops::KernelContext& context, const Values& biases) {
  const Limits limits = context.stored_limits();
  PlainResults results{Words{1, 0, float_word(limits.min), float_word(limits.max)}};
  for (int64_t channel = 0; channel < size_of(biases); ++channel) {
    const ops::RealResult result = ops::real_result(context, channel, biases[channel]);
    results.biases.push_back(float_word(result.bias));
    results.factors.push_back(float_word(result.gain));
  }
  return results;
}

// The most that a channel's sum can be, for any input.
double largest_plain_sum(const Tensor& right, int weight_axis, int64_t channel) {
  if (!right.is_constant()) {
    return 0x1p31;
  }
  const int64_t own = weight_axis == no_axis ? 0 : channel % right.shape[weight_axis];
  const TensorSlice weights = values_of(right);
  double total = 0;
  for_each_along(weights.region, weight_axis, [&](int64_t position, int64_t index) {
    total += index == own ? std::abs(weights.values[position] - right.quantization.zero(own)) : 0;
  });
  return 255 * total;
}

// A gain that was raised must not let any input move the result by more than a step, unless the
// result saturates in any case.
bool is_raised_too_far(const ops::IntegerResult& result, double largest_sum) {
  const double factor = std::ldexp(result.multiplier.fraction, result.multiplier.exponent - 31);
  const double reach = factor * largest_sum;
  return reach > 1 && factor * static_cast<double>(std::abs(result.bias)) - reach < 255;
}

PlainResults plain_integer_results(const ops::KernelContext& context, const Values& biases,
                                   int weight_axis) {
  const Limits limits = ops::integer_result_limits(context).value();
  const double zero = context.output().quantization.zero();
  PlainResults results{
      integer_words({0, static_cast<int64_t>(zero), static_cast<int64_t>(limits.min - zero),
                     static_cast<int64_t>(limits.max - zero)})};
  for (int64_t channel = 0; channel < size_of(biases); ++channel) {
    const std::optional<ops::IntegerResult> result =
        ops::integer_result(context, channel, biases[channel]);
    if (!result || result->multiplier.exponent > 30 ||
        (result->is_raised &&
         is_raised_too_far(*result, largest_plain_sum(context.inputs[1], weight_axis, channel)))) {
      reject("the bias or the scale of its channel {} is too large for 32 bits", channel);
    }
    results.biases.push_back(integer_word(result->bias));
    append(results.factors,
           integer_words({result->multiplier.fraction, result->multiplier.exponent}));
  }
  return results;
}

Words plain_words(const ops::KernelContext& context, const PlainLists& lists, const Words& geometry,
                  int weight_axis) {
  const Values biases = ops::channel_biases(context, std::max(lists.biases, lists.factors));
  PlainResults results = is_float(context.output().type)
                             ? plain_real_results(context, biases)
                             : plain_integer_results(context, biases, weight_axis);
  results.factors.resize(lists.factors * lists.factor_words);

  Words words = lists.places(PlainLists::header_words + size_of(geometry));
  words.push_back(static_cast<std::int32_t>(context.inputs[0].quantization.zero()));
  for (const Words& more : {results.ending, geometry, results.biases, results.factors}) {
    append(words, more);
  }
  const Quantization& right = context.inputs[1].quantization;
  for (int64_t channel = 0; channel < lists.zeros; ++channel) {
    // The groups of a transposed convolution share their scales.
    const int64_t count = std::max(size_of(right.zero_points), 1);
    words.push_back(static_cast<std::int32_t>(right.zero(channel % count)));
  }
  return words;
}

}  // namespace

KernelUse plain_product_use(const Graph& graph, const Operator& op, const std::string& name,
                            PlainChannels channels, const Words& geometry) {
  const Tensor& right = graph.tensors[op.inputs[1]];
  const Tensor& output = graph.tensors[op.outputs[0]];
  check_plain_types(graph.tensors[op.inputs[0]], right, output);
  check_plain_settings(graph, op, channels);
  const bool has_biases = check_plain_bias(graph, op, channels);

  const int64_t count = channels.output_axis == no_axis ? 1 : output.shape[channels.output_axis];
  const auto varies = [&op](Key<Values> key) { return op.attributes.get(key).size() > 1; };
  const bool has_factors =
      varies(attr::gain) || (right.is_scaled() && right.quantization.scales.size() > 1);
  const std::vector<int64_t>& zeros = right.quantization.zero_points;
  const PlainLists lists{
      .biases =
          has_biases || has_factors || varies(attr::bias_gain) || varies(attr::offset) ? count : 1,
      .factors = has_factors ? count : 1,
      .zeros = std::ranges::adjacent_find(zeros, std::not_equal_to{}) != zeros.end() ? count : 1,
      .factor_words = is_float(output.type) ? 1 : 2};

  const std::string type = is_float(right.type) ? "f32" : "s8";
  KernelUse use{.kernel = fmt::format("spw_plain_{}_{}", name, type),
                .traversal = Traversal::fixed};
  if (op.rules.accumulation) {
    use.accumulate = fmt::format("spw_plain_{}_part_{}", name, type);
    use.finish = "spw_plain_finish_" + type;
  }
  use.parameters.size = PlainLists::header_words + size_of(geometry) + lists.words();
  use.parameters.make = [op, lists, geometry, channels](const Graph& with_scales) {
    return plain_words(ops::Kernel{with_scales, op}.context(), lists, geometry,
                       channels.weight_axis);
  };
  return use;
}

std::optional<std::string> plain_loop_of(const Layer& layer) {
  for (const std::string name : {"plain_conv", "plain_depthwise", "plain_matmul"}) {
    if (!layer.uses.empty() && layer.uses.front().kernel.starts_with("spw_" + name)) {
      return name;
    }
  }
  return std::nullopt;
}

}  // namespace spillway::firmware
