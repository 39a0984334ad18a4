// Operators that the application runs itself, through a hook. They get all their operands whole.
#include "planner/firmware/layers/families.h"

namespace spillway::firmware {

std::optional<Layer> custom_layer(const Graph& graph, const Operator& op) {
  constexpr int max_operands = 8;  // This is SPW_MAX_OPERANDS.
  if (!op.is_custom) {
    return std::nullopt;
  }
  const int inputs = size_of(op.inputs);
  const int operands = inputs + size_of(op.outputs);
  if (operands > max_operands) {
    reject("it has {} inputs and outputs, and the hook takes at most {}", operands, max_operands);
  }
  Layer layer;
  for (int operand = 0; operand < operands; ++operand) {
    const bool is_input = operand < inputs;
    KernelUse use{.kernel = "spw_note_operand",
                  .parameters = fixed_parameters({operand, is_input ? 1 : 0}),
                  .output = is_input ? 0 : operand - inputs,
                  .traversal = Traversal::whole};
    if (is_input) {
      use.inputs.push_back({operand, all_of(graph.tensors[op.inputs[operand]].shape)});
    }
    layer.uses.push_back(std::move(use));
  }
  layer.uses.push_back({.kernel = "spw_custom", .traversal = Traversal::whole});
  return layer;
}

}  // namespace spillway::firmware
