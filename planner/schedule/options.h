// What the user asks of a planner.
#pragma once

#include <optional>

#include "support/text.h"

namespace spillway::planner {

enum class Objective { latency, traffic, memory, energy, throughput };

// These are in the order of `Objective`.
inline const Names objective_names{"latency", "traffic", "memory", "energy", "throughput"};

struct PlannerOptions {
  Objective objective = Objective::latency;
  std::optional<double> max_recompute;  // Extra MACs, as a fraction of the model's.
  bool stream_input = false;            // The inputs arrive from outside and take no pool space.
  bool xip = false;                     // Weights are only ever read in place.
  bool compress = false;                // Weights are stored as LZ4 blocks.
  bool fast_io = false;                 // Inputs start in the fast pool, and outputs end there.
  // Each command counts for this many more seconds, so that a table of commands fits the flash.
  double command_price = 0;
};

}  // namespace spillway::planner
