// A batch normalisation is x * gain + offset, where both are constants with a value for each
// channel. The product is kept in float32, so a quantized one is still rounded only once.
#include <algorithm>
#include <cmath>

#include "planner/firmware/layers/rewrites/additions.h"
#include "planner/firmware/layers/rewrites/rewrites.h"
#include "workloads/graph/attribute_keys.h"
#include "workloads/graph/values/contents.h"

namespace spillway::firmware {
namespace {

bool is_splittable_norm(const Graph& graph, const Operator& op) {
  if (op.type != "batch_norm" || op.is_custom || op.data_inputs != 5 || op.outputs.size() != 1 ||
      !op.numerics.unsupported_reason.empty()) {
    return false;
  }
  const Tensor& input = graph.tensors[op.inputs[0]];
  return input.rank() > 1 && (input.type == DataType::float32 || input.type == DataType::int8) &&
         op.attributes.get(attr::channel_axis, 1) == 1 &&
         std::all_of(op.inputs.begin() + 1, op.inputs.end(), [&](TensorId id) {
           const Tensor& list = graph.tensors[id];
           return list.is_constant() && list.shape == Shape{input.shape[1]} &&
                  list.quantization != Quantization::unknown();
         });
}

// `lists` holds the scales, the biases, the means and the variances.
Values norm_factors(const std::vector<Tensor>& lists, double epsilon, bool wants_offsets) {
  Values factors = real_numbers_of(lists[0]);
  const Values biases = real_numbers_of(lists[1]);
  const Values means = real_numbers_of(lists[2]);
  const Values variances = real_numbers_of(lists[3]);
  for (std::size_t channel = 0; channel < factors.size(); ++channel) {
    const double gain = factors[channel] / std::sqrt(variances[channel] + epsilon);
    factors[channel] = wants_offsets ? biases[channel] - means[channel] * gain : gain;
  }
  return factors;
}

TensorId add_norm_factors(Graph& graph, const Operator& norm, bool wants_offsets) {
  std::vector<Tensor> lists;
  for (int position = 1; position < norm.data_inputs; ++position) {
    lists.push_back(graph.tensors[norm.inputs[position]]);
  }
  const TensorId id = add_twin(graph, norm.inputs[wants_offsets ? 2 : 1], DataType::float32, {});
  Tensor& factors = graph.tensors[id];
  factors.shape.resize(graph.tensors[norm.inputs[0]].rank() - 1, 1);
  const double epsilon = norm.attributes.get(attr::epsilon, 1e-5);
  factors.contents =
      std::make_shared<Contents>([lists, epsilon, wants_offsets](const Tensor& /*self*/) {
        return encode_values(norm_factors(lists, epsilon, wants_offsets), DataType::float32);
      });
  return id;
}

}  // namespace

void split_batch_norms(Graph& graph) {
  std::vector<Operator> operators;
  for (const Operator& op : graph.operators) {
    if (!is_splittable_norm(graph, op)) {
      operators.push_back(op);
      continue;
    }
    const TensorId gains = add_norm_factors(graph, op, false);
    const TensorId offsets = add_norm_factors(graph, op, true);
    const TensorId scaled = add_twin(graph, op.outputs[0], DataType::float32, {});
    operators.push_back(elementwise_operator(graph, "mul", {op.inputs[0], gains}, scaled, {}));
    // The addition takes over the name, and any activation that was fused.
    Operator& sum = operators.emplace_back(
        elementwise_operator(graph, "add", {scaled, offsets}, op.outputs[0], op.attributes));
    sum.name = op.name;
    sum.activation = op.activation;
    sum.sources = op.sources;
  }
  graph.operators = std::move(operators);
}

}  // namespace spillway::firmware
