#include "planner/firmware/layers/elementwise/operands.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <utility>

#include "planner/firmware/layers/parameters.h"
#include "workloads/ops/kernel/kernel.h"
#include "workloads/ops/operator_def.h"

namespace spillway::firmware {

namespace {

// The order is that of SPW_AS_FLOAT32 and the rest.
constexpr std::array stored_types{DataType::float32, DataType::float16, DataType::int8,
                                  DataType::uint8,   DataType::int16,   DataType::int32};

std::vector<Tensor> with_some_scale(const Graph& graph, const std::vector<TensorId>& ids) {
  std::vector<Tensor> tensors;
  for (const TensorId id : ids) {
    Tensor& tensor = tensors.emplace_back(graph.tensors[id]);
    if (tensor.is_stand_in && tensor.quantization == Quantization::unknown()) {
      tensor.quantization.scales = {1};
    }
  }
  return tensors;
}

// The real numbers that a fused activation lets through, or that the operator itself does.
Limits real_bounds(ops::KernelContext context) {
  const Limits all = limits_of(DataType::float32);
  if (context.op.def->is_clamp) {
    const Values range = context.get(attr::range, Values{0, all.max});
    return {range.at(0), range.at(1)};
  }
  context.outputs.front().type = DataType::float32;
  return context.stored_limits();
}

}  // namespace

ops::KernelContext reference_context(const Graph& graph, const Operator& op) {
  if (op.activation == "tanh" || op.attributes.has(attr::band)) {
    reject("its kernel can clamp the results, but do nothing else to them");
  }
  Operator as_in_tflm = op;
  as_in_tflm.numerics.follows_tflm = op.numerics.follows_tflite;
  try {
    return ops::Kernel{as_in_tflm, with_some_scale(graph, op.inputs),
                       with_some_scale(graph, op.outputs), arithmetic_type(graph, op)}
        .context();
  } catch (const InputError& error) {
    // The reference kernel names the operator first, and so will our caller.
    const std::string_view text = error.what();
    const std::size_t end_of_name = text.find("): ", op.name.size());
    reject("{}", end_of_name == std::string_view::npos ? text : text.substr(end_of_name + 3));
  }
}

Parameters parameters_from_context(const Operator& op, int64_t size,
                                   std::function<Words(const ops::KernelContext&)> make) {
  return {size, [kept = std::make_shared<const Operator>(op),
                 make = std::move(make)](const Graph& with_scales) {
            return at_place(describe(*kept),
                            [&] { return make(reference_context(with_scales, *kept)); });
          }};
}

bool has_levels(const Tensor& tensor) {
  return (tensor.type == DataType::int8 || tensor.type == DataType::uint8) &&
         tensor.quantization.scales.size() == 1;
}

std::int32_t level_of(const Tensor& tensor, double stored) {
  return static_cast<std::int32_t>(stored - limits_of(tensor.type).min);
}

std::int32_t flip_word(const Tensor& tensor) {
  return tensor.type == DataType::int8 ? std::bit_cast<std::int32_t>(0x80808080U) : 0;
}

Words levels_words(const ops::KernelContext& context) {
  const Tensor& output = context.output();
  const Limits limits = context.stored_limits();
  return {level_of(output, output.quantization.zero()), level_of(output, limits.min),
          level_of(output, limits.max), flip_word(output)};
}

Words byte_table_words(DataType input, const std::function<TensorSlice(TensorSlice)>& function) {
  constexpr int entries = 256;
  TensorSlice values{whole({entries})};
  for (int byte = 0; byte < entries; ++byte) {
    values.values.push_back(input == DataType::int8 ? static_cast<std::int8_t>(byte) : byte);
  }
  const std::string bytes = encode_values(function(std::move(values)).values, DataType::uint8);
  Words words(byte_table_size);
  std::memcpy(words.data(), bytes.data(), entries);
  return words;
}

void require_real_operands(const ops::KernelContext& context, int inputs) {
  if (context.is_fixed_point) {
    reject("no kernel rounds as TFLite's does from {} to {}", to_string(context.inputs[0].type),
           to_string(context.output().type));
  }
  const Tensor& output = context.output();
  if (output.type != DataType::float32 && (!output.is_scaled() || bits_of(output.type) > 16)) {
    reject("its kernels write float32, or scaled integers of 8 or 16 bits, but '{}' is {}",
           output.name, to_string(output.type));
  }
  for (int position = 0; position <= inputs; ++position) {
    stored_words(position < inputs ? context.inputs[position] : output);
  }
}

Words stored_words(const Tensor& tensor) {
  const auto* type = std::ranges::find(stored_types, tensor.type);
  if (type == stored_types.end()) {
    reject("its kernels cannot take '{}', which is {}", tensor.name, to_string(tensor.type));
  }
  const Quantization& quantization = tensor.quantization;
  if (quantization.scales.size() > 1) {
    reject("its kernels take one scale for a tensor, but '{}' has {}", tensor.name,
           quantization.scales.size());
  }
  return {integer_word(type - stored_types.begin()),
          integer_word(static_cast<int64_t>(quantization.zero())),
          float_word(tensor.is_scaled() ? quantization.scale() : 1)};
}

Words real_output_words(const ops::KernelContext& context) {
  const Limits bounds = real_bounds(context);
  const Values grid = context.get(attr::rounds_to, Values{0, 0, 0});
  Words words = stored_words(context.output());
  append(words, {context.is_tflite ? 0 : 1, float_word(bounds.min), float_word(bounds.max),
                 float_word(grid[0]), integer_word(static_cast<int64_t>(grid[1])),
                 integer_word(static_cast<int64_t>(grid[2]))});
  return words;
}

}  // namespace spillway::firmware
