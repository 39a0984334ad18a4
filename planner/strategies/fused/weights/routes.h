// Adds the schedules whose weights take a better way from their stores to the engines. The search
// sees none of these ways, since it takes all the weights to be read from the first weights pool.
#pragma once

#include "planner/strategies/fused/order.h"
#include "planner/strategies/fused/shortlist.h"

namespace spillway::planner::fused {

// The shortlist must have a schedule. `fast` is its budget, and no schedule fits below `min_sram`.
void add_weight_routes(const Order& order, CostModel& costs, Bytes fast, Bytes min_sram,
                       Shortlist& shortlist);

}  // namespace spillway::planner::fused
