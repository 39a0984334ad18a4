#include "planner/firmware/layers/convolution/records.h"

#include <algorithm>
#include <cmath>

#include "planner/firmware/layers/parameters.h"
#include "workloads/graph/values/contents.h"
#include "workloads/ops/kernel/kernel.h"
#include "workloads/ops/products/channel_results.h"

namespace spillway::firmware {

namespace {

constexpr int64_t product_head_words = 18;
constexpr int64_t record_words = 3;
constexpr int64_t result_table_words = 64;

// `total` and `magnitude` are the sums of the channel's weights and of their absolute values.
Words channel_record(const ops::KernelContext& context, int64_t channel, double bias, double total,
                     double magnitude) {
  const std::optional<ops::IntegerResult> result = ops::integer_result(context, channel, bias);
  if (!result || result->multiplier.exponent > 30) {
    reject("the bias or the scale of its channel {} is too large for 32 bits", channel);
  }
  const ops::Multiplier& multiplier = result->multiplier;
  // A gain that was raised must not let any input move the result by more than a step, unless the
  // result saturates in any case.
  const double factor = std::ldexp(multiplier.fraction, multiplier.exponent - 31);
  const double reach = 255 * magnitude * factor;
  if (result->is_raised && reach > 1 &&
      factor * std::abs(static_cast<double>(result->bias)) - reach < 255) {
    reject("the bias of its channel {} is too large beside its scale for 32 bits", channel);
  }
  // Sums wrap round, so the bias may too.
  const auto folded = static_cast<std::int32_t>(
      result->bias - std::llround(context.inputs[0].quantization.zero() * total));
  // The kernels need a fraction of at least a half. This factor too turns any sum into zero.
  return multiplier.fraction == 0
             ? Words{folded, 1 << 30, -31}
             : integer_words({folded, multiplier.fraction, multiplier.exponent});
}

Words result_table(const Values& table) {
  std::vector<std::uint32_t> packed(result_table_words);
  for (std::size_t index = 0; index < table.size(); ++index) {
    const std::uint32_t byte = static_cast<std::uint8_t>(static_cast<int>(table[index]));
    packed[index / 4] |= byte << (8 * (index % 4));
  }
  return {packed.begin(), packed.end()};
}

Words int8_product_words(const ops::KernelContext& context, const ProductForm& form) {
  Values totals(form.channels);
  Values magnitudes(form.channels);
  const TensorSlice weights = values_of(context.inputs[1]);
  for_each_along(weights.region, form.filter_axis, [&](int64_t position, int64_t channel) {
    totals[channel] += weights.values[position];
    magnitudes[channel] += std::abs(weights.values[position]);
  });

  const std::optional<ops::ResultTable> table = ops::integer_result_table(context);
  const std::optional<Limits> limits =
      table ? limits_of(DataType::int8) : ops::integer_result_limits(context);
  if (!limits) {
    reject("it rounds to another scale of more than 8 bits before its activation");
  }
  Words words =
      integer_words({std::llround(context.inputs[0].quantization.zero()),
                     std::llround(table ? table->zero : context.output().quantization.zero()),
                     std::llround(limits->min), std::llround(limits->max),
                     table ? product_head_words + record_words * form.channels : 0,
                     form.group_outputs, form.flat_run, form.pixels});
  append(words, form.window);
  const Values biases = ops::channel_biases(context, form.channels);
  for (int64_t channel = 0; channel < form.channels; ++channel) {
    append(words,
           channel_record(context, channel, biases[channel], totals[channel], magnitudes[channel]));
  }
  // The size is settled before the scales are known, so the table's room may go unused.
  if (context.op.attributes.has(attr::rounds_to)) {
    append(words, result_table(table ? table->outputs : Values{}));
  }
  return words;
}

}  // namespace

bool is_symmetric_int8_product(const Graph& graph, const Operator& op) {
  const auto is_int8 = [&graph](TensorId id) {
    return graph.tensors[id].type == DataType::int8 && graph.tensors[id].is_scaled();
  };
  const Tensor& filter = graph.tensors[op.inputs[1]];
  return is_int8(op.inputs[0]) && is_int8(op.inputs[1]) && is_int8(op.outputs[0]) &&
         filter.is_constant() && volume(filter.shape) > 0 &&
         std::ranges::all_of(filter.quantization.zero_points,
                             [](int64_t zero) { return zero == 0; });
}

Parameters product_parameters(const Graph& graph, const Operator& op, const ProductForm& form) {
  const Tensor& input = graph.tensors[op.inputs[0]];
  const Quantization& of_filter = graph.tensors[op.inputs[1]].quantization;
  const Tensor& output = graph.tensors[op.outputs[0]];
  if (!op.numerics.unsupported_reason.empty()) {
    reject("there is no kernel for it with {}", op.numerics.unsupported_reason);
  }
  if (input.quantization.scales.size() > 1 || output.quantization.scales.size() > 1) {
    reject("its input and its output must each have just one scale");
  }
  if (op.data_inputs > 3 || op.attributes.has(attr::block_scales) ||
      op.attributes.has(attr::band)) {
    reject("the kernels take only an input, weights and a bias");
  }
  if (!contains(Names{"", "relu", "relu6", "clip"}, op.activation)) {
    reject("there is no kernel for its fused activation, {}", op.activation);
  }
  if (of_filter.scales.size() > 1 &&
      (of_filter.axis == no_axis || of_filter.axis != form.filter_axis)) {
    reject("its weights need one scale, or one for each output channel");
  }
  if (op.data_inputs > 2) {
    const Tensor& bias = graph.tensors[op.inputs[2]];
    const int64_t count = volume(bias.shape);
    if (!bias.is_constant() ||
        (count != 1 && (count != form.channels || bias.shape.back() != count))) {
      reject("its bias must be a constant with one value, or one for each output channel");
    }
  }

  Operator as_tflm = op;
  as_tflm.numerics.follows_tflm = true;
  const int64_t table = op.attributes.has(attr::rounds_to) ? result_table_words : 0;
  return {product_head_words + record_words * form.channels + table,
          [as_tflm = std::move(as_tflm), form](const Graph& with_scales) {
            return int8_product_words(ops::Kernel{with_scales, as_tflm}.context(), form);
          }};
}

}  // namespace spillway::firmware
