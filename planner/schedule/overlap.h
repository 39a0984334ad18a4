// Decides how far the operators of a schedule can overlap. Branches that run at once each need room
// of their own, so where the pools are too small, barriers put them back in turn.
#pragma once

#include "planner/schedule/layout/layout.h"

namespace spillway::planner {

// Whether the platform's software can have engines work on different operators at once. A Linux
// delegate never can.
bool can_overlap_operators(const Platform& platform);

// Whether any two operators would be free to run at once, if the schedule overlapped.
bool has_parallel_work(const Graph& graph, const Schedule& schedule);

// Whether a layout's activations fit their pools, given `fast` bytes of the fast pool.
bool activations_fit(const Platform& platform, const Layout& layout, Bytes fast);

// Returns the schedule with `overlaps` set, and with the barriers that it then needs to fit. If no
// overlap is left, it returns the schedule without any.
Schedule with_overlap(const Graph& graph, const Platform& platform, Schedule schedule, Bytes fast);

}  // namespace spillway::planner
