// Chooses the form in which each layer's weights are stored, as an NPU's compiler does before it
// plans. Planners then see only smaller tensors, which fewer engines can read.
#pragma once

#include <optional>

#include "models/spec/platform.h"
#include "workloads/graph/graph.h"

namespace spillway::planner {

// Whether the engine is an NPU with a sparse or compressed form for weights.
bool has_weight_format(const EngineSpec& engine);

// Returns the graph with its weights encoded, or nothing if no engine has a form for them. Only the
// platform's engines and its runtime need be known. A real runtime stores weights in its own way.
std::optional<Graph> encode_weights(const Graph& graph, const Platform& platform);

}  // namespace spillway::planner
