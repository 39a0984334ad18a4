// Enumerates the loop nests that are worth trying for a fusion group.
#pragma once

#include <functional>

#include "planner/schedule/tiling/loop_nest.h"

namespace spillway::planner::fused {

// What the visitor makes of one nest. It steers the enumeration away from nests of no use.
struct PruneDecision {
  bool skips_smaller = false;    // No nest with smaller innermost tiles is wanted.
  bool is_small_enough = false;  // Smaller tiles would not make it fit in any new way.
  double score = 0;              // The best that the nest reached, if it is small enough.
};

// `is_largest` marks the first nest that is tried inside the same outer loops.
using TilingVisitor = std::function<PruneDecision(const LoopNest& nest, bool is_largest)>;

// Visits the group with no loops, if its form allows that, and then with tiles from large to small.
void for_each_tiling(const FusionGroup& group, const TilingVisitor& visit);

}  // namespace spillway::planner::fused
