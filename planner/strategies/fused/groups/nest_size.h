// Works out how much of the fast pool a fusion group needs inside one loop nest. This is much
// quicker than estimating the nest's cost, so the search asks for it first.
#pragma once

#include "planner/schedule/tiling/loop_nest.h"
#include "planner/strategies/fused/costs/cost_model.h"

namespace spillway::planner::fused {

// How a stage moves its data.
struct Buffering {
  bool copies_weights = false;
  bool is_double_buffered = false;
};

// For each operand of a group, whether it is an activation that lives outside the fast pool.
using SpilledOperands = std::vector<char>;

// The search sizes very many nests, and few groups have more members or operands than fit here
// without an allocation.
template <class Value>
using SmallList = absl::InlinedVector<Value, 32>;

// An operand that enters or leaves the group. It is copied if it lives outside the fast pool.
struct BoundaryOperand {
  int operand = 0;
  bool is_weights = false;
  bool is_loaded = false;  // If false, it is stored.
  int first_user = 0;      // The first and the last member that touch it.
  int last_user = 0;
  // These two hold in any nest that leaves it whole. The cost is filled in on first use.
  Bytes whole_size;
  std::optional<Cost> whole_cost;

  [[nodiscard]] bool is_copied(bool copies_weights, const SpilledOperands& spilled) const {
    return is_weights ? copies_weights : spilled[operand] != 0;
  }
};

// What all the loop nests of one fusion group have in common.
struct GroupProfile {
  const FusionGroup& group;
  CostModel& costs;
  Bytes alignment;
  std::vector<BoundaryOperand> boundary;
  std::vector<int> internal;                   // The operands that never leave their windows.
  std::vector<std::vector<int>> last_used_by;  // For each member, positions in `boundary`.
  // These two are indexed by `copies_weights`: each member's fastest such assignment, or -1 if it
  // has none, and whether all the members have one.
  std::array<std::vector<int>, 2> first_assignments;
  std::array<bool, 2> can_run{true, true};

  [[nodiscard]] const std::vector<Assignment>& assignments(int member) const {
    return costs.profile(group.members()[member].op).assignments;
  }
  // Whether the form of the group's softmax lets the member run in this way.
  [[nodiscard]] bool allows(int member, const Assignment& assignment) const;
};

GroupProfile group_profile(const FusionGroup& group, CostModel& costs);

class NestSize {
 public:
  NestSize(const GroupProfile& profile, const LoopNest& nest);

  [[nodiscard]] const LoopNest& nest() const { return nest_; }
  // The stage would have at most this many commands.
  [[nodiscard]] int64_t commands() const { return commands_; }
  // The windows of the internal operands and the partial sums, statistics and scratch, which any
  // placement needs.
  [[nodiscard]] Bytes internal_size() const { return internal_size_; }
  // That, and one window for each operand that is copied.
  [[nodiscard]] Bytes single_buffered(bool copies_weights, const SpilledOperands& spilled) const;
  [[nodiscard]] Bytes window_of(int boundary_index) const { return windows_[boundary_index]; }

  // The nest as a stage in which each member has the given assignment.
  [[nodiscard]] Stage stage(Buffering buffering, std::span<const int> assignments) const;

 private:
  const GroupProfile& profile_;
  const LoopNest& nest_;
  int64_t commands_ = 0;
  Bytes internal_size_;
  SmallList<Bytes> windows_;
};

}  // namespace spillway::planner::fused
