// Estimates what a fusion group costs inside one loop nest, with its copies overlapping its
// computing as far as its buffers allow.
#pragma once

#include "planner/strategies/fused/groups/nest_size.h"

namespace spillway::planner::fused {

class NestCost {
 public:
  NestCost(GroupProfile& profile, const NestSize& size);

  // The bytes of the fast pool that the stage needs, beside the tensors that are whole there.
  [[nodiscard]] Bytes size(Buffering buffering, const SpilledOperands& spilled) const;
  [[nodiscard]] Cost cost(Buffering buffering, const SpilledOperands& spilled) const;
  // The cost if all transfers were hidden. Smaller tiles along the same axes can do no better.
  [[nodiscard]] Cost min_cost(const SpilledOperands& spilled) const;
  // The nest as a stage, with each member on the engines that are cheapest for these tiles.
  [[nodiscard]] Stage stage(Buffering buffering) const;

 private:
  // All the loads, or all the stores, of one boundary operand.
  struct Copies {
    Cost cost;
    Bytes double_buffered_size;
    std::array<bool, 2> can_hide{};  // Whether they can overlap computing, by `copies_weights`.
  };

  // The members' own work, without any transfers.
  struct Computing {
    Cost cost;
    double outside = 0;  // The seconds that are spent outside the innermost loop.
    // For each member, the seconds that the members before it spend inside that loop.
    SmallList<double> inside_before{0.0};
    SmallList<int> assignments;
  };

  template <class Action>
  void for_each_piece_size(int operand, int levels, int64_t repeats, const Action& action);
  void add_member(int index);
  void pick_assignments(int index, const AssignmentCosts& all, const AssignmentCosts& outside);
  Cost copy_cost(BoundaryOperand& operand);
  void discount_cached_weights();
  [[nodiscard]] std::array<bool, 2> is_free_to_copy(std::optional<int> engine) const;
  [[nodiscard]] double longest_turn(bool copies_weights, const SpilledOperands& spilled) const;

  const GroupProfile& profile_;
  const NestSize& size_;
  const LoopNest& nest_;
  CostModel& costs_;
  SmallList<Copies> copies_;            // By position in the profile's `boundary`.
  std::array<Computing, 2> computing_;  // By `copies_weights`.
  Shape piece_;                         // This is a member only to save allocations.
};

}  // namespace spillway::planner::fused
