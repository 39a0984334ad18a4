#include "planner/firmware/layers/rewrites/additions.h"

#include "planner/firmware/layers/layer.h"
#include "workloads/graph/values/contents.h"
#include "workloads/ops/registry.h"

namespace spillway::firmware {

bool has_layer(const Graph& graph, const Operator& op) {
  try {
    layer_of(graph, op);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

TensorId add_twin(Graph& graph, TensorId model, DataType type, const Quantization& quantization) {
  const Tensor& like = graph.tensors[model];
  Tensor twin{.name = fmt::format("{}:{}", like.name, to_string(type)),
              .shape = like.shape,
              .type = type,
              .role = like.is_constant() ? TensorRole::constant : TensorRole::activation,
              .quantization = quantization,
              .channel_axis = like.channel_axis,
              .is_stand_in = like.is_stand_in};
  while (std::ranges::find(graph.tensors, twin.name, &Tensor::name) != graph.tensors.end()) {
    twin.name += '\'';
  }
  graph.tensors.push_back(std::move(twin));
  return size_of(graph.tensors) - 1;
}

Operator elementwise_operator(const Graph& graph, const std::string& definition,
                              const std::vector<TensorId>& inputs, TensorId output,
                              const Attributes& attributes) {
  const ops::OperatorDef& def = ops::operator_def(definition);
  Operator op;
  op.name = fmt::format("{}:{}", graph.tensors[output].name, definition);
  op.def = &def;
  op.type = def.type;
  op.inputs = inputs;
  op.data_inputs = size_of(inputs);
  op.outputs = {output};
  op.attributes = attributes;
  ops::Call call{.attributes = attributes};
  for (const TensorId id : inputs) {
    call.inputs.push_back(&graph.tensors[id]);
  }
  op.rules = def.infer(call).rules;
  op.rules.outputs = {one_to_one(graph.tensors[output].rank())};
  return op;
}

Operator conversion_operator(const Graph& graph, TensorId input, TensorId output) {
  const DataType type = graph.tensors[output].type;
  return elementwise_operator(graph, is_float(type) ? "dequantize" : "quantize", {input}, output,
                              {{attr::to, type}});
}

Values real_numbers_of(const Tensor& constant) {
  return to_real(constant, values_of(constant)).values;
}

void fill_with_floats(Tensor& constant, const Tensor& source) {
  constant.contents = std::make_shared<Contents>([source](const Tensor& /*self*/) {
    return encode_values(real_numbers_of(source), DataType::float32);
  });
  constant.type = DataType::float32;
  constant.quantization = {};
  constant.declared_type.reset();
}

}  // namespace spillway::firmware
