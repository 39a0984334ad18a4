// Gives each command of a plan the commands that it must wait for.
#pragma once

#include "planner/plan/plan.h"
#include "planner/schedule/schedule.h"

namespace spillway::planner {

// The commands must be correct if they run one by one. Each then waits for the earlier ones that
// touch the same bytes, and weights are fetched in order of use. Each operator waits for the
// operator before it or, if the schedule overlaps, for the one before it on its own engines.
// Transfers are otherwise free to overlap with each other and with computing. A command that
// `joins_previous` runs beside the one before, and whatever waits for either waits for both.
void add_dependencies(const Graph& graph, const Schedule& schedule,
                      const std::vector<bool>& joins_previous, Plan& plan);

}  // namespace spillway::planner
