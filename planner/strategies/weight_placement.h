// Decides which weights lie in which memory, when they are split over several and the fastest
// cannot hold them all. It serves every planner.
#pragma once

#include "planner/schedule/schedule.h"

namespace spillway::planner {

// Says which weights go to the slower memories.
enum class Demoted {
  least_exposed,  // Those whose slower reading adds the least time for each byte.
  last_used,      // Those that are used last, which leaves the most time to fetch them ahead.
};

// The bytes of weights and scales that the first pool leaves to the others. It is zero unless the
// weights are split.
Bytes weights_overflow(const Graph& graph, const Platform& platform);

// Sets the schedule's `weight_parts`, unless it has some or needs none. The pools are filled in
// turn, and a constant is cut where one ends. The last pool takes the rest, even if that overflows.
void place_weights(const Graph& graph, const Platform& platform, Schedule& schedule,
                   Demoted demoted = Demoted::least_exposed);

}  // namespace spillway::planner
