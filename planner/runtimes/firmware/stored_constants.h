// Gives the constants of a graph the form in which compiled firmware keeps them.
#pragma once

#include <optional>
#include <vector>

#include "planner/firmware/layers/layer.h"

namespace spillway::runtimes {

// Marks the constants that the layers fold into their parameters, and stores the others in the
// order that their kernels read. A constant that is needed in several forms gets a tensor for each.
// `layers` has an entry for each operator, which is empty if the operator is refused.
void store_constants(Graph& graph, const std::vector<std::optional<firmware::Layer>>& layers);

}  // namespace spillway::runtimes
