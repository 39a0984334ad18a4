// What firmware must put in its pools before the first inference.
#pragma once

#include <string>
#include <vector>

#include "planner/plan/plan.h"

namespace spillway::firmware {

struct InitialState {
  TensorId tensor = 0;
  PoolKind pool = PoolKind::fast;
  Bytes offset;
  std::string bytes;
};

// It takes a copy of the plan's graph in which every tensor has its scale.
std::vector<InitialState> initial_states(const Graph& with_scales, const Plan& plan);

}  // namespace spillway::firmware
