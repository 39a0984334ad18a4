// The checker's pass over several frames. The earlier passes have proved one frame alone.
//  1. A frame's room holds its inputs and outputs, and lies clear of the other frames' rooms and of
//     all that they share. So what is true of the first frame's room is true of each.
//  2. Only the first frame runs some commands. Nothing else ever touches the bytes that those fill
//     for later frames, except to read them.
//  3. Each other byte that frames share passes from its last buffer in one frame to its first
//     buffer in the next. All the users of the one must precede all those of the other. The order
//     is transitive, so that covers frames that are further apart too.
#include "planner/plan/frames/frames.h"

#include <map>
#include <set>

#include "planner/checker/passes.h"

namespace spillway::checker {
namespace {

struct FrameRules : Subject {
  const Histories& histories;
  const Ordering& ordering = histories.ordering();

  // A command of one frame, and a command of the next that waits for it.
  using Link = std::pair<CommandId, CommandId>;

  void check() const {
    const std::vector<Link> links = checked_links();
    if (!spans_frames(plan) && plan.frame_rooms.empty()) {
      return;
    }
    if (plan.is_runtime_layout) {
      fault("a runtime's own layout runs one whole frame at a time");
    }
    for (const FrameRoom& room : plan.frame_rooms) {
      check_room(room);
    }
    check_commands_that_run_once();
    const std::vector<bool> is_kept = kept_buffers(plan);
    for (BufferId id = 0; id < size_of(plan.buffers); ++id) {
      check_sharing(id, is_kept[id]);
    }
    if (plan.frames_in_flight > 1) {
      for (const PoolKind pool : all_pools) {
        for (const auto& [from, to] : handovers_in(pool, is_kept)) {
          check_next_frame(from, to, links);
        }
      }
    }
  }

  [[nodiscard]] std::vector<Link> checked_links() const {
    if (plan.frames_in_flight < 1 || plan.frames_in_flight > max_frames_in_flight) {
      fault("the plan has {} frames in flight, but must have from 1 to {}", plan.frames_in_flight,
            max_frames_in_flight);
    }
    std::vector<Link> links;
    for (CommandId id = 0; id < size_of(plan.commands); ++id) {
      for (const CommandId other : plan.commands[id].waits_for_previous) {
        if (other < 0 || other >= size_of(plan.commands)) {
          fault("{} waits for command {} of the frame before, which does not exist",
                command_name(id), other);
        }
        if (plan.commands[id].runs_once || plan.commands[other].runs_once) {
          fault("{} waits for {} of the frame before, but one of them runs only once",
                command_name(id), command_name(other));
        }
        links.emplace_back(other, id);
      }
    }
    return links;
  }

  void check_room(const FrameRoom& room) const {
    const std::string name =
        fmt::format("the room of a frame (bytes {} to {} of the {} pool)", room.offset.count,
                    (room.offset + room.size).count, to_string(room.pool));
    if (holds_weights(room.pool) || !platform.has_pool(room.pool) ||
        std::ranges::count(plan.frame_rooms, room.pool, &FrameRoom::pool) > 1) {
      fault("{} must be the only one in a pool that takes activations", name);
    }
    if (const Bytes unit = platform.pool(room.pool).alignment;
        room.offset.count % unit.count != 0 || room.size.count % unit.count != 0) {
      fault("{} is not aligned to {} bytes", name, unit.count);
    }
    if (room.offset + room.size * plan.frames_in_flight > platform.pool_size(room.pool)) {
      fault("{} does not fit {} times into that pool, which has {} bytes", name,
            plan.frames_in_flight, platform.pool_size(room.pool).count);
    }
    for (BufferId id = 0; id < size_of(plan.buffers); ++id) {
      const Buffer& buffer = plan.buffers[id];
      const Bytes limit = room.offset + (buffer.offset < room.offset ? Bytes{} : room.size);
      if (buffer.pool == room.pool && buffer.offset + buffer.size > limit) {
        fault("{} must lie either below or inside {}", buffer_name(id), name);
      }
    }
  }

  void check_commands_that_run_once() const {
    for (CommandId id = 0; id < size_of(plan.commands); ++id) {
      const Command& command = plan.commands[id];
      if (!command.runs_once) {
        continue;
      }
      if (!command.is_transfer() || !graph.tensors[command.tensor].is_constant() ||
          !exists(command.writes.front())) {
        fault("{} runs only once, which only a load of a constant may", command_name(id));
      }
      for (const CommandId writer : histories[command.writes.front()].writers) {
        if (!plan.commands[writer].runs_once) {
          fault("{} runs only once, but {} writes the same buffer in every frame", command_name(id),
                command_name(writer));
        }
      }
    }
  }

