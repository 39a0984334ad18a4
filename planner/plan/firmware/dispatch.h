// What compiled firmware costs its core beside the kernels' loops: dispatching calls and copies,
// and reading the kernels' parameters in place.
#pragma once

#include <optional>
#include <vector>

#include "planner/plan/access.h"

namespace spillway::inline plan {

// The work of the core that starts each copy of a DMA engine.
struct CopyStart {
  int core = 0;
  Cycles cycles;
  Duration time;
};

// There is none unless the runtime has a cost for a `copy`.
std::optional<CopyStart> copy_start_of(const Platform& platform);

// Reserves room for the kernels' parameters after the weights.
void place_parameters(const Graph& graph, Plan& plan);

// The calls that a command takes if no ring or further axis cuts its tile.
int64_t least_calls(const Graph& graph, const Command& command,
                    const std::vector<Access>& accesses);

// Adds a command's further calls to its job, and the stream of its parameters if they have a place.
void add_firmware_costs(const Graph& graph, const Platform& platform, const Plan& plan,
                        const Command& command, const std::vector<Access>& accesses, Job& job);

}  // namespace spillway::inline plan
