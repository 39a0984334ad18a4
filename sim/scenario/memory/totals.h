// The memory that a scenario's tasks take together, in the terms in which a run gives one model's.
#pragma once

#include "sim/scenario/memory/sharing.h"

namespace spillway::scenario {

struct MemoryTotals {
  Bytes arena;  // The tasks run in no less RAM than this.
  Bytes planned;
  Bytes persistent;
  Bytes flash;
  Bytes weights_copy;
  bool is_flash_estimated = false;
  Bytes floor;          // This is the smallest fast pool.
  ByPool<Bytes> peaks;  // The plans use this much of each pool.
};

// Returns nothing if the sizes of some task are not known.
std::optional<MemoryTotals> totals_of(const Sharing& sharing);

}  // namespace spillway::scenario
