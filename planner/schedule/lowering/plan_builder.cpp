#include "planner/schedule/lowering/plan_builder.h"

#include "planner/plan/access.h"
#include "planner/runtimes/deployment.h"
#include "planner/schedule/engine_choice.h"
#include "planner/schedule/lowering/dependencies.h"
#include "planner/schedule/lowering/frame_waits.h"

namespace spillway::planner {

PlanBuilder::PlanBuilder(const Graph& graph, const Platform& platform, const Schedule& schedule,
                         const Layout& layout)
    : graph_{graph},
      platform_{platform},
      schedule_{schedule},
      layout_{layout},
      whole_buffers_(graph.tensors.size(), no_buffer),
      plan_{.planner = schedule.planner,
            .is_runtime_layout = schedule.deployment != nullptr,
            .reserved = layout.reserved,
            .fast_io = schedule.fast_io} {
  for (TensorId id = 0; id < size_of(graph.tensors); ++id) {
    if (layout.whole_slots[id] != Layout::none) {
      whole_buffers_[id] = add_buffer(layout.whole_slots[id], id, whole(graph.tensors[id].shape));
    }
  }
  add_weight_parts();
  for (const auto& [op, slot] : layout.scratch_slots) {
    plan_.reserved.push_back({.name = "the scratch of " + graph.operators[op].name,
                              .offset = layout.slots[slot].offset,
                              .size = layout.slots[slot].block.size,
                              .first = op,
                              .last = op});
  }
}

BufferId PlanBuilder::whole_buffer(TensorId tensor) {
  const TensorId owner = layout_.owners[tensor];
  return layout_.kept_slots.contains(owner) ? kept_buffer(owner) : home_buffer(tensor);
}

BufferId PlanBuilder::kept_buffer(TensorId owner) {
  const auto [entry, is_new] = kept_.try_emplace(owner);
  if (is_new) {
    const int slot = layout_.kept_slots.at(owner);
    const Box all = whole(graph_.tensors[owner].shape);
    entry->second = add_buffer(slot, owner, all);
    plan_.buffers[entry->second].size = layout_.slots[slot].block.size;  // It has the scales too.
    const CommandId first = size_of(plan_.commands);
    load_from_home(entry->second, all);
    for (CommandId id = first; id < size_of(plan_.commands); ++id) {
      plan_.commands[id].runs_once = true;
    }
  }
  return entry->second;
}

// The buffer in which a tensor lives, or a constant is stored.
BufferId PlanBuilder::home_buffer(TensorId tensor) {
  const TensorId owner = layout_.owners[tensor];
  const Tensor& stored = graph_.tensors[owner];
  // Compressed weights have no whole slots. A view reads its parameters in place, so those are
  // added here, uncompressed.
  if (whole_buffers_[owner] == no_buffer && stored.is_constant() && !stored.is_folded) {
    whole_buffers_[owner] = add_to_weights_pool(
        {.size = stored.bytes(), .tensor = owner, .region = whole(stored.shape)});
  }
  return whole_buffers_[owner];
}

BufferId PlanBuilder::add_buffer(int slot, TensorId tensor, Box region, Ring ring) {
  Buffer& buffer = plan_.buffers.emplace_back(Buffer{.pool = layout_.slots[slot].pool,
                                                     .offset = layout_.slots[slot].offset,
                                                     .tensor = tensor,
                                                     .region = std::move(region),
                                                     .ring = ring,
                                                     .content = layout_.slots[slot].content});
  const Tensor& held = graph_.tensors[tensor];
  if (buffer.content == Content::encoded) {
    buffer.size = encoded_share(schedule_.deployment->stored_size(graph_, layout_.owners[tensor]),
                                volume(buffer.region), std::max<int64_t>(volume(held.shape), 1));
  } else {
    // A real runtime may pad a tensor, and the padding then belongs to the buffer.
    buffer.size = plan_.is_runtime_layout ? layout_.slots[slot].block.size
                                          : held.room_for(volume(buffer.held()));
  }
  return size_of(plan_.buffers) - 1;
}

BufferId PlanBuilder::add_sums(int slot, TensorId tensor, Box region) {
  const BufferId id = add_buffer(slot, tensor, std::move(region));
  plan_.buffers[id].size = layout_.slots[slot].block.size;
  return id;
}

void PlanBuilder::load(BufferId buffer, const Box& region) {
  const TensorId tensor = plan_.buffers[buffer].tensor;
  if (!layout_.kept_slots.contains(layout_.owners[tensor])) {
    load_from_home(buffer, region);
  } else if (volume(region) > 0) {
    add_transfer(CommandKind::copy, whole_buffer(tensor), buffer, tensor, region);
  }
}

void PlanBuilder::load_from_home(BufferId buffer, const Box& region) {
  const TensorId tensor = plan_.buffers[buffer].tensor;
  if (volume(region) == 0) {
    return;
  }
  if (schedule_.packs_weights && graph_.tensors[tensor].is_constant()) {
    add_transfer(CommandKind::unpack, packed_block(tensor, region), buffer, tensor, region);
    return;
  }
  if (parts_.contains(tensor)) {
    load_parts(buffer, region);
    return;
  }
  const BufferId from = home_buffer(tensor);
  add_transfer(from == no_buffer ? CommandKind::receive : CommandKind::copy, from, buffer, tensor,
               region);
}

void PlanBuilder::store(BufferId buffer, const Box& region) {
  const TensorId tensor = plan_.buffers[buffer].tensor;
  if (volume(region) > 0) {
    add_transfer(CommandKind::copy, buffer, whole_buffer(tensor), tensor, region);
  }
}

void PlanBuilder::add_transfer(CommandKind kind, BufferId from, BufferId to, TensorId tensor,
                               const Box& region) {
  const bool is_load = plan_.buffers[to].pool == PoolKind::fast && from != no_buffer;
  const PoolKind outer = plan_.buffers[is_load ? from : to].pool;
  std::optional<int> engine = transfer_engine(platform_, kind, outer);
  // Weights that are kept outside the fast pool go straight there from their store.
  if (kind == CommandKind::copy && !is_load && plan_.buffers[from].pool != PoolKind::fast) {
    engine = copy_engine(platform_, plan_.buffers[from].pool, outer);
  }
  // A real runtime's core makes its own copies.
  if (plan_.is_runtime_layout) {
    const int worker = schedule_.stages[plan_.stages].steps.front().engine_set.engines.front();
    engine = platform_.engines[worker].mcu() != nullptr ? worker : engine;
  }
  if (!engine) {
    reject(
        "{} has no {} between the fast and {} pools", platform_.name,
        kind == CommandKind::unpack ? "core that can unpack" : "DMA engine or core that can copy",
        to_string(outer));
  }
  add_command({.kind = kind,
               .engine = *engine,
               .tensor = tensor,
               .region = region,
               .reads = from == no_buffer ? std::vector<BufferId>{} : std::vector{from},
               .writes = {to}});
}

void PlanBuilder::add_step(const Step& step, Command command) {
  command.op = step.op;
  for (Command& divided : divide_at_cuts(std::move(command))) {
    bool joins_previous = false;
    for (Command& share : share_out(graph_, platform_, step.engine_set, std::move(divided))) {
      add_command(std::move(share), std::exchange(joins_previous, true));
    }
  }
}

void PlanBuilder::add_command(Command command, bool joins_previous) {
  check_command_count(std::max(size_of(plan_.commands) + 1, size_of(plan_.buffers)));
  command.stage = plan_.stages;
  plan_.commands.push_back(std::move(command));
  joins_previous_.push_back(joins_previous);
}

Plan PlanBuilder::finish() {
  for (const TensorId id : graph_.inputs) {
    plan_.inputs.push_back(whole_buffer(id));
  }
  for (const TensorId id : graph_.outputs) {
    plan_.outputs.push_back(whole_buffer(id));
  }
  add_dependencies(graph_, schedule_, joins_previous_, plan_);
  plan_.frames_in_flight = schedule_.frames_in_flight;
  plan_.frame_rooms = layout_.frame_rooms;
  add_frame_waits(graph_, plan_);
  return std::move(plan_);
}

}  // namespace spillway::planner
