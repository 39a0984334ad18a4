// Compares what a plan needs with the pools' sizes, and words a failure for each pool that is too
// small.
#pragma once

#include "planner/analysis/failure.h"
#include "planner/analysis/memory_use.h"
#include "planner/schedule/layout/layout.h"

namespace spillway::planner {

// What a plan asks of the pools.
struct Demand {
  ByPool<Bytes> peaks;         // Under a real runtime, the fast pool's peak is the whole arena.
  ByPool<Bytes> scratch_ends;  // Where scratch ends, if that may lie beside the pool.
  ByPool<Bytes> stored;        // Where each weights pool's weights and scales end.
  std::vector<Portion> flash;
  bool packs_weights = false;
};

// With a layout, a failure also names the operator and the tensor at the pool's fullest moment.
std::vector<Failure> overflows(const Graph& graph, const Platform& platform, const Demand& demand,
                               const Layout& layout = {});

}  // namespace spillway::planner
