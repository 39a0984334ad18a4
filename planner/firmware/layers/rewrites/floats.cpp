// The rewrites that bring an operator's operands to float32.
#include "planner/firmware/layers/rewrites/additions.h"
#include "planner/firmware/layers/rewrites/rewrites.h"
#include "workloads/ops/operator_def.h"

namespace spillway::firmware {
namespace {

// Widening a layer's weights would silently take four times the flash, so it stays refused.
bool may_fall_back(const Graph& graph, const Operator& op) {
  const auto is_scaled = [&graph](TensorId id) { return graph.tensors[id].is_scaled(); };
  const auto is_narrow_weights = [&](TensorId id) {
    return is_scaled(id) && graph.tensors[id].is_constant();
  };
  const auto lacks_scale = [&](TensorId id) {
    return is_narrow_weights(id) && graph.tensors[id].quantization == Quantization::unknown();
  };
  const auto is_int8_or_unscaled = [&](TensorId id) {
    return !is_scaled(id) || graph.tensors[id].is_constant() ||
           graph.tensors[id].type == DataType::int8;
  };
  return !op.numerics.follows_tflite && !op.numerics.raw_inputs && !op.numerics.raw_outputs &&
         !op.is_view && !op.def->only_retypes && !touches_state(graph, op) &&
         (std::ranges::any_of(op.inputs, is_scaled) ||
          std::ranges::any_of(op.outputs, is_scaled)) &&
         std::ranges::all_of(op.inputs, is_int8_or_unscaled) &&
         std::ranges::all_of(op.outputs, is_int8_or_unscaled) &&
         std::ranges::none_of(op.inputs, lacks_scale) &&
         !(macs_of(graph, op) > 0 &&
           std::any_of(op.inputs.begin(), op.inputs.begin() + 2, is_narrow_weights));
}

// Returns the operator in floats, with the conversions on either side. It adds their tensors.
std::vector<Operator> between_conversions(Graph& graph, Operator op) {
  std::vector<Operator> before;
  std::vector<Operator> after;
  for (int position = 0; position < op.data_inputs; ++position) {
    const TensorId id = op.inputs[position];
    if (!graph.tensors[id].is_scaled()) {
      continue;
    }
    const TensorId twin = add_twin(graph, id, DataType::float32, {});
    std::ranges::replace(op.inputs, id, twin);
    if (graph.tensors[id].is_constant()) {
      fill_with_floats(graph.tensors[twin], graph.tensors[id]);
    } else {
      before.push_back(conversion_operator(graph, id, twin));
    }
  }
  for (TensorId& id : op.outputs) {
    if (graph.tensors[id].is_scaled()) {
      const TensorId twin = add_twin(graph, id, DataType::float32, {});
      after.push_back(conversion_operator(graph, twin, id));
      id = twin;
    }
  }
  before.push_back(std::move(op));
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

}  // namespace

Bytes widen_float_constants(Graph& graph) {
  Bytes added;
  for (const Operator& op : graph.operators) {
    for (const TensorId id : op.inputs) {
      Tensor& tensor = graph.tensors[id];
      if (tensor.is_constant() && is_float(tensor.type) && bits_of(tensor.type) == 16 &&
          !op.is_custom && arithmetic_type(graph, op) == DataType::float32) {
        added += tensor.bytes();
        fill_with_floats(tensor, Tensor{tensor});
      }
    }
  }
  return added;
}

Names fall_back_to_floats(Graph& graph) {
  Names changed;
  std::vector<Operator> operators;
  for (const Operator& op : graph.operators) {
    if (may_fall_back(graph, op) && !has_layer(graph, op)) {
      const std::size_t tensors = graph.tensors.size();
      const std::vector<Operator> steps = between_conversions(graph, op);
      if (std::ranges::all_of(steps, [&](const Operator& one) { return has_layer(graph, one); })) {
        operators.insert(operators.end(), steps.begin(), steps.end());
        changed.push_back(describe(op));
        continue;
      }
      graph.tensors.resize(tensors);
    }
    operators.push_back(op);
  }
  graph.operators = std::move(operators);
  return changed;
}

}  // namespace spillway::firmware
