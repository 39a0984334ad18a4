#include "planner/schedule/layout/layout.h"

#include "planner/plan/firmware/scratch.h"
#include "planner/schedule/layout/concurrent_slots.h"
#include "planner/schedule/layout/frame_layout.h"

namespace spillway::planner {
namespace {

class LayoutBuilder {
 public:
  LayoutBuilder(const Graph& graph, const Platform& platform, const Schedule& schedule)
      : graph_{graph}, platform_{platform}, schedule_{schedule} {}

  Layout lay_out(bool assigns_offsets) {
    add_permanent_slots();
    add_kept_slots(graph_, platform_, schedule_, layout_);
    const int permanent = size_of(layout_.slots);
    add_activations();
    for (const Stage& stage : schedule_.stages) {
      layout_.stages.push_back({.first_moment = size_of(layout_.operators)});
      for (const Step& step : stage.steps) {
        if (!stage.depth_first || &step == &stage.steps.back()) {
          layout_.operators.push_back(step.op);
        }
      }
      stage.depth_first ? add_windows(stage) : add_whole_tensors(stage);
    }
    add_relayed_parts(graph_, schedule_, layout_);
    if (assigns_offsets) {
      assign_offsets(permanent);
    }
    return std::move(layout_);
  }

 private:
  // Weights and state lie at the bottom of their pools for the whole inference.
  void add_permanent_slots() {
    for (TensorId id = 0; id < size_of(graph_.tensors); ++id) {
      const Tensor& tensor = graph_.tensors[id];
      if (tensor.role == TensorRole::activation || layout_.owners[id] != id || tensor.is_folded ||
          (tensor.is_constant() && (schedule_.packs_weights ||
                                    add_stored_parts(graph_, platform_, schedule_, id, layout_)))) {
        continue;
      }
      const PoolKind pool = tensor.is_constant() ? PoolKind::weights : PoolKind::fast;
      layout_.whole_slots[id] =
          layout_.add_slot({pool, id, {0, size_of(graph_.operators), tensor.bytes()}});
      layout_.slots.back().offset = round_up(layout_.peaks[pool], platform_.pool(pool).alignment);
      layout_.peaks[pool] = layout_.slots.back().offset + tensor.bytes();
    }
  }

  // An output that overwrites an input takes over that input's slot, and prolongs it.
  void add_activations() {
    std::map<TensorId, TensorId> overwritten;
    for (const Step& step : all_steps(schedule_)) {
      if (step.overwrites) {
        overwritten[graph_.operators[step.op].outputs.front()] = layout_.owners[*step.overwrites];
      }
    }
    for (const auto& [tensor, block] : residencies_in(graph_, layout_.owners, schedule_)) {
      if (overwritten.contains(tensor)) {
        layout_.whole_slots[tensor] = layout_.whole_slots[overwritten[tensor]];
        layout_.slots[layout_.whole_slots[tensor]].block.last = block.last;
      } else if (const std::optional<PoolKind> pool = schedule_.pools[tensor]) {
        layout_.whole_slots[tensor] = layout_.add_slot({*pool, tensor, block});
      }
    }
  }

  [[nodiscard]] bool is_kept_in_fast_pool(TensorId id) const {
    const auto kept = schedule_.kept_weights.find(layout_.owners[id]);
    return kept != schedule_.kept_weights.end() && kept->second == PoolKind::fast;
  }

  // Whether the stage needs a copy or a window of the tensor in the fast pool.
  [[nodiscard]] bool passes_through(const Stage& stage, TensorId id) const {
    const Tensor& tensor = graph_.tensors[id];
    if (stage.steps.front().is_direct || is_kept_in_fast_pool(id) || tensor.is_folded) {
      return false;
    }
    return tensor.is_constant() ? stage.weights != WeightUse::in_place
                                : tensor.role == TensorRole::activation &&
                                      schedule_.pools[layout_.owners[id]] != PoolKind::fast;
  }

  // A block that lasts through the latest stage. For weights, it starts `weights_lead` stages
  // early.
  [[nodiscard]] Block block_for(const Stage& stage, TensorId tensor, Bytes size) const {
    const int lead = graph_.tensors[tensor].is_constant() ? stage.weights_lead : 0;
    return {layout_.stages[size_of(layout_.stages) - 1 - lead].first_moment,
            size_of(layout_.operators) - 1, size};
  }

  // The steps run one at a time, so they share the block.
  void add_scratch(std::span<const Step> steps, const Block& block) {
    if (block.size == Bytes{0}) {
      return;
    }
    const int slot = layout_.add_slot({.tensor = graph_.operators[steps.back().op].outputs.front(),
                                       .block = block,
                                       .is_scratch = true});
    for (const Step& step : steps) {
      if (graph_.operators[step.op].rules.scratch) {
        layout_.scratch_slots[step.op] = slot;
      }
    }
  }

  void add_whole_tensors(const Stage& stage) {
    Layout::OfStage& placed = layout_.stages.back();
    int moment = placed.first_moment;
    for (const Step& step : stage.steps) {
      add_scratch({&step, 1}, {moment, moment, whole_scratch(graph_, step)});
      ++moment;
    }
    for (const auto& [tensor, block] :
         whole_residencies(graph_, layout_.owners, stage.steps, placed.first_moment)) {
      if (passes_through(stage, tensor)) {
        placed.slots[tensor] = layout_.add_slot({PoolKind::fast, tensor, block});
      }
    }
    if (stage.weights == WeightUse::in_place) {
      return;
    }
    for (const TensorId id : weights_of(graph_, stage.steps)) {
      if (!is_kept_in_fast_pool(id)) {
        placed.slots[id] = layout_.add_slot(
            {PoolKind::fast, id, block_for(stage, id, graph_.tensors[id].bytes())});
      }
    }
  }

