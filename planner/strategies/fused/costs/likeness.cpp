#include "planner/strategies/fused/costs/likeness.h"

#include <map>

namespace spillway::planner::fused {
namespace {

bool has_same_rules(const Operator& first, const Operator& second) {
  const auto traits = [](const Operator& op) {
    return std::tie(op.def, op.attributes, op.numerics, op.activation, op.data_inputs, op.is_view,
                    op.host_reason, op.is_fused, op.is_custom, op.input_has_offset,
                    op.driver_call_time, op.rules.inputs, op.rules.outputs,
                    op.rules.splittable_axes);
  };
  return traits(first) == traits(second);
}

}  // namespace

std::vector<TensorId> first_alike_tensors(const Graph& graph) {
  using Form = std::tuple<Bytes, Bytes, double, std::map<std::string, double>>;
  std::map<std::tuple<Shape, DataType, TensorRole, int, bool, bool, double, Form>, TensorId> known;
  std::vector<TensorId> firsts;
  for (const Tensor& tensor : graph.tensors) {
    const Encoding encoding = tensor.encoding ? *tensor.encoding : Encoding{};
    const Form form{encoding.size, encoding.decoded, encoding.multiplied, encoding.steps};
    firsts.push_back(
        known
            .try_emplace({tensor.shape, tensor.type, tensor.role, tensor.channel_axis,
                          tensor.is_quantized(), tensor.is_folded, tensor.stated_zeros, form},
                         size_of(firsts))
            .first->second);
  }
  return firsts;
}

std::vector<OperatorId> first_alike_operators(const Graph& graph) {
  // This cap, chosen by hand, keeps the comparisons from growing with the square of the graph. An
  // operator past it merely gets its own table of costs.
  constexpr int max_compared = 64;
  const std::vector<TensorId> tensors = first_alike_tensors(graph);
  std::map<std::pair<std::string, std::vector<TensorId>>, std::vector<OperatorId>> by_operands;
  std::vector<OperatorId> firsts;
  for (const Operator& op : graph.operators) {
    std::vector<TensorId> operands;
    for (const auto* side : {&op.inputs, &op.outputs}) {
      std::transform(side->begin(), side->end(), std::back_inserter(operands),
                     [&](TensorId id) { return tensors[id]; });
    }
    std::vector<OperatorId>& known = by_operands[{op.type, operands}];
    const auto alike = std::ranges::find_if(
        known, [&](OperatorId id) { return has_same_rules(graph.operators[id], op); });
    firsts.push_back(alike != known.end() ? *alike : size_of(firsts));
    if (alike == known.end() && size_of(known) < max_compared) {
      known.push_back(firsts.back());
    }
  }
  return firsts;
}

}  // namespace spillway::planner::fused
