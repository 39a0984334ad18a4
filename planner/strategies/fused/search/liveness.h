// Answers what the order of the operators alone decides: which tensors are live at a cut, which
// operators can be fused, and which pools their results may go to.
#pragma once

#include <limits>

#include "planner/strategies/fused/costs/cost_model.h"
#include "planner/strategies/fused/order.h"
#include "planner/strategies/fused/search/frontier.h"

namespace spillway::planner::fused {

// Cut n lies before the operator at position n of the order. The group from `begin` to `end` has
// the operators between those two cuts.
class Liveness {
 public:
  Liveness(const Order& order, const CostModel& costs);

  [[nodiscard]] bool is_live_at(TensorId id, int cut) const { return last_read_[id] >= cut; }
  [[nodiscard]] bool is_model_output(TensorId id) const { return last_read_[id] == never; }
  [[nodiscard]] LiveTensors still_live(LiveTensors live, int cut) const;

  // Whether the operator at `begin` may be fused with the group that follows it, up to `end`.
  [[nodiscard]] bool may_lead_group(int begin, int end) const;

  // The ways to give pools to the tensors that a group makes for later. One or two tensors get
  // every mix. With more, all but the last go to the same pool.
  [[nodiscard]] std::vector<LiveTensors> pool_choices(int begin, int end) const;

  // An input of the group's last operator that its output may replace in the fast pool, because
  // nothing else needs that input now or later.
  [[nodiscard]] std::optional<TensorId> overwritable(const LiveTensors& live,
                                                     const LiveTensors& made, int begin,
                                                     int end) const;

 private:
  static constexpr int never = std::numeric_limits<int>::max();

  [[nodiscard]] const Operator& at(int position) const {
    return graph_.operators[order_[position]];
  }
  [[nodiscard]] bool is_direct(int position) const {
    return costs_.profile(order_[position]).direct_step.has_value();
  }

  const Order& order_;
  const CostModel& costs_;
  const Graph& graph_;
  std::vector<int> first_read_;  // For each tensor, a position in the order.
  std::vector<int> last_read_;
  // The model's outputs have no choice of pool, nor have the inputs of direct steps.
  std::vector<std::optional<PoolKind>> forced_pools_;
};

}  // namespace spillway::planner::fused
