#include "workloads/reference/evaluation.h"

#include <cmath>

#include "workloads/graph/analyses/state.h"
#include "workloads/graph/values/contents.h"
#include "workloads/ops/kernel/kernel.h"
#include "workloads/ops/operator_def.h"
#include "workloads/ops/products/dynamic_range.h"

namespace spillway::reference {
namespace {

// These limits were chosen by hand, to refuse a model that would exhaust memory or seem to hang.
constexpr int64_t max_computed_elements = int64_t{1} << 27;
constexpr Bytes max_bytes{int64_t{2} << 30};
constexpr int64_t max_operations = 100'000'000'000;

bool lacks_scale(const Tensor& tensor) {
  return tensor.is_stand_in && tensor.quantization == Quantization::unknown();
}

// An input that has no scale is taken to lie within 4 of zero.
Graph with_first_scales(Graph graph) {
  for (Tensor& tensor : graph.tensors) {
    if (lacks_scale(tensor)) {
      tensor.quantization = scale_covering({4}, tensor.type, true);
    }
  }
  return graph;
}

void check_size(const Graph& graph) {
  Bytes total;
  for (const Tensor& tensor : graph.tensors) {
    if (volume(tensor.shape) > max_computed_elements) {
      reject("'{}' is past the limit of {} elements in a tensor", tensor.name,
             with_commas(max_computed_elements));
    }
    total += tensor.bytes();
  }
  if (total > max_bytes) {
    reject("the model's tensors take {} together, past the limit of {}", to_string(total),
           to_string(max_bytes));
  }
  int64_t operations = 0;
  for (const Operator& op : graph.operators) {
    const Work work = op.rules.work(graph.whole_output(op));
    operations = checked_add(operations, checked_add(work.macs(), work.simple_ops));
  }
  if (operations > max_operations) {
    reject("the model takes {} operations, past the limit of {}", with_commas(operations),
           with_commas(max_operations));
  }
}

// Wide integers are likely to be indices, so they stay within every table.
double index_limit(const Graph& graph) {
  int64_t limit = 256;
  for (const Operator& op : graph.operators) {
    if (op.rules.index_limit && !graph.tensors[op.inputs[1]].is_constant()) {
      limit = std::min(limit, *op.rules.index_limit);
    }
  }
  return static_cast<double>(limit - 1);
}

TensorSlice seeded_input(const Graph& graph, const Tensor& input, std::uint64_t seed) {
  const int64_t count = volume(input.shape);
  if (is_float(input.type)) {
    return to_stored(input, {whole(input.shape), seeded_values(input.name, seed, count, 0, 1)});
  }
  const Limits limits = input.is_scaled() || bits_of(input.type) <= 8
                            ? limits_of(input.type)
                            : Limits{0, index_limit(graph)};
  Values values = seeded_values(input.name, seed, count, (limits.min + limits.max) / 2,
                                (limits.max - limits.min) / 5);
  for (double& value : values) {
    value = limits.clamp(std::rint(value));
  }
  return {whole(input.shape), std::move(values)};
}

std::vector<TensorSlice> compute_whole(const Evaluation& so_far, const Operator& op) {
  const Graph& graph = so_far.graph;
  std::vector<TensorSlice> inputs;
  for (const TensorId id : op.inputs) {
    inputs.push_back(
        decode_slice(graph.tensors[id], whole(graph.tensors[id].shape), so_far.bytes(id)));
  }
  return ops::Kernel{graph, op}.compute(graph.whole_output(op), std::move(inputs));
}

// Gives an operator's outputs their scales as a converter would, from the range of the real
// results.
void calibrate(Evaluation& so_far, const Operator& op) {
  std::vector<Tensor>& tensors = so_far.graph.tensors;
  const Tensor& input = tensors[op.inputs[0]];
  // State keeps the scale at which it has been read.
  const auto is_open = [&](TensorId id) { return tensors[id].role != TensorRole::state; };
  if (std::ranges::none_of(op.outputs, is_open)) {
    return;
  }
  const bool keeps_scale =
      op.is_view || (op.def->commutes_with_rounding() && !op.def->joins_inputs);
  if (keeps_scale && uniform_scale(input) && input.type == tensors[op.outputs[0]].type) {
    for (const TensorId id : op.outputs) {
      tensors[id].quantization = is_open(id) ? input.quantization : tensors[id].quantization;
    }
    return;
  }
  std::vector<DataType> types;
  for (const TensorId id : op.outputs) {
    types.push_back(is_open(id) ? std::exchange(tensors[id].type, DataType::float32)
                                : tensors[id].type);
  }
  const std::vector<TensorSlice> results = compute_whole(so_far, op);
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (is_open(op.outputs[i])) {
      tensors[op.outputs[i]].type = types[i];
      // In TFLite's 16x8 scheme, activations have no zero point.
      tensors[op.outputs[i]].quantization =
          scale_covering(results[i].values, types[i], types[i] == DataType::int16);
    }
  }
}

// `graph` is the one that the evaluation started from, and so tells which tensors lack scales.
void run_operators(const Graph& graph, Evaluation& result) {
  const std::vector<Tensor>& tensors = result.graph.tensors;
  for (Operator& op : result.graph.operators) {
    if (has_dynamic_range(graph, op)) {
      const Tensor& input = tensors[op.inputs[0]];
      ops::record_ranges(op, tensors[op.inputs[1]],
                         decode_slice(input, whole(input.shape), result.bytes(op.inputs[0])));
    }
    const Tensor& first = graph.tensors[op.outputs[0]];
    if (lacks_scale(first) ||
        (op.is_view && first.is_scaled() && tensors[op.inputs[0]].is_stand_in)) {
      calibrate(result, op);
    }
    const std::vector<TensorSlice> outputs = compute_whole(result, op);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      result.activations[op.outputs[i]] = encode_slice(tensors[op.outputs[i]], outputs[i]);
    }
  }
}

}  // namespace

