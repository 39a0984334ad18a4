#include "planner/strategies/fused/groups/nest_size.h"

#include "planner/schedule/tiling/softmax_forms.h"

namespace spillway::planner::fused {
namespace {

using Role = FusionGroup::Operand::Role;

BoundaryOperand boundary_operand(const FusionGroup& group, int index, Bytes alignment) {
  const std::vector<FusionGroup::Member>& members = group.members();
  BoundaryOperand operand{.operand = index,
                          .is_weights = group.tensor_of(index).is_constant(),
                          .is_loaded = group.operands()[index].role == Role::input,
                          .first_user = size_of(members),
                          .whole_size = LoopNest{group, {}}.window(index, false).total(alignment)};
  const auto is_its_edge = [index](const FusionGroup::Edge& edge) { return edge.operand == index; };
  for (int member = 0; member < size_of(members); ++member) {
    if (members[member].result == index ||
        std::ranges::any_of(members[member].edges, is_its_edge)) {
      operand.first_user = std::min(operand.first_user, member);
      operand.last_user = member;
    }
  }
  return operand;
}

}  // namespace

bool GroupProfile::allows(int member, const Assignment& assignment) const {
  return !group.splits_softmax() ||
         !needs_core(group.graph().operators[group.members()[member].op],
                     member == size_of(group.members()) - 1, group.softmax_form()) ||
         costs.platform().engines[assignment.engine_set.engines.front()].mcu() != nullptr;
}

GroupProfile group_profile(const FusionGroup& group, CostModel& costs) {
  GroupProfile profile{group, costs, costs.platform().pool(PoolKind::fast).alignment};
  profile.last_used_by.resize(group.members().size());
  for (int index = 0; index < group.space_index(); ++index) {
    if (group.tensor_of(index).role == TensorRole::state || group.tensor_of(index).is_folded) {
      continue;
    }
    if (group.operands()[index].crosses_boundary()) {
      profile.boundary.push_back(boundary_operand(group, index, profile.alignment));
      profile.last_used_by[profile.boundary.back().last_user].push_back(size_of(profile.boundary) -
                                                                        1);
    } else {
      profile.internal.push_back(index);
    }
  }
  for (int member = 0; member < size_of(group.members()); ++member) {
    const std::vector<Assignment>& all = profile.assignments(member);
    for (const bool copies_weights : {false, true}) {
      const auto first = std::ranges::find_if(all, [&](const Assignment& one) {
        return one.reads_in_place != copies_weights && profile.allows(member, one);
      });
      profile.first_assignments[copies_weights].push_back(
          first == all.end() ? -1 : static_cast<int>(first - all.begin()));
      profile.can_run[copies_weights] &= first != all.end();
    }
  }
  return profile;
}

NestSize::NestSize(const GroupProfile& profile, const LoopNest& nest)
    : profile_{profile},
      nest_{nest},
      internal_size_{round_up(nest.sums_size(), profile.alignment) +
                     round_up(nest.statistics_size(), profile.alignment) +
                     round_up(nest.scratch_size(), profile.alignment)} {
  const std::vector<FusionGroup::Operand>& operands = profile.group.operands();
  for (int index = 0; index < size_of(operands); ++index) {
    if (profile.group.tensor_of(index).is_folded) {
      continue;
    }
    const bool is_also_stored =
        operands[index].role == Role::intermediate && operands[index].is_exported;
    const int64_t pieces = nest.leaves_whole(index) ? 1 : nest.pieces(index);
    commands_ = checked_add(commands_, checked_mul(pieces, is_also_stored ? 2 : 1));
  }
  if (const FusionGroup& group = profile.group; group.softmax_form() == SoftmaxForm::two_passes) {
    commands_ = checked_add(commands_, nest.pieces(group.members()[group.softmax()].result));
  }
  for (const int operand : profile.internal) {
    internal_size_ += nest.window(operand, false).total(profile.alignment);
  }
  for (const BoundaryOperand& one : profile.boundary) {
    windows_.push_back(nest.leaves_whole(one.operand)
                           ? one.whole_size
                           : nest.window(one.operand, false).total(profile.alignment));
  }
}

Bytes NestSize::single_buffered(bool copies_weights, const SpilledOperands& spilled) const {
  Bytes size = internal_size_;
  for (std::size_t i = 0; i < windows_.size(); ++i) {
    size += profile_.boundary[i].is_copied(copies_weights, spilled) ? windows_[i] : Bytes{};
  }
  return size;
}

Stage NestSize::stage(Buffering buffering, std::span<const int> assignments) const {
  Stage stage{
      .depth_first =
          DepthFirst{{}, Halos::kept, buffering.is_double_buffered, profile_.group.softmax_form()},
      .weights = buffering.copies_weights ? WeightUse::tiled : WeightUse::in_place};
  stage.steps.reserve(assignments.size());
  for (int member = 0; member < size_of(assignments); ++member) {
    stage.steps.push_back({profile_.group.members()[member].op,
                           profile_.assignments(member)[assignments[member]].engine_set});
  }
  for (const AxisTiling* tiling : nest_.tilings()) {
    stage.depth_first->loops.push_back(tiling->loop);
  }
  return stage;
}

}  // namespace spillway::planner::fused