  void check_sharing(BufferId id, bool is_kept) const {
    const Buffer& buffer = plan.buffers[id];
    if (!buffer.has_room_of_its_own() || holds_weights(buffer.pool)) {
      return;
    }
    const bool is_shared = !lies_in_frame_room(plan, buffer);
    if (!is_shared && (is_kept || graph.tensors[buffer.tensor].role == TensorRole::state)) {
      fault("{} must last from frame to frame, but lies in the room of one frame", buffer_name(id));
    }
    if (is_shared && plan.frames_in_flight > 1 &&
        (contains(plan.inputs, id) || contains(plan.outputs, id))) {
      fault("{} is an input or an output, so each frame in flight needs its own, in its room",
            buffer_name(id));
    }
    if (is_kept) {
      check_kept(id);
    }
  }

  void check_kept(BufferId id) const {
    const Buffer& kept = plan.buffers[id];
    if (kept.ring.exists()) {
      fault("{} is filled only once, so it cannot be a ring", buffer_name(id));
    }
    for (BufferId other = 0; other < size_of(plan.buffers); ++other) {
      const Buffer& buffer = plan.buffers[other];
      if (other != id && buffer.pool == kept.pool && buffer.has_room_of_its_own() &&
          buffer.offset < kept.offset + kept.size && kept.offset < buffer.offset + buffer.size) {
        fault("{} is filled only once, but {} overlaps it", buffer_name(id), buffer_name(other));
      }
    }
  }

  [[nodiscard]] std::vector<CommandId> users_in_later_frames(BufferId id) const {
    std::vector<CommandId> users = histories[id].users;
    std::erase_if(users, [this](CommandId user) { return plan.commands[user].runs_once; });
    return users;
  }

  // The last and the first buffer of each shared byte of a pool.
  [[nodiscard]] std::set<std::pair<BufferId, BufferId>> handovers_in(
      PoolKind pool, const std::vector<bool>& is_kept) const {
    std::vector<std::pair<int, BufferId>> by_first_use;
    for (BufferId id = 0; id < size_of(plan.buffers) && !holds_weights(pool); ++id) {
      const Buffer& buffer = plan.buffers[id];
      if (buffer.pool == pool && buffer.has_room_of_its_own() && !is_kept[id] &&
          !lies_in_frame_room(plan, buffer) && !users_in_later_frames(id).empty()) {
        by_first_use.emplace_back(ordering.rank(histories[id].users.front()), id);
      }
    }
    std::sort(by_first_use.begin(), by_first_use.end());

    std::map<Bytes, std::pair<BufferId, BufferId>> from_offset{{Bytes{0}, {no_buffer, no_buffer}}};
    const auto boundary_at = [&from_offset](Bytes offset) {
      return from_offset.emplace(offset, std::prev(from_offset.upper_bound(offset))->second).first;
    };
    for (const auto& [rank, id] : by_first_use) {
      const auto end = boundary_at(plan.buffers[id].offset + plan.buffers[id].size);
      for (auto span = boundary_at(plan.buffers[id].offset); span != end; ++span) {
        auto& [last, first] = span->second;
        last = id;
        first = first == no_buffer ? id : first;
      }
    }
    std::set<std::pair<BufferId, BufferId>> handovers;
    for (const auto& [offset, handover] : from_offset) {
      handovers.insert(handover);
    }
    handovers.erase({no_buffer, no_buffer});
    return handovers;
  }

  void check_next_frame(BufferId from, BufferId to, const std::vector<Link>& links) const {
    const auto leads_to = [this](CommandId earlier, CommandId later) {
      return earlier == later || ordering.precedes(earlier, later);
    };
    const std::vector<CommandId> lasts = ordering.latest(users_in_later_frames(from));
    for (const CommandId first : ordering.earliest(users_in_later_frames(to))) {
      for (const CommandId last : lasts) {
        if (std::ranges::none_of(links, [&](const Link& link) {
              return leads_to(last, link.first) && leads_to(link.second, first);
            })) {
          fault("{} uses {} without waiting for {} of the frame before, which uses {}",
                command_name(first), buffer_name(to), command_name(last),
                from == to ? "it too" : buffer_name(from));
        }
      }
    }
  }
};

}  // namespace

void check_frames(const Subject& subject, const Histories& histories) {
  FrameRules{subject, histories}.check();
}

}  // namespace spillway::checker
