// The values that firmware needs beyond its plan: every tensor's scale, the first values of its
// state, and the inputs and outputs of its self-test.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "workloads/reference/evaluation.h"

namespace spillway::codegen {

// The stored bytes of one inference's inputs and outputs.
struct KnownRun {
  Names inputs;
  Names outputs;  // It is empty if they cannot be worked out.
};

struct KnownValues {
  Graph graph;  // Every tensor has its scale.
  std::map<TensorId, std::string> first_states;
  std::vector<KnownRun> runs;  // Each starts from the state that the one before has left.
  std::string why_no_outputs;
};

KnownRun run_of(const reference::Evaluation& evaluation);

// Whether firmware must give the very bits of the reference. TFLite defines its integer kernels so.
bool is_exact(const Graph& graph);
// How far a stored value of this output may be from the reference's.
double tolerance_of(const KnownValues& known, int output);

// The reference interpreter runs only if `wants_runs` is set, or if the model lacks scales.
KnownValues known_values_of(const Graph& graph, bool wants_runs);

}  // namespace spillway::codegen
