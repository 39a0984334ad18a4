// The reference interpreter, whose results --verify compares with those of a plan. It runs one
// inference of the untiled graph: each operator whole, with no plan and no addresses.
#pragma once

#include <map>
#include <string_view>

#include "workloads/graph/graph.h"
#include "workloads/graph/values/tensor_slice.h"

namespace spillway::reference {

struct Evaluation {
  // This copy has a scale for each tensor that had none.
  Graph graph;
  // The stored bytes of each tensor; empty for a constant.
  std::vector<std::string> activations;
  // The bytes of each state before the inference. `bytes` gives those after it.
  std::map<TensorId, std::string> first_states;

  std::uint64_t seed = 0;  // Of the inputs that were not given.

  [[nodiscard]] std::string_view bytes(TensorId id) const;
};

// Whether the operator rounds its float input to 8 bits, over a range that only the untiled graph
// shows.
bool has_dynamic_range(const Graph& graph, const Operator& op);

// Rejects, by name, a graph that has an operator with no kernel or is past the size limits.
void check_computable(const Graph& graph);

// `given` holds values of some inputs, in their declared types. The others are seeded.
// State starts as at a first inference, but is seeded if it has no first value and no input is
// given.
Evaluation evaluate(const Graph& graph, const std::map<TensorId, Values>& given,
                    std::uint64_t seed);

// The inference after `before`. It has the same scales, starts from the state that `before` left,
// and takes all its inputs from the next seed.
Evaluation evaluate_next(const Evaluation& before);

// An output's values in its declared type, from its stored bytes.
Values declared_values(const Tensor& output, std::string_view bytes);

}  // namespace spillway::reference
