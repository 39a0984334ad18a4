// A bound on the time between frames, for any plan that runs frame after frame.
#pragma once

#include "planner/cost/lower_bound.h"

namespace spillway::planner {

// It is the bound on latency, except that weights may stay in any pool or cache that has room. The
// plan only says how its inputs arrive and how its weights are stored.
LowerBound period_bound(const Graph& graph, const Platform& platform, const Plan& plan);

}  // namespace spillway::planner
