#include "planner/cost/period_bound.h"

#include <set>

namespace spillway::planner {
namespace {

// The fewest bytes of weights that one frame reads.
Bytes weights_needed(const Graph& graph, const Savings& savings) {
  const std::vector<TensorId> roots = storage_roots(graph);
  std::vector<Bytes> read(graph.tensors.size());
  Bytes all;
  for (const Operator& op : graph.operators) {
    for (int position = 0; position < size_of(op.inputs) && !op.is_view; ++position) {
      if (graph.tensors[op.inputs[position]].is_constant()) {
        Bytes& most = read[roots[op.inputs[position]]];
        const Bytes more = std::max(min_read(graph, op, position) - most, Bytes{});
        most += more;
        all += more;
      }
    }
  }
  all -= std::min(all, savings.by_encoding);
  return std::min(all, savings.packed_weights.value_or(all));
}

// The time in which the pools that `is_read` picks can deliver what the others have no room for.
template <class IsRead>
LowerBound time_to_read(const Platform& platform, Bytes weights, const IsRead& is_read) {
  std::set<int> memories;
  for (const PoolKind pool : all_pools) {
    if (platform.has_pool(pool) && is_read(pool)) {
      memories.insert(platform.pool(pool).memory);
    } else {
      weights -= platform.pool_size(pool);
    }
  }
  for (const CacheSpec& cache : platform.caches) {
    weights -= cache.size;
  }
  Bandwidth rate;
  Names names;
  for (const int index : memories) {
    const MemorySpec& memory = platform.memories[index];
    rate.bytes_per_second += memory.timing->peak_rate(Direction::read).bytes_per_second;
    names.push_back(memory.name);
  }
  return {rate.time_of(std::max(weights, Bytes{})), join(names, " + ")};
}

}  // namespace

LowerBound period_bound(const Graph& graph, const Platform& platform, const Plan& plan) {
  Savings savings = savings_of(graph, plan);
  const Bytes weights = weights_needed(graph, savings);
  // The weights are counted below, so this bound leaves them all out.
  savings.by_encoding = Bytes{int64_t{1} << 60};
  savings.scales = Bytes{};
  LowerBound bound = lower_bound(graph, platform, savings);
  const auto is_outside = [](PoolKind pool) { return pool != PoolKind::fast; };
  for (const LowerBound& other : {time_to_read(platform, weights, holds_weights),
                                  time_to_read(platform, weights, is_outside)}) {
    bound = other.time > bound.time ? other : bound;
  }
  return bound;
}

}  // namespace spillway::planner
