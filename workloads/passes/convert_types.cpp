// Changes the types of a graph's real-valued tensors, as --dtype asks.
#include "workloads/graph/values/contents.h"
#include "workloads/ops/operator_def.h"
#include "workloads/passes/passes.h"

namespace spillway::passes {
namespace {

// A tensor with several uses takes the last of them in this list.
enum class Use { parameter, weights, data, bias };

struct Scheme {
  DataType data;
  DataType weights;
  DataType bias;
};

// The integer schemes are TFLite's.
Scheme scheme_of(DataType target) {
  if (target == DataType::int4) {
    return {DataType::int8, DataType::int4, DataType::int32};
  }
  if (target == DataType::int16) {
    return {DataType::int16, DataType::int8, DataType::int64};
  }
  return {target, target, is_float(target) ? target : DataType::int32};
}

Use use_in_product(const Graph& graph, const Operator& op, int position) {
  const Tensor& tensor = graph.tensors[op.inputs[position]];
  if (position == 0 || !tensor.is_constant()) {
    return Use::data;
  }
  if (position > 1 && tensor.rank() <= 1) {
    return Use::bias;
  }
  // A recurrent cell has several matrices, all of one rank.
  const bool is_matrix = position == 1 || (op.def->category == ops::Category::recurrent &&
                                           tensor.rank() == graph.tensors[op.inputs[1]].rank());
  return is_matrix ? Use::weights : Use::data;
}

std::vector<Use> uses_of(const Graph& graph) {
  std::vector<Use> uses;
  uses.reserve(graph.tensors.size());
  for (const Tensor& tensor : graph.tensors) {
    uses.push_back(tensor.is_constant() ? Use::parameter : Use::data);
  }
  for (const Operator& op : graph.operators) {
    const bool multiplies = macs_of(graph, op) > 0;
    for (int position = 0; position < op.data_inputs; ++position) {
      Use& use = uses[op.inputs[position]];
      use = std::max(use, multiplies ? use_in_product(graph, op, position) : Use::data);
    }
  }
  return uses;
}

}  // namespace

void convert_types(Graph& graph, DataType target) {
  const Scheme scheme = scheme_of(target);
  const std::vector<Use> uses = uses_of(graph);
  for (TensorId id = 0; id < size_of(graph.tensors); ++id) {
    // Indices, masks and shapes keep their types, and so do constants that only set parameters.
    Tensor& tensor = graph.tensors[id];
    const bool is_real = is_float(tensor.type) || tensor.is_quantized() || uses[id] == Use::bias;
    if (!is_real || tensor.type == DataType::complex64 || uses[id] == Use::parameter) {
      continue;
    }
    const DataType type = uses[id] == Use::bias      ? scheme.bias
                          : uses[id] == Use::weights ? scheme.weights
                                                     : scheme.data;
    if (type != tensor.type) {
      retype(tensor, type);
      graph.differs_from_file = true;
    }
    if (tensor.declared_type == type) {
      tensor.declared_type.reset();
    }
  }
}

void widen_4_bit_activations(Graph& graph) {
  int widened = 0;
  for (Tensor& tensor : graph.tensors) {
    if (bits_of(tensor.type) < 8 && !tensor.is_constant()) {
      tensor.unsupported_reason = fmt::format(
          "it is {}, and there are kernels only for weights of 4 bits", to_string(tensor.type));
      tensor.declared_type = tensor.declared_type.value_or(tensor.type);
      tensor.type = tensor.type == DataType::int4 ? DataType::int8 : DataType::uint8;
      ++widened;
    }
  }
  if (widened > 0) {
    graph.notices.push_back(
        fmt::format("only weights are packed two to a byte; 4-bit values take a byte each in {}",
                    counted(widened, "activation")));
  }
}

}  // namespace spillway::passes