std::string_view Evaluation::bytes(TensorId id) const {
  return graph.tensors[id].is_constant() ? bytes_of(graph.tensors[id]) : activations[id];
}

bool has_dynamic_range(const Graph& graph, const Operator& op) {
  return op.attributes.has(attr::dynamic_range) && !graph.tensors[op.inputs[0]].is_stand_in &&
         !graph.tensors[op.inputs[1]].is_stand_in;
}

void check_computable(const Graph& graph) {
  const Graph scaled = with_first_scales(graph);
  for (const Operator& op : scaled.operators) {
    const ops::Kernel kernel{scaled, op};
  }
  for (const Tensor& tensor : scaled.tensors) {
    if (tensor.declared_type && !tensor.is_constant()) {
      at_place(fmt::format("'{}'", tensor.name), [&] { check_scales(tensor); });
    }
  }
  check_size(graph);
}

Evaluation evaluate(const Graph& graph, const std::map<TensorId, Values>& given,
                    std::uint64_t seed) {
  Evaluation result{with_first_scales(graph), std::vector<std::string>(graph.tensors.size())};
  result.seed = seed;
  std::vector<Tensor>& tensors = result.graph.tensors;
  for (TensorId id = 0; id < size_of(tensors); ++id) {
    if (tensors[id].is_constant() && lacks_scale(graph.tensors[id])) {
      tensors[id].quantization = retyped_scale(tensors[id]);
    }
  }
  for (const TensorId id : graph.inputs) {
    const Tensor& input = tensors[id];
    TensorSlice slice = given.contains(id) ? TensorSlice{whole(input.shape), given.at(id)}
                                           : seeded_input(graph, input, seed);
    if (given.contains(id) && input.declared_type) {
      slice = to_stored(input, std::move(slice));
    }
    result.activations[id] = encode_slice(input, slice);
  }
  for (TensorId id = 0; id < size_of(tensors); ++id) {
    if (const Tensor& state = tensors[id]; state.role == TensorRole::state) {
      result.first_states[id] = result.activations[id] =
          given.empty() && !state.first_value
              ? encode_slice(state, seeded_input(graph, state, seed))
              : first_bytes(state);
    }
  }
  run_operators(graph, result);
  return result;
}

Evaluation evaluate_next(const Evaluation& before) {
  const Graph& graph = before.graph;
  Evaluation result{graph, std::vector<std::string>(graph.tensors.size())};
  result.seed = before.seed + 1;
  for (const TensorId id : graph.inputs) {
    const Tensor& input = graph.tensors[id];
    result.activations[id] = encode_slice(input, seeded_input(graph, input, result.seed));
  }
  for (const auto& [id, bytes] : before.first_states) {
    result.first_states[id] = result.activations[id] = before.activations[id];
  }
  run_operators(graph, result);
  return result;
}

Values declared_values(const Tensor& output, std::string_view bytes) {
  TensorSlice slice = decode_slice(output, whole(output.shape), bytes);
  return (output.declared_type ? to_real(output, std::move(slice)) : slice).values;
}

}  // namespace spillway::reference
