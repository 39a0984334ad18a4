// What an engine makes of the zeros in an operator's inputs, and of the form of its weights.
#pragma once

#include <optional>
#include <string>

#include "models/spec/platform.h"
#include "workloads/graph/graph.h"

namespace spillway::inline plan {

// The encoding of the operator's weights, or null if it has none or they are plain.
const Encoding* encoding_of(const Graph& graph, const Operator& op);

// Returns why the engine cannot read the operator's weights, or nothing if it can.
std::optional<std::string> unreadable_reason(const Graph& graph, const Operator& op,
                                             const EngineSpec& engine);

WeightSavings savings_on(const Graph& graph, const Operator& op, const EngineSpec& engine);

}  // namespace spillway::inline plan
