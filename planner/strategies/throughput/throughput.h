// The fused planner's search for the highest steady frame rate.
#pragma once

#include "planner/strategies/planners.h"

namespace spillway::planner {

// Whether the platform's software can keep frames in flight, and weights from frame to frame. A
// runtime that is run on paper, with a planner that it lacks, is taken to.
bool can_span_frames(const Platform& platform);

// The shortlist always holds the schedules of the latency objective, and holds them first.
Proposal propose_for_throughput(const Graph& graph, const Platform& platform,
                                PlannerOptions options);

}  // namespace spillway::planner
