#include "planner/strategies/fused/refinements.h"

#include "planner/schedule/layout/layout.h"

namespace spillway::planner::fused {
namespace {

// The bytes that each tensor's stores and loads move.
std::vector<double> traffic_by_tensor(const Graph& graph, const Layout& layout) {
  std::vector<double> traffic(graph.tensors.size());
  for (const Layout::OfStage& stage : layout.stages) {
    for (int i = 0; stage.loops && i < stage.loops->nest().group().space_index(); ++i) {
      const LoopNest nest = stage.loops->nest();
      traffic[layout.owners[nest.group().operands()[i].tensor]] +=
          static_cast<double>(nest.bytes_in_pieces(i).count);
    }
  }
  return traffic;
}

Bytes weights_room(const Stage& stage, const LoopNest& nest, Bytes alignment) {
  Bytes room;
  for (int i = 0; i < nest.group().space_index() && stage.weights != WeightUse::in_place; ++i) {
    if (const Tensor& tensor = nest.group().tensor_of(i);
        tensor.is_constant() && !tensor.is_folded) {
      room += window_in(stage, nest, i).total(alignment);
    }
  }
  return room;
}

// A gather reads only a few rows of its table, so a copy of the whole table would not pay.
bool reads_all_weights(const Graph& graph, const Stage& stage) {
  return std::ranges::none_of(stage.steps, [&graph](const Step& step) {
    const Operator& op = graph.operators[step.op];
    return op.rules.picks_elements && graph.tensors[op.inputs.front()].is_constant();
  });
}

}  // namespace

void use_middle_pools(const Graph& graph, const Platform& platform, Schedule& schedule) {
  if (std::ranges::none_of(middle_pools, [&](PoolKind pool) { return platform.has_pool(pool); })) {
    return;
  }
  const Layout layout = list_slots(graph, platform, schedule);
  const std::vector<double> traffic = traffic_by_tensor(graph, layout);
  std::vector<Slot> spills = layout.slots;
  std::erase_if(spills, [&](const Slot& slot) {
    return slot.pool != PoolKind::slow || contains(graph.inputs, slot.tensor) ||
           std::ranges::any_of(graph.outputs,
                               [&](TensorId id) { return layout.owners[id] == slot.tensor; });
  });
  const auto worth = [&traffic](const Slot& slot) {
    return traffic[slot.tensor] / (slot.block.last - slot.block.first + 1);
  };
  std::ranges::stable_sort(spills, std::greater{}, worth);

  ByPool<std::vector<Block>> blocks;
  for (const Slot& spill : spills) {
    for (const PoolKind pool : middle_pools) {
      blocks[pool].push_back(spill.block);
      if (platform.has_pool(pool) && max_live_bytes(blocks[pool]) <= platform.pool_size(pool) &&
          pack(blocks[pool], platform.pool(pool).alignment).peak <= platform.pool_size(pool)) {
        schedule.pools[spill.tensor] = pool;
        break;
      }
      blocks[pool].pop_back();
    }
  }
}

// Weights arrive in order of use, so the earlier stages have the first claim on spare room.
Schedule with_prefetching(const ScheduleCandidate& candidate, const CostModel& costs, Bytes fast,
                          PrefetchPolicy policy) {
  const Graph& graph = costs.graph();
  const Bytes alignment = costs.platform().pool(PoolKind::fast).alignment;
  const Layout layout = list_slots(graph, costs.platform(), candidate.schedule);
  Schedule schedule = candidate.schedule;
  std::vector<Bytes> live = candidate.live;
  int earliest = 0;
  for (int index = 0; index < size_of(schedule.stages); ++index) {
    Stage& stage = schedule.stages[index];
    if (!stage.depth_first || weights_of(graph, stage.steps).empty() ||
        !reads_all_weights(graph, stage)) {
      continue;
    }
    const LoopNest nest = layout.stages[index].loops->nest();
    const WeightUse chosen = stage.weights;
    live[index] -= weights_room(stage, nest, alignment);
    stage.weights = WeightUse::resident;
    const Bytes all = weights_room(stage, nest, alignment);
    // If the weights do not arrive beforehand, the stage has to wait for all of them, where it
    // could have overlapped their copies with its tiles.
    const bool arrive_beforehand =
        index > 0 ? live[index - 1] + all <= fast : nest.tilings().empty();
    if (live[index] + all > fast || policy == PrefetchPolicy::none ||
        (policy == PrefetchPolicy::if_beforehand && !arrive_beforehand)) {
      stage.weights = chosen;
    }
    const Bytes room = weights_room(stage, nest, alignment);
    live[index] += room;
    for (int before = index - 1;
         before >= earliest && room > Bytes{0} && live[before] + room <= fast; --before) {
      live[before] += room;
      ++stage.weights_lead;
    }
    earliest = index - stage.weights_lead;
  }
  return schedule;
}

}  // namespace spillway::planner::fused
