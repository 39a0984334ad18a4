// Within a frame, the buffers that share a byte are already in order. So it is enough that the
// first of them in one frame waits for the last of them in the frame before.
//  1. Go through the buffers that frames share in order of first use, with an interval map of the
//     first and the last buffer of each byte.
//  2. For each such pair, the first users of the one wait for the last users of the other.
#include "planner/schedule/lowering/frame_waits.h"

#include <map>
#include <set>

#include "planner/plan/access.h"
#include "planner/plan/frames/frames.h"

namespace spillway::planner {
namespace {

using CommandList = std::vector<CommandId>;  // It is in ascending order.

// Leaves out the commands that wait for another of the list, however indirectly.
CommandList first_ones(const Plan& plan, const CommandList& ids) {
  const CommandId base = ids.front();
  std::vector<bool> is_reached(ids.back() - base + 1);
  CommandList firsts;
  auto member = ids.begin();
  for (CommandId id = base; id <= ids.back(); ++id) {
    const bool follows = std::ranges::any_of(plan.commands[id].waits_for, [&](CommandId earlier) {
      return earlier >= base && is_reached[earlier - base];
    });
    const bool is_member = *member == id;
    member += is_member ? 1 : 0;
    is_reached[id - base] = follows || is_member;
    if (is_member && !follows) {
      firsts.push_back(id);
    }
  }
  return firsts;
}

// Leaves out the commands that another of the list waits for, however indirectly.
CommandList last_ones(const Plan& plan, const CommandList& ids) {
  const CommandId base = ids.front();
  std::vector<bool> is_awaited(ids.back() - base + 1);
  CommandList lasts;
  auto member = ids.rbegin();
  for (CommandId id = ids.back(); id >= base; --id) {
    const bool is_member = *member == id;
    member += is_member ? 1 : 0;
    if (is_member && !is_awaited[id - base]) {
      lasts.push_back(id);
    }
    for (const CommandId earlier : plan.commands[id].waits_for) {
      if (earlier >= base && (is_member || is_awaited[id - base])) {
        is_awaited[earlier - base] = true;
      }
    }
  }
  std::ranges::reverse(lasts);
  return lasts;
}

class SharedBytes {
 public:
  SharedBytes(const Graph& graph, const Plan& plan) : users_(plan.buffers.size()) {
    const std::vector<bool> is_kept = kept_buffers(plan);
    for (CommandId id = 0; id < size_of(plan.commands); ++id) {
      for (const Access& access : accesses_of(graph, plan.commands[id])) {
        const Buffer& buffer = plan.buffers[access.buffer];
        if (!plan.commands[id].runs_once && !is_kept[access.buffer] &&
            buffer.has_room_of_its_own() && !holds_weights(buffer.pool) &&
            !lies_in_frame_room(plan, buffer)) {
          use(buffer, access.buffer, id);
        }
      }
    }
  }

  [[nodiscard]] const CommandList& users(BufferId id) const { return users_[id]; }

  // For each buffer that is the first to have some byte, the buffers that are the last to.
  [[nodiscard]] std::map<BufferId, std::set<BufferId>> handovers() const {
    std::map<BufferId, std::set<BufferId>> lasts;
    for (const PoolKind pool : all_pools) {
      for (const auto& [offset, owners] : pools_[pool]) {
        lasts[owners.first].insert(owners.last);
      }
    }
    lasts.erase(no_buffer);
    return lasts;
  }

 private:
  struct Owners {
    BufferId first = no_buffer;
    BufferId last = no_buffer;
  };

  void use(const Buffer& buffer, BufferId id, CommandId command) {
    if (users_[id].empty()) {
      std::map<Bytes, Owners>& spans = pools_[buffer.pool];
      spans.try_emplace(Bytes{0});
      const auto split_at = [&spans](Bytes offset) {
        return spans.try_emplace(offset, std::prev(spans.upper_bound(offset))->second).first;
      };
      const auto end = split_at(buffer.offset + buffer.size);
      for (auto span = split_at(buffer.offset); span != end; ++span) {
        span->second = {span->second.first == no_buffer ? id : span->second.first, id};
      }
    }
    if (users_[id].empty() || users_[id].back() != command) {
      users_[id].push_back(command);
    }
  }

  std::vector<CommandList> users_;  // By buffer.
  ByPool<std::map<Bytes, Owners>> pools_;
};

}  // namespace

void add_frame_waits(const Graph& graph, Plan& plan) {
  if (plan.frames_in_flight == 1) {
    return;
  }
  std::map<CommandId, std::set<CommandId>> waits;
  const auto order = [&](const CommandList& earlier, const CommandList& later) {
    const CommandList lasts = last_ones(plan, earlier);
    for (const CommandId first : first_ones(plan, later)) {
      waits[first].insert(lasts.begin(), lasts.end());
    }
  };
  const SharedBytes shared{graph, plan};
  for (const auto& [first, lasts] : shared.handovers()) {
    for (const BufferId last : lasts) {
      order(shared.users(last), shared.users(first));
    }
  }
  // A streamed input's source supplies one frame after another.
  std::map<TensorId, CommandList> receptions;
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    if (plan.commands[id].kind == CommandKind::receive) {
      receptions[plan.commands[id].tensor].push_back(id);
    }
  }
  for (const auto& [tensor, ids] : receptions) {
    order(ids, ids);
  }
  for (const auto& [id, earlier] : waits) {
    plan.commands[id].waits_for_previous = last_ones(plan, {earlier.begin(), earlier.end()});
  }
}

}  // namespace spillway::planner
