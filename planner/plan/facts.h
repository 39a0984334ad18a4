// Counts what a plan holds, moves and computes, without simulating it.
#pragma once

#include "planner/plan/plan.h"

namespace spillway::inline plan {

struct Traffic {
  Bytes spill;         // Activations written outside the fast pool.
  Bytes reload;        // Activations read from outside it.
  Bytes weight_reads;  // Relayed weights count twice, since they are read from two pools.
  Bytes relayed;       // Weights written outside the fast pool, on their way to it.
};

struct StageFacts {
  std::vector<OperatorId> operators;
  std::vector<int> engines;  // Engines that only copy are left out.
  int tiles = 1;
  Bytes peak;
  Traffic traffic;
  int64_t executed_macs = 0;
};

// What the plan does for one operator. A transfer counts for the operator that it serves.
struct LayerFacts {
  std::vector<int> engines;  // Engines that only copy are left out.
  // These are indexed by memory and then by direction. Engines ask for the first, and the second
  // get past any cache.
  std::vector<std::array<Bytes, 2>> asked;
  std::vector<std::array<Bytes, 2>> moved;
};

struct PlanFacts {
  std::vector<LayerFacts> layers;  // By operator.
  std::vector<StageFacts> stages;
  int tiled_stages = 0;
  int tiles = 0;  // Only the tiled stages count.
  // Where each pool's highest tensor ends. Under a real runtime, the fast pool's peak is the whole
  // arena.
  ByPool<Bytes> peaks;
  Bytes scratch;  // The most that is in use at once.
  Traffic traffic;
  bool is_traffic_estimated = false;  // Some of the traffic passes through a cache.
  int64_t executed_macs = 0;

  [[nodiscard]] Bytes peak(PoolKind pool) const { return peaks[pool]; }
};

// Where the pool's highest buffer ends in any frame, and where its highest reservation does.
Bytes peak_of(const Plan& plan, PoolKind pool);
Bytes reserved_peak(const Plan& plan, PoolKind pool);

// For each command, the operator that it runs, or for which it loads or stores.
std::vector<OperatorId> operators_served(const Plan& plan);

// The plan must have passed the checker.
PlanFacts facts_of(const Graph& graph, const Platform& platform, const Plan& plan);

}  // namespace spillway::inline plan
