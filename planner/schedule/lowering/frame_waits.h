// Gives the commands of a plan their waits for the frame before.
#pragma once

#include "planner/plan/plan.h"

namespace spillway::planner {

// The commands must already have their waits within a frame, each for commands earlier in the list.
void add_frame_waits(const Graph& graph, Plan& plan);

}  // namespace spillway::planner
