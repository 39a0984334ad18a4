// Divides a model's operators among the engines, so that independent ones run at once. It works
// with whole operators, before any tiles are chosen.
#pragma once

#include "planner/strategies/fused/branches/list_scheduling.h"
#include "planner/strategies/fused/costs/cost_model.h"

namespace spillway::planner::fused {

// The strand of the operators beside which nothing of note may run.
inline constexpr int trunk = 0;

// Each of its lists is indexed by operator.
struct Division {
  std::vector<Task::Way> ways;  // A view has no engines.
  std::vector<double> ends;     // When each is expected to end.
  // The operators of a strand may all run beside the same other operators. So fusing them loses no
  // overlap, where fusing a branch with the join would make it wait for the other branch.
  std::vector<int> strands;
  // Whether another reader of one of the operator's inputs may run beside it. The operator should
  // then not work in place, since it would have to wait for that reader.
  std::vector<bool> shares_an_input;
  bool is_variant = false;  // It differs from the division before it only in its strands.
};

// The divisions that promise a gain. Most models have none. One lets the engines of a kind share
// each operator's tiles, and another gives each of them a branch wherever that seems better.
std::vector<Division> promising_divisions(CostModel& costs);

}  // namespace spillway::planner::fused
