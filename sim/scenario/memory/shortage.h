// Turns the failures of one task into the scenario's. A pool that overflows is short for all the
// tasks together, so the failure gives the size that they all need.
#pragma once

#include "sim/scenario/memory/sharing.h"

namespace spillway::scenario {

// Adds the failures of `sharing.shared[task]`, which was planned with this room `taken`. A pool's
// shortage is added only once.
void add_failures(const std::vector<Task>& tasks, int task, const std::vector<TakenRoom>& taken,
                  Sharing& sharing);

}  // namespace spillway::scenario
