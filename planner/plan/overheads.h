// Gives a runtime's scratch, records and scales their places in a plan.
#pragma once

#include "planner/plan/access.h"

namespace spillway::inline plan {

// The plan must have passed the checker. A runtime's own layout already has its scratch and
// records; in any other they go above the tensors. Scales go after the weights in each pool, or
// among the records.
void place_overheads(const Graph& graph, const Platform& platform, Plan& plan);

// Adds to a command's job its reads of scales, and its use of scratch.
void add_overhead_streams(const Graph& graph, const Platform& platform, const Plan& plan,
                          const Command& command, const std::vector<Access>& accesses, Job& job);

}  // namespace spillway::inline plan
