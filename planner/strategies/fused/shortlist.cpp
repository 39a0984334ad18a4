#include "planner/strategies/fused/shortlist.h"

#include <cmath>
#include <limits>

#include "planner/cost/plan_cost.h"
#include "planner/firmware/sizes.h"
#include "planner/plan/facts.h"
#include "planner/schedule/lowering/lowering.h"
#include "planner/strategies/weight_placement.h"

namespace spillway::planner::fused {

bool Shortlist::add(Schedule schedule, double bias) {
  place_weights(costs_.graph(), costs_.platform(), schedule, Demoted::last_used);
  if (std::ranges::any_of(ranked_, [&](const auto& known) { return known.second == schedule; })) {
    return true;
  }
  const Layout layout = lay_out(costs_.graph(), costs_.platform(), schedule);
  const auto fits = [&](PoolKind pool) { return layout.fits(costs_.platform(), pool); };
  if (layout.peaks[PoolKind::fast] > fast_ || !fits(PoolKind::slow) ||
      !std::ranges::all_of(middle_pools, fits)) {
    return false;
  }
  // A schedule with this many tiles might pass the limit on commands, so it goes last, unlowered.
  constexpr int64_t max_tiles = max_commands / 8;
  // Overlap takes more memory and is harder to estimate, so it must gain 1%. That was chosen by
  // hand.
  bias *= schedule.overlaps ? 1.01 : 1;
  const double value = layout.tiles > max_tiles ? std::numeric_limits<double>::max()
                                                : objective_value(schedule, layout) * bias;
  if (std::isfinite(value)) {
    ranked_.emplace(value, std::move(schedule));
  }
  return true;
}

std::vector<Schedule> Shortlist::close_contest() const {
  // These were chosen by hand. The first two bound the time that the caller spends simulating. The
  // two ratios say which estimates could be in the wrong order, and which are so close that the
  // schedules are taken to be the same.
  constexpr int64_t max_macs = 20'000'000;
  constexpr int max_timed = 8;
  constexpr double max_ratio = 1.12;
  constexpr double min_step = 1.001;
  std::vector<Schedule> close_ones;
  if (costs_.options().objective != Objective::latency || costs_.model_macs() > max_macs) {
    return close_ones;
  }
  // Schedules that overlap are counted apart, so that they crowd out none that does not.
  struct Taken {
    int count = 0;
    double last = 0;
  };
  Taken in_turn;
  Taken overlapping;
  for (const auto& [value, schedule] : ranked_) {
    Taken& taken = schedule.overlaps ? overlapping : in_turn;
    if (taken.count < max_timed && value <= max_ratio * ranked_.begin()->first &&
        value > taken.last * min_step) {
      taken = {taken.count + 1, value};
      close_ones.push_back(schedule);
    }
  }
  return close_ones.size() > 1 ? close_ones : std::vector<Schedule>{};
}

void Shortlist::add_with_prefetching(const ScheduleCandidate& candidate, PrefetchPolicy policy) {
  // Prefetched weights live long, which makes them hard to pack to the last byte. Each attempt
  // leaves more of the pool spare, by shares that were chosen by hand.
  for (const int spare_64ths : {0, 1, 4, 12}) {
    if (costs_.options().xip || !costs_.copy_engines().weights ||
        add(with_prefetching(candidate, costs_, fast_ - fast_ * spare_64ths / 64, policy))) {
      return;
    }
  }
}

// A plan that recomputes more than the user allows has an infinite value.
double Shortlist::objective_value(const Schedule& schedule, const Layout& layout) {
  // Lowering counts against the search's budget, at a rate that was chosen by hand.
  constexpr int64_t steps_per_command = 30;
  const Plan plan = lower(costs_.graph(), costs_.platform(), schedule, layout);
  costs_.count_steps(steps_per_command * size_of(plan.commands));
  const PlanEstimate whole = estimate_plan(costs_.graph(), costs_.platform(), plan);
  Cost cost{.seconds = whole.seconds, .joules = whole.joules};
  if (costs_.options().objective == Objective::traffic || costs_.max_extra_macs()) {
    const PlanFacts facts = facts_of(costs_.graph(), costs_.platform(), plan);
    const Traffic& traffic = facts.traffic;
    cost.bytes = static_cast<double>((traffic.spill + traffic.reload + traffic.weight_reads).count);
    if (costs_.max_extra_macs() &&
        static_cast<double>(facts.executed_macs - costs_.model_macs()) > *costs_.max_extra_macs()) {
      return std::numeric_limits<double>::infinity();
    }
  }
  return costs_.objective_value(cost) * flash_handicap(plan, whole.seconds);
}

// Firmware that is too large for the flash loses to any that fits, and to any that lacks less.
double Shortlist::flash_handicap(const Plan& plan, double seconds) {
  constexpr double hopeless = 1e9;
  const Platform& platform = costs_.platform();
  if (!platform.runtime.is_firmware()) {
    return 1;
  }
  const firmware::FlashShortage shortage =
      firmware::flash_shortage(costs_.graph(), plan, platform.flash_size());
  if (shortage.bytes == Bytes{0}) {
    fits_flash_ = true;
    return 1;
  }
  // Smaller blocks compress less well, so packed weights also shrink with the commands.
  if (!surplus_ && (shortage.is_due_to_table || costs_.options().compress)) {
    surplus_ = seconds / std::max(size_of(plan.commands), 1);
  }
  return hopeless * static_cast<double>(shortage.bytes.count);
}

}  // namespace spillway::planner::fused
