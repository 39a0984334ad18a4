#include "planner/firmware/layers/moves/moving.h"

#include <cstring>

#include "planner/firmware/layers/elementwise/operands.h"
#include "planner/firmware/layers/parameters.h"
#include "workloads/ops/kernel/kernel.h"
#include "workloads/ops/moves/moving.h"

namespace spillway::firmware {

namespace {

constexpr int rescaling_entries = 256;

bool awaits_its_scale(const Tensor& tensor) {
  return tensor.is_stand_in && tensor.quantization == Quantization::unknown();
}

// The reference interpreter then keeps to TFLite's integer arithmetic.
bool moves_as_tflite_does(const Graph& graph, const Operator& op) {
  const auto is_stand_in = [&graph](TensorId id) { return graph.tensors[id].is_stand_in; };
  return op.numerics.follows_tflite && std::ranges::none_of(op.inputs, is_stand_in) &&
         std::ranges::none_of(op.outputs, is_stand_in);
}

// The table comes from the reference interpreter, so it rounds as the model's own format does.
Words rescaling_table(const Graph& with_scales, const Operator& op, MoveEnds ends) {
  const ops::Kernel kernel{with_scales, op};
  const ops::KernelContext& context = kernel.context();
  std::string bytes;
  for (int byte = 0; byte < rescaling_entries; ++byte) {
    bytes.push_back(static_cast<char>(byte));
  }
  std::vector<TensorSlice> inputs(op.inputs.size());
  inputs[ends.input].region = whole({rescaling_entries});
  inputs[ends.input].values =
      decode_values(bytes, context.inputs[ends.input].type, rescaling_entries);
  const ops::Tile tile{context, Box{}, std::move(inputs)};
  bytes = encode_values(ops::converted_input(tile, ends.input, ends.output).values,
                        context.outputs[ends.output].type);
  Words words(bytes.size() / sizeof(std::int32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

Words conversion_words(const Graph& graph, const Operator& op, MoveEnds ends) {
  Words words = storage_words(graph.tensors[op.outputs[ends.output]]);
  append(words, storage_words(graph.tensors[op.inputs[ends.input]]));
  return words;
}

void choose_conversion(const Graph& graph, const Operator& op, MoveEnds ends, KernelUse& use) {
  const Tensor& from = graph.tensors[op.inputs[ends.input]];
  const Tensor& to = graph.tensors[op.outputs[ends.output]];
  const int64_t size = size_of(conversion_words(graph, op, ends));
  if (bits_of(from.type) == 8 && bits_of(to.type) == 8) {
    use.kernel = "spw_move_rescaled";
    use.parameters = {rescaling_entries / 4, [op, ends](const Graph& with_scales) {
                        return rescaling_table(with_scales, op, ends);
                      }};
    return;
  }
  if (moves_as_tflite_does(graph, op) || op.numerics.raw_inputs || op.numerics.raw_outputs) {
    reject("'{}' and '{}' differ in their types or scales, and no kernel converts them as it would",
           from.name, to.name);
  }
  use.kernel = "spw_move_converted";
  use.parameters = {size, [op, ends](const Graph& with_scales) {
                      return conversion_words(with_scales, op, ends);
                    }};
}

}  // namespace

bool changes_elements(const Graph& graph, const Operator& op, MoveEnds ends) {
  const Tensor& from = graph.tensors[op.inputs[ends.input]];
  const Tensor& to = graph.tensors[op.outputs[ends.output]];
  if (from.type != to.type) {
    return true;
  }
  const bool is_raw =
      (op.numerics.raw_inputs || !from.is_scaled()) && (op.numerics.raw_outputs || !to.is_scaled());
  if (is_raw || op.is_view) {
    return false;
  }
  if (!op.def->joins_inputs) {
    // An output that has no scale yet gets its input's, unless it is state. TFLite rescales only
    // where it joins tensors.
    if (moves_as_tflite_does(graph, op) || (awaits_its_scale(to) && to.role != TensorRole::state)) {
      return false;
    }
  }
  return awaits_its_scale(from) || awaits_its_scale(to) ||
         from.quantization.scales != to.quantization.scales ||
         from.quantization.zero_points != to.quantization.zero_points;
}

Words storage_words(const Tensor& tensor) {
  static const std::vector types{DataType::float32, DataType::int8, DataType::uint8,
                                 DataType::int16};
  if (!contains(types, tensor.type)) {
    reject("'{}' is {}, and the kernel converts only float32, int8, uint8 and int16", tensor.name,
           to_string(tensor.type));
  }
  return stored_words(tensor);
}

KernelUse move_use(const Graph& graph, const Operator& op, Footprint footprint,
                   std::optional<Box> domain, MoveEnds ends) {
  KernelUse use{.output = ends.output, .domain = std::move(domain)};
  use.inputs.push_back({ends.input, std::move(footprint)});
  if (changes_elements(graph, op, ends)) {
    choose_conversion(graph, op, ends, use);
  } else {
    use.kernel = "spw_move";
    use.parameters = fixed_parameters({bits_of(graph.tensors[op.outputs[ends.output]].type) / 8});
  }
  return use;
}

}  // namespace spillway::firmware
