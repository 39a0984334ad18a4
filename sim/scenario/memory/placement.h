// Gives the tasks' pools their addresses on the one chip. Each was planned as if it started at the
// bottom of its memory, so without this a cache would take one task's bytes for another's.
#pragma once

#include "sim/scenario/memory/sharing.h"

namespace spillway::scenario {

struct Placement {
  Platform chip;                // Its pools are whole, as they were before they were shared out.
  std::vector<Platform> tasks;  // Each is the chip with one task's pools.
};

// The sharing must have no failures.
Placement place_tasks(const Sharing& sharing);

}  // namespace spillway::scenario
