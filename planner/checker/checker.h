// The checker proves that a plan computes its graph in every order that the dependencies allow:
//  - Buffers lie inside their pools, and live ones overlap only where that destroys nothing.
//  - Each engine can do what it is asked.
//  - Each read finds all of the region that it needs, and each output is produced whole.
//  - No commands wait for each other in a cycle.
//  - All of that holds for any number of frames, however those in flight overlap.
//
// It shares no search, tiling, packing or ordering with the planners. It does share the meaning of
// a command with them, and takes these on trust:
//  - each operator's rules: its footprints (through `accesses_of`), its splittable axes, the size
//    of its partial sums, and whether it may work in place (`may_overwrite`, `overlap_lead`);
//  - which engine supports which operator (`unsupported_reason`).
// A wrong rule would mislead a planner and the checker alike, so only a test against the operator's
// kernel can find one. The checker also does not see the addresses that `patterns_of` makes of a
// region, which --verify tests, nor what a real runtime does between the steps of one operator.
#pragma once

#include <optional>
#include <string>

#include "planner/plan/plan.h"

namespace spillway::checker {

// Returns the first fault of the plan, or nothing.
std::optional<std::string> find_fault(const Graph& graph, const Platform& platform,
                                      const Plan& plan);

}  // namespace spillway::checker
