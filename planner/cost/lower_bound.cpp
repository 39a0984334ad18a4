#include "planner/cost/lower_bound.h"

#include <map>

#include "planner/plan/jobs.h"
#include "planner/plan/sparsity/savings.h"
#include "workloads/graph/analyses/precision.h"

namespace spillway::planner {
namespace {

// The soonest that several memories can give these bytes between them, however those are placed. A
// memory that could give all that it holds sooner than that leaves the rest to the others.
Duration time_to_read_split(const Platform& platform, Bytes bytes) {
  const auto rate_of = [&platform](PoolKind pool) {
    return platform.memories[platform.pool(pool).memory]
        .timing->peak_rate(Direction::read)
        .bytes_per_second;
  };
  const auto time_to_empty = [&](PoolKind pool) {
    return static_cast<double>(platform.pool_size(pool).count) / rate_of(pool);
  };
  std::vector<PoolKind> pools = platform.pools_for_weights();
  std::ranges::sort(pools, std::greater{}, time_to_empty);
  while (true) {
    double rate = 0;
    for (const PoolKind pool : pools) {
      rate += rate_of(pool);
    }
    const double seconds = static_cast<double>(bytes.count) / rate;
    if (pools.size() == 1 || seconds <= time_to_empty(pools.back())) {
      return from_seconds(seconds);
    }
    bytes -= platform.pool_size(pools.back());
    pools.pop_back();
  }
}

void add_memory_times(const Graph& graph, const Platform& platform, const Savings& savings,
                      std::map<std::string, Duration>& times) {
  const auto charge = [&](PoolKind pool, Direction direction, Bytes bytes) {
    const MemorySpec& memory = platform.memories[platform.pool(pool).memory];
    const Duration time = memory.timing->peak_rate(direction).time_of(bytes);
    times[memory.name] += time;
    if (memory.bus) {
      const BusSpec& bus = platform.buses[*memory.bus];
      times[bus.name] += std::max(time, bus.peak_rate().time_of(bytes));
    }
  };
  const std::vector<TensorId> roots = storage_roots(graph);
  std::vector<Bytes> read(graph.tensors.size());
  for (const Operator& op : graph.operators) {
    for (int position = op.is_view ? 1 : 0; position < size_of(op.inputs); ++position) {
      Bytes& bytes = read[roots[op.inputs[position]]];
      bytes = std::max(bytes, min_read(graph, op, position));
    }
  }
  Bytes weights;
  Bytes inputs;
  Bytes outputs;
  for (TensorId id = 0; id < size_of(graph.tensors); ++id) {
    const bool is_input = contains(graph.inputs, id);
    const bool is_output =
        std::ranges::any_of(graph.outputs, [&](TensorId output) { return roots[output] == id; });
    weights += graph.tensors[id].is_constant() ? read[id] : Bytes{};
    inputs += is_input ? read[id] : Bytes{};
    outputs += is_output && !is_input ? graph.tensors[id].bytes() : Bytes{};
  }
  const PoolKind io_pool = platform.io_pool(savings.has_io_in_fast_pool);
  weights -= std::min(weights, savings.by_encoding);
  weights = std::min(weights, savings.packed_weights.value_or(weights)) + savings.scales;
  // Wherever a plan puts the weights, each pool must give what the others cannot hold.
  Names stores;
  for (const PoolKind pool : platform.pools_for_weights()) {
    const Bytes elsewhere = platform.room_for_weights() - platform.pool_size(pool);
    charge(pool, Direction::read, std::max(weights - elsewhere, Bytes{}));
    stores.push_back(platform.memories[platform.pool(pool).memory].name);
  }
  if (platform.splits_weights()) {
    // This is rounded down, so that it never displaces one memory that takes as long alone.
    times[join(stores, " + ")] = time_to_read_split(platform, weights) - Duration{1};
  }
  if (savings.has_io_in_fast_pool && platform.overheads.inner_part) {
    return;  // The inputs and outputs may lie in either of two memories.
  }
  charge(io_pool, Direction::read, savings.streams_input ? Bytes{} : inputs);
  charge(io_pool, Direction::write, outputs);
}

// Operators that the same engines can run are shared among all of those at their peak rates.
// An NPU that skips zeros has fewer steps to take. Its decoder must put out each weight once.
void add_compute_times(const Graph& graph, const Platform& platform,
                       std::map<std::string, Duration>& times) {
  for (const Operator& op : graph.operators) {
    Names able;
    double rate = 0;
    double decoding_rate = 0;
    for (const EngineSpec& engine : platform.engines) {
      if (!unsupported_reason(graph, op, engine)) {
        able.push_back(engine.name);
        const WeightSavings savings = savings_on(graph, op, engine);
        rate += engine.peak_macs_per_second(product_type(graph, op)) / savings.steps;
        decoding_rate +=
            savings.is_decoded ? engine.npu()->decoder.bytes_per_cycle * engine.clock.hertz : 0;
      }
    }
    const auto macs = static_cast<double>(macs_of(graph, op));
    times[join(able, " + ")] += from_seconds(macs == 0 ? 0 : macs / rate);
    if (decoding_rate > 0) {
      const auto bytes = static_cast<double>(encoding_of(graph, op)->decoded.count);
      times[join(able, ".decoder + ") + ".decoder"] += from_seconds(bytes / decoding_rate);
    }
  }
}

}  // namespace

Bytes min_read(const Graph& graph, const Operator& op, int position) {
  const Tensor& tensor = graph.tensors[op.inputs[position]];
  if (tensor.is_folded) {
    return {};
  }
  const Box output = graph.whole_output(op);
  Shape touched = extents(graph.input_region(op, position, output));
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const AxisMap& map = op.rules.inputs[position][axis];
    if (map.output_axis == no_axis || std::abs(map.step) <= map.divisor) {
      continue;
    }
    int64_t one_by_one = 0;
    Box region = output;
    for (int64_t i = 0; i < output[map.output_axis].end && one_by_one < touched[axis]; ++i) {
      region[map.output_axis] = {i, i + 1};
      one_by_one += range_needed(map, tensor.shape[axis], region).size();
    }
    touched[axis] = std::min(touched[axis], one_by_one);
  }
  const bool picks = op.rules.picks_elements && position == 0;
  return tensor.room_for(picks ? std::min(volume(touched), volume(output)) : volume(touched));
}

Savings savings_of(const Graph& graph, const Plan& plan) {
  Savings savings{.streams_input = plan.streams_input(),
                  .has_io_in_fast_pool = plan.is_runtime_layout || plan.fast_io};
  for (const Reservation& room : plan.reserved) {
    savings.scales += holds_weights(room.pool) ? room.size : Bytes{};
  }
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.content == Content::packed) {
      savings.packed_weights = savings.packed_weights.value_or(Bytes{}) + buffer.size;
    } else if (buffer.content == Content::encoded && buffer.pool == PoolKind::weights) {
      savings.by_encoding += std::max(graph.tensors[buffer.tensor].bytes() - buffer.size, Bytes{});
    }
  }
  return savings;
}

LowerBound lower_bound(const Graph& graph, const Platform& platform, const Savings& savings) {
  std::map<std::string, Duration> times;
  add_memory_times(graph, platform, savings, times);
  add_compute_times(graph, platform, times);
  LowerBound bound;
  for (const auto& [resource, time] : times) {
    // If a bus only carries one memory's traffic, the two tie, and the memory is named.
    if (time > bound.time ||
        (time == bound.time && index_named(platform.memories, resource) >= 0)) {
      bound = {time, resource};
    }
  }
  return bound;
}

}  // namespace spillway::planner
