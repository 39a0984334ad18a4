// Works out what overlapping operators ask of the pools. Two slots whose lifetimes do not meet in
// the schedule's list may still be in use at once, and then they must not share bytes. Sharing
// would be safe, since commands wait for the bytes that they touch, but it would undo the overlap.
#pragma once

#include "planner/schedule/layout/layout.h"
#include "planner/schedule/layout/moment_order.h"

namespace spillway::planner {

class ConcurrentSlots {
 public:
  // It keeps references to the layout and the schedule.
  ConcurrentSlots(const Graph& graph, const Schedule& schedule, const Layout& layout);

  // The pairs of these slots that may be in use at once, though their lifetimes do not meet. A pair
  // has two positions in `slots`.
  [[nodiscard]] BlockPairs conflicts_among(const std::vector<int>& slots) const;

  // For each moment, an estimate of the bytes that are live in the fast pool, if each other engine
  // is at the largest moment that may run beside it.
  [[nodiscard]] std::vector<Bytes> live_bytes(Bytes alignment) const;

 private:
  [[nodiscard]] bool is_free_before(int slot, int next) const;

  const Layout& layout_;
  std::vector<Moment> moments_;
  MomentOrder order_;
  std::vector<std::vector<int>> users_;  // For each slot, the moments that use it, in order.
};

}  // namespace spillway::planner
