// Chooses the best stages for one fusion group in each of its placements. The limits on commands
// and on recomputing apply here, and the goal judges the nests that keep to them.
#include <limits>

#include "planner/schedule/tiling/softmax_forms.h"
#include "planner/strategies/fused/groups/recompute.h"
#include "planner/strategies/fused/search/goal.h"

namespace spillway::planner::fused {

double Placement::score_to_beat(double extra_macs) const {
  double score = max_score;
  for (const StageChoice& choice : choices) {
    score = choice.extra_macs <= extra_macs ? std::min(score, choice.score) : score;
  }
  return score;
}

void Placement::add(StageChoice choice) {
  std::erase_if(choices, [&choice](const StageChoice& known) {
    return choice.score <= known.score && choice.extra_macs <= known.extra_macs;
  });
  choices.push_back(std::move(choice));
}

int merge_into(std::vector<Placement>& placements, Placement placement) {
  placement.first_alike = size_of(placements);
  for (int index = 0; index < size_of(placements); ++index) {
    Placement& known = placements[index];
    if (known.spilled != placement.spilled) {
      continue;
    }
    if (known.free == placement.free && known.good_enough == placement.good_enough &&
        known.is_in_place == placement.is_in_place) {
      known.max_score = std::max(known.max_score, placement.max_score);
      return index;
    }
    placement.first_alike = known.first_alike;
  }
  placements.push_back(std::move(placement));
  return size_of(placements) - 1;
}

namespace {

// The forms other than whole rows that are worth a search. One pass does less work than two, but
// it takes the product away from an NPU.
std::vector<SoftmaxForm> split_forms(const FusionGroup& group, const CostModel& costs) {
  if (group.softmax() == FusionGroup::none) {
    return {};
  }
  if (why_not_in_form(group, SoftmaxForm::online)) {
    return {SoftmaxForm::two_passes};
  }
  const Assignment& fastest = costs.profile(group.members().back().op).assignments.front();
  return costs.platform().engines[fastest.engine_set.engines.front()].mcu() != nullptr
             ? std::vector{SoftmaxForm::online}
             : std::vector{SoftmaxForm::online, SoftmaxForm::two_passes};
}

// Compiled firmware unpacks each block into one run of bytes, which a line buffer does not give.
bool unpacks_into_ring(const LoopNest& nest, const CostModel& costs) {
  if (!costs.options().compress || !costs.platform().runtime.is_firmware()) {
    return false;
  }
  for (int operand = 0; operand < nest.group().space_index(); ++operand) {
    const Tensor& tensor = nest.group().tensor_of(operand);
    if (tensor.is_constant() && !tensor.is_folded && nest.window(operand, false).ring > 0) {
      return true;
    }
  }
  return false;
}

// Does what `choose_stages` does, for the form that the group is in.
std::optional<Bytes> choose_in_form(const FusionGroup& group, CostModel& costs, Goal& goal,
                                    std::span<Placement> placements) {
  GroupProfile profile = group_profile(group, costs);
  Bytes min_size{std::numeric_limits<int64_t>::max()};
  if (group.splits_softmax() && !profile.can_run[0] && !profile.can_run[1]) {
    return min_size;
  }
  int64_t allowed_commands = 0;
  for (const FusionGroup::Member& member : group.members()) {
    allowed_commands += costs.profile(member.op).max_commands;
  }
  const std::optional<double> max_extra_macs = costs.max_extra_macs();
  std::optional<Recompute> recompute;
  if (max_extra_macs) {
    recompute.emplace(group);
  }
  bool has_skipped = false;
  for_each_tiling(group, [&](const LoopNest& nest, bool is_largest) {
    costs.count_steps(size_of(group.operands()));
    if (unpacks_into_ring(nest, costs)) {
      return PruneDecision{};
    }
    const NestSize size{profile, nest};
    const double extra_macs = recompute ? recompute->extra_macs(nest) : 0;
    if ((!nest.tilings().empty() && size.commands() > allowed_commands) ||
        extra_macs > max_extra_macs.value_or(0)) {
      return PruneDecision{.skips_smaller = true};
    }
    min_size = std::min(min_size, size.internal_size());
    const PruneDecision decision = goal.try_nest(profile, size, extra_macs, is_largest, placements);
    has_skipped = has_skipped || decision.skips_smaller;
    return decision;
  });
  return has_skipped ? std::nullopt : std::optional{min_size};
}

}  // namespace

std::optional<Bytes> choose_stages(const FusionGroup& group, CostModel& costs, Goal& goal,
                                   std::span<Placement> placements) {
  // Whole rows come first, so that they win a tie, and their scores prune the other forms.
  std::optional<Bytes> min_size = choose_in_form(group, costs, goal, placements);
  for (const SoftmaxForm form : split_forms(group, costs)) {
    FusionGroup split = group;
    split.set_softmax_form(form);
    // A size that is not known counts as the smallest.
    min_size = std::min(min_size, choose_in_form(split, costs, goal, placements));
  }
  return min_size;
}

}  // namespace spillway::planner::fused
