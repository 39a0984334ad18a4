// Estimates the time and the energy of a whole plan, far more quickly than a simulation. A planner
// uses it to choose among its finished plans.
#pragma once

#include "planner/plan/plan.h"

namespace spillway::planner {

struct PlanEstimate {
  double seconds = 0;
  double joules = 0;  // Static power is left out.
  // For each stage, the time from the end of all the earlier stages' operators to that of its own.
  std::vector<double> stage_seconds;
};

PlanEstimate estimate_plan(const Graph& graph, const Platform& platform, const Plan& plan);

// The seconds between frames, once the plan has run for long enough to be steady.
double estimate_period(const Graph& graph, const Platform& platform, const Plan& plan);

}  // namespace spillway::planner
