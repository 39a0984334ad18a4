// Cuts an order of operators into stages, and gives each stage its tiles and each tensor its pool.
#pragma once

#include "planner/strategies/fused/costs/cost_model.h"
#include "planner/strategies/fused/order.h"

namespace spillway::planner::fused {

// What a search must keep to if branches are to run at once. Each list is indexed by operator.
struct BranchLimits {
  std::vector<int> strands;  // Only operators of one strand may be fused.
  // While the operator runs, at most this much of the fast pool may be live.
  std::vector<std::optional<Bytes>> ceilings;
};

struct SearchLimits {
  Bytes fast;
  Bytes slow;
  // This cap was chosen by hand. Longer groups could spill less, but take far longer to search.
  int max_group_size = 32;
  const BranchLimits* branches = nullptr;

  [[nodiscard]] Bytes fast_for(OperatorId op) const {
    return branches != nullptr ? std::min(fast, branches->ceilings[op].value_or(fast)) : fast;
  }
  [[nodiscard]] bool may_fuse(OperatorId one, OperatorId other) const {
    return branches == nullptr || branches->strands[one] == branches->strands[other];
  }
};

struct ScheduleCandidate {
  Schedule schedule;
  // The bytes that are live in the fast pool during each stage. Packing them may need more.
  std::vector<Bytes> live;
  double score = 0;  // What the search minimised. Only scores of the same search can be compared.
  std::vector<double> scores;  // What each stage added to it.
};

// Minimises the sum of the stages' objective values. Both searches return nothing if no schedule
// keeps to the limits.
std::optional<ScheduleCandidate> search_min_cost(const Order& order, CostModel& costs,
                                                 const SearchLimits& limits);

// Minimises the most bytes that are live in the fast pool, but makes no effort to go below
// `enough`.
std::optional<ScheduleCandidate> search_min_peak(const Order& order, CostModel& costs,
                                                 const SearchLimits& limits, Bytes enough);

}  // namespace spillway::planner::fused
