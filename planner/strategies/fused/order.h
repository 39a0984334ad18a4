// Proposes the orders of operators that the search then cuts into stages.
#pragma once

#include <optional>

#include "workloads/graph/graph.h"

namespace spillway::planner::fused {

using Order = std::vector<OperatorId>;

// Returns up to three distinct topological orders: the file's, and two depth-first ones. Those that
// keep the fewest bytes waiting for the shortest time come first.
std::vector<Order> promising_orders(const Graph& graph);

// The order that finishes each branch before the next, and leaves the one that ends last until just
// before the join. `ends` has a time for each operator. There is none if the file's order must
// stay.
std::optional<Order> soonest_branch_first(const Graph& graph, const std::vector<double>& ends);

}  // namespace spillway::planner::fused
