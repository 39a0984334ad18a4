// Makes the search's results fit for real. The search only counts live bytes, so each result is
// packed into the pools, and searched for again with a smaller budget if it overflows.
#pragma once

#include "planner/strategies/fused/search/search.h"

namespace spillway::planner::fused {

// A candidate whose tensors have been packed into the pools.
struct PackedCandidate {
  ScheduleCandidate candidate;
  Bytes peak;  // The highest offset in the fast pool.
};

// The cheapest candidate that the search finds for a fast pool of this size.
std::optional<PackedCandidate> fit_into(Bytes fast, const Order& order, CostModel& costs,
                                        int max_group_size = SearchLimits{}.max_group_size);

// The same, for a schedule whose branches are to run at once. It is packed as if they ran in turn.
std::optional<PackedCandidate> fit_branches_into(Bytes fast, const Order& order, CostModel& costs,
                                                 const BranchLimits& branches);

// The candidate with the smallest fast pool, whatever size the platform gives that pool. There is
// none if the slow pool is too small for any schedule.
std::optional<PackedCandidate> min_memory_fit(const std::vector<Order>& orders, CostModel& costs);

// The schedule that needs the least of the slow pool. It is for reporting a slow pool that no
// schedule fits.
Schedule overflowing_slow_pool(const Order& order, CostModel& costs);

}  // namespace spillway::planner::fused
