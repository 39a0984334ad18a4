#include "workloads/graph/analyses/precision.h"

#include <numeric>

namespace spillway::inline graph {

bool has_4_bit_weights(const Graph& graph, const Operator& op) {
  return op.data_inputs > 1 && bits_of(graph.tensors[op.inputs[1]].type) == 4 &&
         !is_float(arithmetic_type(graph, op)) && macs_of(graph, op) > 0;
}

DataType product_type(const Graph& graph, const Operator& op) {
  const DataType arithmetic = arithmetic_type(graph, op);
  return bits_of(arithmetic) == 8 && has_4_bit_weights(graph, op) ? DataType::int4 : arithmetic;
}

int64_t cut_unit(const Tensor& tensor, int axis) {
  if (bits_of(tensor.type) >= 8) {
    return 1;
  }
  const std::vector<int> order = tensor.storage_order();
  int64_t stride = 1;
  for (auto inner = order.rbegin(); *inner != axis; ++inner) {
    stride *= tensor.shape[*inner];
  }
  if (stride % 2 == 0) {
    return 1;
  }
  const int64_t row = stride * tensor.shape[axis];
  return row % 2 == 0 || row == volume(tensor.shape) ? 2 : no_cut;
}

int64_t cut_unit(const Graph& graph, const Operator& op, int output_axis) {
  int64_t unit = 1;
  for (std::size_t position = 0; position < op.inputs.size(); ++position) {
    const Tensor& input = graph.tensors[op.inputs[position]];
    for (int axis = 0; axis < input.rank() && bits_of(input.type) < 8; ++axis) {
      const AxisMap& map = op.rules.inputs[position][axis];
      if (map.output_axis == output_axis && input.shape[axis] > 1 && cut_unit(input, axis) != 1) {
        unit = std::lcm(unit, map == same_as(output_axis) ? cut_unit(input, axis) : no_cut);
      }
    }
  }
  return unit;
}

}  // namespace spillway::inline graph
