// Makes schedules in which independent operators run on different engines at once.
#pragma once

#include "planner/strategies/fused/shortlist.h"

namespace spillway::planner::fused {

// Adds such schedules for a fast pool of this size, if any promises a gain. `in_turn` is the best
// schedule that runs one operator at a time.
void add_overlapping(const std::vector<Order>& orders, const Schedule& in_turn, CostModel& costs,
                     Bytes fast, Shortlist& shortlist);

}  // namespace spillway::planner::fused
