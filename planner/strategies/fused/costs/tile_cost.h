// Estimates what one tile or one copy costs. Each function builds a tiny plan that holds only those
// commands, so the search uses the same jobs and timing arithmetic as a real plan.
#pragma once

#include "planner/plan/plan.h"
#include "planner/schedule/schedule.h"

namespace spillway::planner::fused {

// What some commands take if they run one after another.
struct Cost {
  double seconds = 0;
  double on_bus = 0;  // The part of `seconds` spent on the bus to the weights or the slow pool.
  double bytes = 0;   // The bytes that cross that bus.
  double commands = 0;
  double joules = 0;    // Static power is left out.
  double starting = 0;  // Beside `seconds`, a core spends this long in starting DMA copies.

  void add(const Cost& other, double times = 1) {
    seconds += other.seconds * times;
    on_bus += other.on_bus * times;
    bytes += other.bytes * times;
    commands += other.commands * times;
    joules += other.joules * times;
    starting += other.starting * times;
  }
};

// One way to run an operator: on which engines, and from where they read its weights.
struct Assignment {
  EngineSet engine_set;
  bool reads_in_place = false;  // If false, the weights have been copied into the fast pool.
};

// The command for a typical tile of an operator. For `accumulate`, the last of the extents is that
// of the part to be summed, unless the operator is a normalisation.
Command typical_tile(const Graph& graph, OperatorId id, CommandKind kind, const Shape& extents);

// The cost of an operator's command whose activations all lie in the pool `activations`.
Cost command_cost(const Graph& graph, const Platform& platform, Command command,
                  const Assignment& assignment, PoolKind activations = PoolKind::fast);

// The cost of a transfer between the fast pool and `outer`. Loads are in the direction `read`.
Cost transfer_cost(const Graph& graph, const Platform& platform, Command transfer,
                   const Buffer& outer, Direction direction);

// The cost of fetching this many bytes of weights, a line at a time, into an engine's cache.
Cost cache_fill_cost(const Platform& platform, int engine, double bytes);

// How much of a cache a piece of a weight tensor takes while it is read in place.
Bytes weights_size_in_cache(const Graph& graph, const Platform& platform, int cache,
                            TensorId weights, const Shape& extents);

}  // namespace spillway::planner::fused
