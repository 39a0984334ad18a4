// Works out what a command's tile means for the loops of its compiled kernel: how much of it lies
// at an edge or beyond a ring's end, and which part of a sum it takes.
#pragma once

#include <string>
#include <vector>

#include "models/timing/engine/core/trips.h"
#include "planner/plan/access.h"

namespace spillway::inline plan {

// The command is an operator's, and `kernel` is the name under which libraries list that.
TileFacts tile_facts_of(const Graph& graph, const Plan& plan, const Command& command,
                        const std::vector<Access>& accesses, std::string kernel);

}  // namespace spillway::inline plan
