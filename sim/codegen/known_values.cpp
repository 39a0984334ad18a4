#include "sim/codegen/known_values.h"

#include <cmath>

#include "workloads/graph/analyses/state.h"

namespace spillway::codegen {
namespace {

// A streaming model's state takes a few inferences to reach its outputs.
constexpr int runs_with_state = 8;

// These are the tolerances of docs/verify.md.
constexpr double float_tolerance = 1e-4;
constexpr double step_tolerance = 2;

bool lacks_scales(const Graph& graph) {
  return std::ranges::any_of(graph.tensors, [](const Tensor& tensor) {
    return tensor.is_stand_in && tensor.quantization == Quantization::unknown();
  });
}

std::string real_zeros(const Tensor& tensor) {
  return encode_slice(tensor,
                      to_stored(tensor, {whole(tensor.shape), Values(volume(tensor.shape))}));
}

std::map<TensorId, std::string> first_states_of(const Graph& graph) {
  std::map<TensorId, std::string> states;
  for (TensorId id = 0; id < size_of(graph.tensors); ++id) {
    if (const Tensor& tensor = graph.tensors[id]; tensor.role == TensorRole::state) {
      // Only a recurrent cell knows how its own state changes, but that state starts at zero.
      const auto owns_it = [id](const Operator& op) {
        return op.is_custom && contains(op.inputs, id);
      };
      if (!tensor.unsupported_reason.empty() && std::ranges::none_of(graph.operators, owns_it)) {
        reject("the state '{}' has no first value: {}", tensor.name, tensor.unsupported_reason);
      }
      states[id] = first_bytes(tensor);
    }
  }
  return states;
}

KnownValues evaluated(const Graph& graph, bool wants_runs) {
  reference::check_computable(graph);
  reference::Evaluation evaluation = reference::evaluate(graph, {}, 0);
  KnownValues known{.graph = evaluation.graph, .first_states = first_states_of(evaluation.graph)};
  if (wants_runs && known.first_states.empty()) {
    known.runs.push_back(run_of(evaluation));
  } else if (wants_runs) {
    // That evaluation started from a seeded state, and firmware does not.
    for (const auto& [id, bytes] : known.first_states) {
      evaluation.activations[id] = bytes;
    }
    while (size_of(known.runs) < runs_with_state) {
      evaluation = reference::evaluate_next(evaluation);
      known.runs.push_back(run_of(evaluation));
    }
  }
  return known;
}

}  // namespace

KnownRun run_of(const reference::Evaluation& evaluation) {
  KnownRun run;
  for (const TensorId id : evaluation.graph.inputs) {
    run.inputs.emplace_back(evaluation.bytes(id));
  }
  for (const TensorId id : evaluation.graph.outputs) {
    run.outputs.emplace_back(evaluation.bytes(id));
  }
  return run;
}

bool is_exact(const Graph& graph) {
  return std::ranges::all_of(graph.operators, [&graph](const Operator& op) {
    const auto has_floats = [&graph](TensorId id) { return is_float(graph.tensors[id].type); };
    const bool is_float_arithmetic =
        std::ranges::any_of(op.inputs, has_floats) && std::ranges::any_of(op.outputs, has_floats);
    return op.is_view || (graph.tflite_file != nullptr && !op.is_custom && !is_float_arithmetic);
  });
}

double tolerance_of(const KnownValues& known, int output) {
  const Tensor& tensor = known.graph.tensors[known.graph.outputs[output]];
  if (is_exact(known.graph)) {
    return 0;
  }
  if (tensor.type != DataType::float32) {
    return tensor.is_scaled() && bits_of(tensor.type) <= 16 ? step_tolerance : 0;
  }
  double largest = 0;
  for (const KnownRun& run : known.runs) {
    for (const double value :
         decode_values(run.outputs[output], tensor.type, volume(tensor.shape))) {
      largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    }
  }
  // Zero must still equal minus zero.
  return std::max(largest * float_tolerance, 1e-30);
}

KnownValues known_values_of(const Graph& graph, bool wants_runs) {
  if (lacks_scales(graph)) {
    return at_place("the model has no scales, and an inference cannot find them",
                    [&] { return evaluated(graph, wants_runs); });
  }
  KnownValues known{.graph = graph, .first_states = first_states_of(graph)};
  try {
    return wants_runs ? evaluated(graph, true) : known;
  } catch (const InputError& error) {
    known.why_no_outputs = printable(error.what());
  }
  KnownRun& run = known.runs.emplace_back();
  for (const TensorId id : graph.inputs) {
    run.inputs.push_back(real_zeros(graph.tensors[id]));
  }
  return known;
}

}  // namespace spillway::codegen
