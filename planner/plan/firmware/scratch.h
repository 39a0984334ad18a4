// The scratch of compiled firmware, which lies among the tensors in the fast pool.
#pragma once

#include "planner/plan/plan.h"

namespace spillway::inline plan {

// The scratch that an operator's command needs, by the operator's `rules.scratch`.
Bytes scratch_needed(const Graph& graph, const Command& command);

// The room that the operator's kernels are given, or null if the plan has none for them.
const Reservation* scratch_room(const Plan& plan, OperatorId op);

}  // namespace spillway::inline plan
