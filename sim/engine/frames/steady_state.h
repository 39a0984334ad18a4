// What one frame costs once the pipeline is full: the mean over a window of frames.
#pragma once

#include <map>

#include "planner/cost/lower_bound.h"
#include "sim/engine/energy.h"
#include "sim/engine/record.h"

namespace spillway::sim {

struct SteadyState {
  int frames = 0;   // The window has this many.
  Duration period;  // From the end of one frame to the end of the next.
  // From the arrival of a frame's input to its output. Inputs arrive as soon as there is room.
  Duration latency;
  planner::LowerBound lower_bound;       // On the period.
  std::map<std::string, Duration> busy;  // For each engine, memory and bus, by name.
  std::string bottleneck;                // The busiest of those.
  std::vector<MemoryCounters> memories;
  Energy energy;
};

// The record must have a window. The lower bound is left for the caller.
SteadyState steady_state_of(const Platform& platform, const RunRecord& record);

}  // namespace spillway::sim
