// If the whole overlap does not fit, the barriers are chosen by bisection:
//  1. Put a barrier at every moment that could run beside an earlier one. The layout is then that
//     of the schedule without overlap.
//  2. Take out half of them, and put them back unless the layout still fits.
//  3. Do the same with the other half, and then with the halves of any that was put back.
#include "planner/schedule/overlap.h"

#include <algorithm>
#include <queue>

#include "planner/schedule/layout/moment_order.h"

namespace spillway::planner {
namespace {

// The first step of each moment at which a barrier would end some overlap.
std::vector<Step*> places_for_barriers(const Graph& graph, Schedule& schedule) {
  const MomentOrder order{graph, moments_of(schedule)};
  std::vector<Step*> places;
  int moment = 0;
  int horizon = -1;
  for (Stage& stage : schedule.stages) {
    for (int i = 0; i < (stage.depth_first ? 1 : size_of(stage.steps)); ++i, ++moment) {
      if (moment <= horizon && !stage.steps[i].is_alias) {
        places.push_back(&stage.steps[i]);
      }
      horizon = std::max(horizon, order.horizon(moment));
    }
  }
  return places;
}

void set_barriers(std::span<Step* const> places, bool is_barrier) {
  for (Step* step : places) {
    step->is_barrier = is_barrier;
  }
}

// Returns false if the schedule does not fit even with all the barriers.
template <class Fits>
bool add_barriers(const std::vector<Step*>& places, const Fits& fits) {
  // Each attempt packs the pools. The limit was chosen by hand, and trades planning time for
  // overlap.
  constexpr int max_attempts = 32;
  set_barriers(places, true);
  if (!fits()) {
    return false;
  }
  std::queue<std::span<Step* const>> too_many;
  too_many.emplace(places);
  for (int attempts = 0; !too_many.empty() && attempts < max_attempts; too_many.pop()) {
    const std::span<Step* const> all = too_many.front();
    if (all.size() < 2) {
      continue;
    }
    for (const std::span<Step* const> half :
         {all.first(all.size() / 2), all.subspan(all.size() / 2)}) {
      ++attempts;
      set_barriers(half, false);
      if (!fits()) {
        set_barriers(half, true);
        too_many.push(half);
      }
    }
  }
  return true;
}

// A direct core's scratch lies above the tensors in the slow pool.
Bytes room_in_slow_pool(const Platform& platform) {
  const Pool& slow = platform.pool(PoolKind::slow);
  const bool holds_scratch = std::ranges::any_of(platform.engines, &EngineSpec::is_direct);
  return holds_scratch ? std::min(slow.size, slow.size + slow.spare - slow.alignment -
                                                 platform.overheads.all_scratch)
                       : slow.size;
}

}  // namespace

bool can_overlap_operators(const Platform& platform) {
  return platform.runtime.overlaps_operators && !platform.imports;
}

bool has_parallel_work(const Graph& graph, const Schedule& schedule) {
  return !MomentOrder{graph, moments_of(schedule)}.is_total() ||
         std::ranges::any_of(schedule.stages,
                             [&](const Stage& stage) { return has_parallel_steps(graph, stage); });
}

bool activations_fit(const Platform& platform, const Layout& layout, Bytes fast) {
  return layout.peaks[PoolKind::fast] <= fast &&
         (!platform.has_pool(PoolKind::slow) ||
          layout.peaks[PoolKind::slow] <= room_in_slow_pool(platform)) &&
         std::ranges::all_of(middle_pools,
                             [&](PoolKind pool) { return layout.fits(platform, pool); });
}

Schedule with_overlap(const Graph& graph, const Platform& platform, Schedule schedule, Bytes fast) {
  const auto fits = [&] {
    return activations_fit(platform, lay_out(graph, platform, schedule), fast);
  };
  schedule.overlaps = has_parallel_work(graph, schedule);
  if (schedule.overlaps && !fits()) {
    const std::vector<Step*> places = places_for_barriers(graph, schedule);
    if (!add_barriers(places, fits) || !has_parallel_work(graph, schedule)) {
      set_barriers(places, false);
      schedule.overlaps = false;
    }
  }
  return schedule;
}

}  // namespace spillway::planner