  void add_windows(const Stage& stage) {
    Layout::OfStage& placed = layout_.stages.back();
    const LoopNest nest = layout_.add_loops(graph_, stage);
    for (int operand = 0; operand < nest.group().space_index(); ++operand) {
      const TensorId id = nest.group().operands()[operand].tensor;
      if (!passes_through(stage, id)) {
        continue;
      }
      const Window window = window_in(stage, nest, operand);
      placed.slots[id] = size_of(layout_.slots);
      for (int slot = 0; slot < window.slots; ++slot) {
        layout_.add_slot({PoolKind::fast, id, block_for(stage, id, window.size)});
      }
    }
    if (nest.accumulates()) {
      const TensorId output = nest.group().space().tensor;
      placed.sums = layout_.add_slot(
          {PoolKind::fast, output, block_for(stage, output, nest.sums_size()), {}, Content::sums});
    }
    if (nest.group().splits_softmax()) {
      add_statistics(stage, nest);
    }
    add_scratch(stage.steps, block_for(stage, nest.group().space().tensor, nest.scratch_size()));
  }

  void add_statistics(const Stage& stage, const LoopNest& nest) {
    Layout::OfStage& placed = layout_.stages.back();
    const FusionGroup& group = nest.group();
    const TensorId output = group.operands()[group.members()[group.softmax()].result].tensor;
    const bool is_online = group.softmax_form() == SoftmaxForm::online;
    placed.statistics = layout_.add_slot({PoolKind::fast,
                                          output,
                                          block_for(stage, output, nest.statistics_size()),
                                          {},
                                          is_online ? Content::statistics : Content::sums});
    if (is_online) {
      layout_.slots[placed.slots.at(output)].content = Content::unnormalised;
    }
  }

  void assign_offsets(int first_slot) {
    std::optional<ConcurrentSlots> concurrent;
    if (schedule_.overlaps) {
      concurrent.emplace(graph_, schedule_, layout_);
    }
    for (const PoolKind pool : all_pools) {
      for (const Zone& zone : zones_in(graph_, schedule_, layout_, pool, first_slot)) {
        place(pool, zone, concurrent ? concurrent->conflicts_among(zone.slots) : BlockPairs{});
      }
    }
  }

  // Packs a zone's slots above all that the pool holds so far.
  void place(PoolKind pool, const Zone& zone, const BlockPairs& apart) {
    std::vector<Block> blocks;
    blocks.reserve(zone.slots.size());
    for (const int slot : zone.slots) {
      blocks.push_back(layout_.slots[slot].block);
    }
    const Bytes alignment = platform_.pool(pool).alignment;
    const Bytes bottom = round_up(layout_.peaks[pool], alignment);
    const Packing packing = pack(blocks, alignment, apart);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      layout_.slots[zone.slots[i]].offset = bottom + packing.offsets[i];
    }
    layout_.peaks[pool] = bottom + packing.peak;
    if (zone.is_frame_room) {
      layout_.frame_rooms.push_back({pool, bottom, round_up(packing.peak, alignment)});
      layout_.peaks[pool] = bottom + layout_.frame_rooms.back().size * schedule_.frames_in_flight;
    }
  }

  const Graph& graph_;
  const Platform& platform_;
  const Schedule& schedule_;
  Layout layout_ = empty_layout(graph_, schedule_);
};

}  // namespace

LoopNest Layout::add_loops(const Graph& graph, const Stage& stage) {
  stages.back().loops = std::make_unique<StageLoopNest>(
      graph, stage, [this](TensorId id) { return whole_slots[id] != none; });
  const LoopNest nest = stages.back().loops->nest();
  tiles = checked_add(tiles, nest.pieces(nest.group().space_index()));
  return nest;
}

Layout empty_layout(const Graph& graph, const Schedule& schedule) {
  return {.owners = buffer_owners(graph, all_steps(schedule)),
          .whole_slots = std::vector<int>(graph.tensors.size(), Layout::none)};
}

Layout lay_out(const Graph& graph, const Platform& platform, const Schedule& schedule) {
  return schedule.deployment ? deployed_layout(graph, schedule)
                             : LayoutBuilder{graph, platform, schedule}.lay_out(true);
}

Layout list_slots(const Graph& graph, const Platform& platform, const Schedule& schedule) {
  return LayoutBuilder{graph, platform, schedule}.lay_out(false);
}

Bytes whole_scratch(const Graph& graph, const Step& step) {
  const Operator& op = graph.operators[step.op];
  return step.is_alias || !op.rules.scratch
             ? Bytes{}
             : scratch_needed(
                   graph,
                   {.kind = CommandKind::compute, .op = step.op, .region = graph.whole_output(op)});
}

Window window_in(const Stage& stage, const LoopNest& nest, int operand) {
  const FusionGroup::Operand& held = nest.group().operands()[operand];
  const Tensor& tensor = nest.group().tensor_of(operand);
  if (tensor.is_constant() && stage.weights == WeightUse::resident) {
    return {tensor.bytes(held.needed)};
  }
  return nest.window(operand, stage.depth_first->is_double_buffered && held.crosses_boundary());
}

}  // namespace spillway::planner
