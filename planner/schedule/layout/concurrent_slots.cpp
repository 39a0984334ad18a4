#include "planner/schedule/layout/concurrent_slots.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace spillway::planner {
namespace {

// For each tensor that has a buffer of its own, the moments that read or write that buffer.
std::vector<std::vector<int>> moments_by_owner(const Graph& graph, const Layout& layout,
                                               const std::vector<Moment>& moments) {
  std::vector<std::vector<int>> users(graph.tensors.size());
  for (int moment = 0; moment < size_of(moments); ++moment) {
    for (const Step& step : moments[moment]) {
      const Operator& op = graph.operators[step.op];
      for (const auto* operands : {&op.inputs, &op.outputs}) {
        for (std::size_t i = 0; i < operands->size() && !step.is_alias; ++i) {
          users[layout.owners[(*operands)[i]]].push_back(moment);
        }
      }
    }
  }
  return users;
}

bool is_live_at(const Slot& slot, int moment) {
  return slot.block.first <= moment && moment <= slot.block.last;
}

}  // namespace

ConcurrentSlots::ConcurrentSlots(const Graph& graph, const Schedule& schedule, const Layout& layout)
    : layout_{layout},
      moments_{moments_of(schedule)},
      order_{graph, moments_},
      users_(layout.slots.size()) {
  const std::vector<std::vector<int>> by_owner = moments_by_owner(graph, layout, moments_);
  const auto add = [&](int slot, TensorId tensor) {
    std::ranges::copy_if(by_owner[layout.owners[tensor]], std::back_inserter(users_[slot]),
                         [&](int moment) { return is_live_at(layout.slots[slot], moment); });
  };
  // An output that overwrites an input shares that input's slot.
  for (TensorId id = 0; id < size_of(graph.tensors); ++id) {
    if (const int slot = layout.whole_slots[id];
        slot != Layout::none && layout.slots[slot].tensor != id) {
      add(slot, id);
    }
  }
  for (int slot = 0; slot < size_of(users_); ++slot) {
    add(slot, layout.slots[slot].tensor);
    std::ranges::sort(users_[slot]);
  }
}

// Prefetched weights take their slot from its first moment, which is before their first user.
bool ConcurrentSlots::is_free_before(int slot, int next) const {
  if (users_[next].empty()) {
    return true;
  }
  const int first_user = users_[next].front();
  int start = layout_.slots[next].block.first;
  while (moments_[start].front().is_alias) {
    ++start;
  }
  return std::ranges::all_of(users_[slot], [&](int user) {
    return order_.precedes(user, start) && order_.precedes(user, first_user);
  });
}

BlockPairs ConcurrentSlots::conflicts_among(const std::vector<int>& slots) const {
  const auto first_of = [&](int position) { return layout_.slots[slots[position]].block.first; };
  std::vector<int> by_start(slots.size());
  std::iota(by_start.begin(), by_start.end(), 0);
  std::ranges::stable_sort(by_start, {}, first_of);
  BlockPairs conflicts;
  for (int position = 0; position < size_of(slots); ++position) {
    const int slot = slots[position];
    int horizon = -1;
    for (const int user : users_[slot]) {
      horizon = std::max(horizon, order_.horizon(user));
    }
    for (auto next =
             std::ranges::upper_bound(by_start, layout_.slots[slot].block.last, {}, first_of);
         next != by_start.end() && first_of(*next) <= horizon; ++next) {
      if (!is_free_before(slot, slots[*next])) {
        conflicts.emplace_back(position, *next);
      }
    }
  }
  return conflicts;
}

std::vector<Bytes> ConcurrentSlots::live_bytes(Bytes alignment) const {
  const int count = size_of(moments_);
  std::vector<Bytes> live(count);
  std::vector<std::vector<const Slot*>> slots_at(count);
  for (const Slot& slot : layout_.slots) {
    for (int moment = slot.block.first;
         slot.pool == PoolKind::fast && moment <= std::min(slot.block.last, count - 1); ++moment) {
      slots_at[moment].push_back(&slot);
      live[moment] += round_up(slot.block.size, alignment);
    }
  }
  std::vector<std::map<int, Bytes>> beside(count);  // By moment, and then by the other engine.
  const auto add_beside = [&](int moment, int other) {
    Bytes extra;
    for (const Slot* slot : slots_at[other]) {
      extra += is_live_at(*slot, moment) ? Bytes{} : round_up(slot->block.size, alignment);
    }
    Bytes& most = beside[moment][moments_[other].back().engine_set.engines.front()];
    most = std::max(most, extra);
  };
  for (int moment = 0; moment < count; ++moment) {
    for (int later = moment + 1; later <= order_.horizon(moment); ++later) {
      if (!moments_[later].front().is_alias && !order_.precedes(moment, later)) {
        add_beside(moment, later);
        add_beside(later, moment);
      }
    }
    for (const auto& [engine, extra] : beside[moment]) {
      live[moment] += extra;
    }
  }
  return live;
}

}  // namespace spillway::planner
