#include "workloads/graph/analyses/online_softmax.h"

#include "workloads/graph/attribute_keys.h"

namespace spillway::inline graph {
namespace {

// Dividing later rounds differently. In float32 that is lost in the last bits, but in a narrower
// type, or on a grid, it would change the model's results by whole steps.
std::optional<std::string> why_rounding_shows(const Graph& graph, const Operator& op) {
  for (const TensorId id : {op.inputs.front(), op.outputs.front()}) {
    if (const Tensor& tensor = graph.tensors[id]; tensor.type != DataType::float32) {
      return fmt::format("'{}' is {}, not float32", tensor.name, to_string(tensor.type));
    }
  }
  if (op.attributes.has(attr::rounds_to)) {
    return fmt::format("{} rounds its results", describe(op));
  }
  return std::nullopt;
}

}  // namespace

Box statistics_region(Box region, int axis) {
  region[axis] = {0, 1};
  return region;
}

Bytes statistics_size(const Box& statistics_region) {
  return bytes_of(DataType::float32, checked_mul(statistics_per_row, volume(statistics_region)));
}

std::optional<std::string> why_not_online(const Graph& graph, const Operator& softmax) {
  if (!softmax.rules.accumulation || !softmax.rules.accumulation->defers_division ||
      !softmax.activation.empty()) {
    return fmt::format("{} is not a softmax along one axis", describe(softmax));
  }
  return why_rounding_shows(graph, softmax);
}

std::optional<std::string> why_not_rescaled(const Graph& graph, const Operator& product,
                                            int input) {
  const std::optional<Accumulation>& sums = product.rules.accumulation;
  if (!sums || !sums->is_linear || input < 0 || sums->cut_axis(input) == no_axis) {
    return fmt::format("{} is not a matrix product of its input {}", describe(product), input);
  }
  // Integer weights make some runtimes round the other operand too.
  if (const Tensor& right = graph.tensors[product.inputs[1]]; !is_float(right.type)) {
    return fmt::format("'{}' is {}, not float32", right.name, to_string(right.type));
  }
  return why_rounding_shows(graph, product);
}

}  // namespace spillway::inline graph
