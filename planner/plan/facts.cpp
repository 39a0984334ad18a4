#include "planner/plan/facts.h"

#include <map>

#include "planner/plan/cache_guess.h"
#include "planner/plan/firmware/scratch.h"
#include "planner/plan/fused_jobs.h"
#include "planner/plan/jobs.h"

namespace spillway::inline plan {
namespace {

void count_access(const Graph& graph, const Plan& plan, const Command& command,
                  const Access& access, Bytes bytes, StageFacts& stage) {
  const Buffer& buffer = plan.buffers[access.buffer];
  if (buffer.pool == PoolKind::fast) {
    stage.peak = std::max(stage.peak, buffer.offset + buffer.size);
    stage.traffic.reload += command.kind == CommandKind::receive ? bytes : Bytes{};
  } else if (access.direction == Direction::write) {
    const bool is_weights = graph.tensors[buffer.tensor].is_constant();
    stage.traffic.spill += is_weights ? Bytes{} : bytes;
    stage.traffic.relayed += is_weights && !command.runs_once ? bytes : Bytes{};
  } else if (graph.tensors[buffer.tensor].is_constant()) {
    stage.traffic.weight_reads += bytes;
  } else {
    stage.traffic.reload += bytes;
  }
}

bool lies_in(const Pool& pool, const Stream& stream) {
  return stream.memory == pool.memory && stream.pattern.base >= pool.base &&
         stream.pattern.base < pool.base + pool.size.count;
}

// Scales lie in a weights pool, or else are taken to start where a copy of their weights does.
bool is_of_scales(const Graph& graph, const Platform& platform, const Plan& plan,
                  const std::vector<Access>& accesses, const Stream& stream) {
  return std::ranges::any_of(weights_pools,
                             [&](PoolKind pool) {
                               return platform.has_pool(pool) &&
                                      lies_in(platform.pool(pool), stream);
                             }) ||
         std::ranges::any_of(accesses, [&](const Access& access) {
           const Buffer& buffer = plan.buffers[access.buffer];
           return graph.tensors[buffer.tensor].is_constant() && buffer.pool != PoolKind::fast &&
                  stream.pattern.base == platform.pool(buffer.pool).base + buffer.offset.count;
         });
}

// Adds a job's streams to its layer, and returns how many bytes of each reach its memory.
std::vector<Bytes> count_streams(const Platform& platform, CacheGuess& caches,
                                 const Command& command, const Job& job, LayerFacts& layer) {
  std::vector<Bytes> moved;
  moved.reserve(job.streams.size());
  for (const Stream& stream : job.streams) {
    const auto direction = static_cast<std::size_t>(stream.direction);
    const int64_t passes = caches.passes_to_memory(command.engine, stream);
    const bool always_misses = is_crowded_out(platform, command.engine, job, stream);
    moved.push_back(stream.pattern.bytes() * (always_misses ? stream.passes : passes));
    layer.asked[stream.memory].at(direction) += stream.bytes();
    layer.moved[stream.memory].at(direction) += moved.back();
  }
  return moved;
}

Bytes max_scratch(const Plan& plan) {
  std::map<OperatorId, Bytes> by_first_operator;
  Bytes max;
  for (const Reservation& room : plan.reserved) {
    if (room.use == ReservedFor::scratch) {
      max = std::max(max, by_first_operator[room.first] += room.size);
    }
  }
  return max;
}

void add_scratch_to_peaks(const Plan& plan, std::vector<StageFacts>& stages) {
  for (StageFacts& stage : stages) {
    for (const OperatorId op : stage.operators) {
      if (const Reservation* room = scratch_room(plan, op)) {
        stage.peak = std::max(stage.peak, room->offset + room->size);
      }
    }
  }
}

template <class Item>
Bytes highest_end(const std::vector<Item>& items, PoolKind pool) {
  Bytes end;
  for (const Item& item : items) {
    end = item.pool == pool ? std::max(end, item.offset + item.size) : end;
  }
  return end;
}

}  // namespace

Bytes peak_of(const Plan& plan, PoolKind pool) {
  Bytes peak = highest_end(plan.buffers, pool);
  for (const FrameRoom& room : plan.frame_rooms) {
    peak =
        room.pool == pool ? std::max(peak, room.offset + room.size * plan.frames_in_flight) : peak;
  }
  return peak;
}

Bytes reserved_peak(const Plan& plan, PoolKind pool) {
  return highest_end(plan.reserved, pool);
}

std::vector<OperatorId> operators_served(const Plan& plan) {
  constexpr OperatorId none = -1;
  std::vector<OperatorId> served(plan.commands.size(), none);
  std::vector<OperatorId> neighbour(plan.buffers.size(), none);
  const auto note = [&neighbour](const std::vector<BufferId>& buffers, OperatorId op) {
    for (const BufferId id : buffers) {
      if (id != no_buffer) {
        neighbour[id] = op;
      }
    }
  };
  // A store serves the last operator to write what it reads.
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    const Command& command = plan.commands[id];
    if (!command.is_transfer()) {
      note(command.writes, served[id] = command.op);
    } else if (plan.buffers[command.writes.front()].pool != PoolKind::fast &&
               !command.reads.empty()) {
      served[id] = neighbour[command.reads.front()];
    }
  }
  // A load serves the next operator to read what it writes.
  for (CommandId id = size_of(plan.commands) - 1; id >= 0; --id) {
    const Command& command = plan.commands[id];
    if (served[id] == none) {
      served[id] = std::max(neighbour[command.writes.front()], 0);
    }
    note(command.reads, served[id]);
  }
  return served;
}

