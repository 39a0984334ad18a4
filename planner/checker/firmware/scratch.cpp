// The checker's pass over the scratch of compiled firmware, which lies among the tensors. An
// operator's scratch counts as written by all its commands, from the first to the last.
#include "planner/plan/firmware/scratch.h"

#include "planner/checker/passes.h"

namespace spillway::checker {
namespace {

struct ScratchRules : Subject {
  const Histories& histories;
  const Ordering& ordering = histories.ordering();

  void check() const {
    for (const Reservation& room : plan.reserved) {
      check_place(room);
    }
    std::vector<std::vector<CommandId>> users(graph.operators.size());
    for (const CommandId id : ordering.sorted()) {
      const Command& command = plan.commands[id];
      if (!command.is_transfer() && command.kind != CommandKind::view) {
        check_size_for(id);
        users[command.op].push_back(id);
      }
    }
    for (OperatorId op = 0; op < size_of(users); ++op) {
      if (const Reservation* room = scratch_room(plan, op); room != nullptr && !users[op].empty()) {
        check_neighbours(*room, ordering.earliest(users[op]), ordering.latest(users[op]));
      }
    }
  }

  void check_place(const Reservation& room) const {
    constexpr int64_t alignment = 4;
    if (room.offset + room.size > platform.pool_size(room.pool)) {
      fault("{} lies outside that pool, which has {} bytes", name_and_place(room),
            platform.pool_size(room.pool).count);
    }
    if (room.offset.count % alignment != 0) {
      fault("{} is not aligned to {} bytes", name_and_place(room), alignment);
    }
  }

  void check_size_for(CommandId id) const {
    const Bytes needed = scratch_needed(graph, plan.commands[id]);
    const Reservation* room = scratch_room(plan, plan.commands[id].op);
    if (const Bytes given = room != nullptr ? room->size : Bytes{}; given < needed) {
      fault("{} needs {} bytes of scratch, but the plan gives it {}", command_name(id),
            needed.count, given.count);
    }
  }

  [[nodiscard]] bool all_precede(const std::vector<CommandId>& earlier,
                                 const std::vector<CommandId>& later) const {
    return std::ranges::all_of(earlier, [&](CommandId one) {
      return std::ranges::all_of(later,
                                 [&](CommandId other) { return ordering.precedes(one, other); });
    });
  }

  // Two operators may share their scratch at any time, since one core runs them and no kernel
  // leaves anything there for a later call.
  void check_neighbours(const Reservation& room, const std::vector<CommandId>& firsts,
                        const std::vector<CommandId>& lasts) const {
    for (BufferId id = 0; id < size_of(plan.buffers); ++id) {
      const Buffer& buffer = plan.buffers[id];
      if (buffer.pool != room.pool ||
          std::max(room.offset, buffer.offset) >=
              std::min(room.offset + room.size, buffer.offset + buffer.size)) {
        continue;
      }
      const History& history = histories[id];
      const bool ends_before =
          !history.is_needed_at_end && all_precede(ordering.latest(history.users), firsts);
      if (!ends_before &&
          (history.is_full_at_start || !all_precede(lasts, ordering.earliest(history.users)))) {
        fault("{} and {} overlap while both are live", buffer_name(id), name_and_place(room));
      }
    }
  }
};

}  // namespace

void check_scratch(const Subject& subject, const Histories& histories) {
  if (!subject.platform.runtime.is_firmware()) {
    return;
  }
  if (subject.plan.is_runtime_layout) {
    fault("the plan has another runtime's own arena, which compiled firmware cannot execute");
  }
  ScratchRules{subject, histories}.check();
}

}  // namespace spillway::checker
