// Chooses where a schedule is cut into sections that work on different frames, and which engine
// takes each.
#pragma once

#include <optional>

#include "planner/schedule/schedule.h"

namespace spillway::planner {

// The schedule with each promising set of cuts. One has none, so that its frames share nothing.
std::vector<Schedule> ways_to_cut(const Schedule& schedule);

// For latency, each operator takes the engines that are quickest for it, however busy they are.
// This gives the early stages to the busiest engine and the late ones to another, if that lightens
// the heaviest load.
std::optional<Schedule> balanced_over_two_engines(const Graph& graph, const Platform& platform,
                                                  const Schedule& schedule);

}  // namespace spillway::planner
