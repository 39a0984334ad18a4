// The memory that compiled firmware takes. The report and the generated header both have their
// figures from here.
#pragma once

#include <vector>

#include "planner/firmware/program.h"

namespace spillway::firmware {

// The sizes of the constant arrays, as a linker for a 32-bit target sees them.
struct FlashSizes {
  Bytes weights;  // The weights pool in whole words, and one more word that word loads may touch.
  Bytes parameters;
  Bytes table;  // It is in whole words too.

  [[nodiscard]] Bytes total() const { return weights + parameters + table; }
  [[nodiscard]] std::vector<Portion> portions() const {
    return {{"weights", weights}, {"parameters", parameters}, {"table", table}};
  }
};

FlashSizes flash_sizes(const Plan& plan, const Program& program);

// The bytes that the application must give the fast or the slow pool, scratch and state included.
Bytes pool_bytes(const Plan& plan, PoolKind pool);

// What a flash lacks to hold a plan.
struct FlashShortage {
  Bytes bytes;                   // It is zero if the plan fits.
  bool is_due_to_table = false;  // A plan with fewer commands might fit.
};

// This builds the plan's table only if quicker bounds leave the answer open.
FlashShortage flash_shortage(const Graph& graph, const Plan& plan, Bytes flash);

}  // namespace spillway::firmware