PlanFacts facts_of(const Graph& graph, const Platform& platform, const Plan& plan) {
  const std::vector<std::array<Bytes, 2>> no_bytes(platform.memories.size());
  // A model with no operators still has copies to count.
  PlanFacts facts{
      .layers = {std::max<std::size_t>(graph.operators.size(), 1), {{}, no_bytes, no_bytes}},
      .stages = std::vector<StageFacts>(plan.stages),
      .scratch = max_scratch(plan)};
  for (const PoolKind pool : all_pools) {
    facts.peaks[pool] = peak_of(plan, pool);
  }
  Bytes& fast = facts.peaks[PoolKind::fast];
  const bool has_scratch_inside = platform.runtime.is_firmware();
  fast = plan.is_runtime_layout || has_scratch_inside
             ? std::max(fast, reserved_peak(plan, PoolKind::fast))
             : platform.fast_pool_for(fast);
  const std::vector<OperatorId> served = operators_served(plan);
  std::map<std::pair<int, OperatorId>, int> calls;
  CacheGuess caches{platform};
  for (const Command& command : plan.commands) {
    StageFacts& stage = facts.stages[command.stage];
    LayerFacts& layer = facts.layers[served[&command - plan.commands.data()]];
    std::vector<Access> accesses = accesses_of(graph, command);
    Job job = job_of(graph, platform, plan, command, accesses);
    if (job.scales) {
      job.streams.push_back(*job.scales);
    }
    // The job's first streams belong to these accesses, and any others are scales, scratch or
    // those of fused operators. An access with no stream still takes its room.
    std::erase_if(accesses, [&plan](const Access& one) { return !reaches_memory(plan, one); });
    std::erase_if(accesses, [&](const Access& one) {
      count_access(graph, plan, command, one, Bytes{}, stage);
      return !is_streamed(graph, platform, plan, command, one);
    });
    std::vector<Bytes> moved = count_streams(platform, caches, command, job, layer);
    moved.resize(std::max(moved.size(), accesses.size()));
    for (std::size_t i = 0; i < moved.size(); ++i) {
      if (i < accesses.size()) {
        count_access(graph, plan, command, accesses[i], moved[i], stage);
      } else if (is_of_scales(graph, platform, plan, accesses, job.streams[i])) {
        stage.traffic.weight_reads += moved[i];
      }
    }
    for (const Stream& stream : job.streams) {
      facts.is_traffic_estimated |=
          platform.cache_between(command.engine, stream.memory).has_value();
    }
    if (command.is_transfer()) {
      continue;
    }
    if (!contains(layer.engines, command.engine)) {
      layer.engines.push_back(command.engine);
    }
    const int count = ++calls[{command.stage, command.op}];
    stage.tiles = std::max(stage.tiles, count);
    if (count == 1) {
      stage.operators.push_back(command.op);
    }
    if (command.kind != CommandKind::view && volume(command.region) > 0) {
      stage.executed_macs = checked_add(stage.executed_macs, work_of(graph, command).macs());
      if (!contains(stage.engines, command.engine)) {
        stage.engines.push_back(command.engine);
      }
    }
  }
  facts.layers.resize(graph.operators.size());
  if (has_scratch_inside) {
    add_scratch_to_peaks(plan, facts.stages);
  }
  for (const StageFacts& stage : facts.stages) {
    facts.tiled_stages += stage.tiles > 1 ? 1 : 0;
    facts.tiles += stage.tiles > 1 ? stage.tiles : 0;
    facts.traffic.spill += stage.traffic.spill;
    facts.traffic.reload += stage.traffic.reload;
    facts.traffic.weight_reads += stage.traffic.weight_reads;
    facts.traffic.relayed += stage.traffic.relayed;
    facts.executed_macs = checked_add(facts.executed_macs, stage.executed_macs);
  }
  return facts;
}

}  // namespace spillway::inline plan
