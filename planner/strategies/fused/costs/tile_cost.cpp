#include "planner/strategies/fused/costs/tile_cost.h"

#include "planner/cost/command_cost.h"
#include "planner/plan/jobs.h"
#include "planner/schedule/engine_choice.h"

namespace spillway::planner::fused {
namespace {

// The cost of a plan whose commands all run side by side. `outer` is the pool whose bus counts.
Cost cost_side_by_side(const Graph& graph, const Platform& platform, const Plan& plan,
                       PoolKind outer) {
  Cost cost{.commands = static_cast<double>(plan.commands.size())};
  std::vector<double> on_buses(count_buses(platform));
  for (const Command& command : plan.commands) {
    const std::vector<Access> accesses = accesses_of(graph, command);
    const Job job = job_of(graph, platform, plan, command, accesses);
    CacheGuess cold{platform};
    const JobEstimate alone = estimate_job(platform, command.engine, job, cold);
    cost.seconds = std::max(cost.seconds, alone.seconds);
    cost.joules += alone.joules;
    for (std::size_t bus = 0; bus < on_buses.size(); ++bus) {
      cost.seconds = std::max(cost.seconds, on_buses[bus] += alone.on_buses[bus]);
    }
    for (std::size_t i = 0; i < accesses.size(); ++i) {
      if (plan.buffers[accesses[i].buffer].pool != PoolKind::fast ||
          command.kind == CommandKind::receive) {
        const Stream& stream = job.streams[i];
        cost.bytes +=
            static_cast<double>(stream.pattern.bytes().count) *
            static_cast<double>(CacheGuess{platform}.passes_to_memory(command.engine, stream));
      }
    }
  }
  cost.on_bus =
      outer == PoolKind::fast ? 0 : on_buses[bus_of(platform, platform.pool(outer).memory)];
  return cost;
}

}  // namespace

Command typical_tile(const Graph& graph, OperatorId id, CommandKind kind, const Shape& extents) {
  const Operator& op = graph.operators[id];
  Command command{.kind = kind, .op = id, .region = graph.whole_output(op)};
  // The tile lies in the middle of the output, where no edge cuts its halos short.
  for (std::size_t axis = 0; axis < command.region.size(); ++axis) {
    const int64_t begin = (command.region[axis].end - extents[axis]) / 2;
    command.region[axis] = {begin, begin + extents[axis]};
  }
  if (kind == CommandKind::accumulate) {
    const Accumulation& accumulation = *op.rules.accumulation;
    const bool normalises = !accumulation.shared_axes.empty();
    const int64_t part = normalises ? extents[accumulation.cut_axis(0)] : extents.back();
    command.part = {accumulation.extent - part, accumulation.extent};
    if (normalises) {
      command.region[accumulation.cut_axis(0)] = {0, accumulation.extent};
    }
  }
  return command;
}

Cost command_cost(const Graph& graph, const Platform& platform, Command command,
                  const Assignment& assignment, PoolKind activations) {
  const Operator& op = graph.operators[command.op];
  command.reads.assign(op.inputs.size(), no_buffer);
  command.writes.assign(op.outputs.size(), no_buffer);
  Plan plan;
  plan.buffers.reserve(op.inputs.size() + op.outputs.size() + 2);
  PoolKind outer = activations;
  for (Access& access : accesses_of(graph, command)) {
    Buffer buffer{.pool = activations, .tensor = access.tensor, .region = std::move(access.region)};
    if (assignment.reads_in_place && graph.tensors[access.tensor].is_constant()) {
      outer = buffer.pool = PoolKind::weights;
      buffer.region = whole(graph.tensors[access.tensor].shape);
    }
    if (access.is_operand()) {
      auto& operands = access.direction == Direction::read ? command.reads : command.writes;
      operands[access.position] = size_of(plan.buffers);
    } else {
      const bool is_sums = access.position == Access::of_sums;
      buffer.content = is_sums ? Content::sums : Content::statistics;
      (is_sums ? command.sums : command.statistics) = size_of(plan.buffers);
    }
    plan.buffers.push_back(std::move(buffer));
  }
  plan.commands = share_out(graph, platform, assignment.engine_set, std::move(command));
  return cost_side_by_side(graph, platform, plan, outer);
}

Cost transfer_cost(const Graph& graph, const Platform& platform, Command transfer,
                   const Buffer& outer, Direction direction) {
  Plan plan{.buffers = {outer, {.tensor = transfer.tensor, .region = transfer.region}}};
  transfer.reads = {direction == Direction::read ? 0 : 1};
  transfer.writes = {direction == Direction::read ? 1 : 0};
  plan.commands.push_back(std::move(transfer));
  return cost_side_by_side(graph, platform, plan, outer.pool);
}

Cost cache_fill_cost(const Platform& platform, int engine, double bytes) {
  const int memory = platform.pool(PoolKind::weights).memory;
  const CacheSpec& cache = platform.caches[last_level(
      platform.caches, platform.cache_between(engine, memory).value(), memory)];
  const double lines = bytes / static_cast<double>(cache.line.count);
  const Duration on_bus = platform.occupancy(memory, cache.one_line());
  const Duration miss = on_bus + platform.latency_of(memory, Direction::read) + cache.miss_time;
  const EnergySpec& energy = platform.memories[memory].energy;
  const EngineSpec& waiting = platform.engines[engine];
  return {
      .seconds = lines * to_seconds(miss),
      .on_bus = lines * to_seconds(on_bus),
      .bytes = bytes,
      .joules = bytes * energy[EnergyUse::read] +
                lines * to_seconds(on_bus) * energy[EnergyUse::active] +
                lines * to_seconds(miss) * waiting.clock.hertz * waiting.energy[EnergyUse::cycle]};
}

Bytes weights_size_in_cache(const Graph& graph, const Platform& platform, int cache,
                            TensorId weights, const Shape& extents) {
  if (volume(extents) == 0) {
    return {};
  }
  const Plan plan{.buffers = {{.tensor = weights, .region = whole(graph.tensors[weights].shape)}}};
  const Command reading{.kind = CommandKind::compute};
  return size_in_cache(
      platform.caches[cache],
      patterns_of(graph, platform, plan, reading, {{weights, whole(extents), 0}}).front());
}

}  // namespace spillway::planner::fused
