#include "planner/strategies/fused/weights/routes.h"

#include <algorithm>

#include "planner/cost/lower_bound.h"
#include "planner/strategies/fused/fitting.h"
#include "planner/strategies/fused/weights/relay.h"
#include "planner/strategies/weight_placement.h"

namespace spillway::planner::fused {
namespace {

// Relayed weights live long, which makes them hard to pack to the last byte. Each attempt leaves
// more of the pool spare, by shares that were chosen by hand.
constexpr std::array spare_64ths{0, 4, 16};

class Routes {
 public:
  Routes(const Order& order, CostModel& costs, Bytes fast, Shortlist& shortlist)
      : order_{order}, costs_{costs}, fast_{fast}, shortlist_{shortlist} {}

  // A few weights in a slow memory are best hidden in a schedule that was made for the fast one,
  // with room left to fetch them ahead. Many need a schedule that was made for the slow one.
  void hide_overflow(Bytes overflow, Bytes min_sram) {
    relay_to_fast_pool(shortlist_.best());
    std::vector<ScheduleCandidate> seeds;
    const auto add_seed = [&seeds](std::optional<PackedCandidate> found) {
      if (found && std::ranges::none_of(seeds, [&](const ScheduleCandidate& seed) {
            return seed.schedule == found->candidate.schedule;
          })) {
        seeds.push_back(std::move(found->candidate));
      }
    };
    add_seed(fit_into(fast_, order_, costs_));
    if (may_copy()) {
      add_seed(fit_into(std::max({fast_ - overflow * 9 / 8, fast_ / 2, min_sram}), order_, costs_));
    }
    const Platform assumed = with_weights_in(PoolKind::weights2);
    CostModel assumed_costs{graph_, assumed, costs_.options()};
    add_seed(fit_into(fast_, order_, assumed_costs));
    for (const ScheduleCandidate& seed : seeds) {
      for (const Demoted demoted : {Demoted::last_used, Demoted::least_exposed}) {
        ScheduleCandidate placed = seed;
        place_weights(graph_, platform_, placed.schedule, demoted);
        add_with_variants(placed);
        relay_to_fast_pool(placed.schedule);
      }
    }
  }

  // Relays the best schedule's weights through the pool. That schedule was made for a slow store,
  // and may read it with engines that cannot reach the pool, so another is made for the pool too.
  void relay_through(PoolKind via) {
    // These were chosen by hand. A smaller gain is not worth the planning, and a longer plan takes
    // too long to estimate several times.
    constexpr double min_saving = 0.05;
    constexpr int64_t max_tiles = 5'000;
    const Schedule best = shortlist_.best();
    const double bound = to_seconds(lower_bound(graph_, platform_).time);
    if (bound > (1 - 2 * min_saving) * shortlist_.best_value() ||
        list_slots(graph_, platform_, best).tiles > max_tiles) {
      return;
    }
    const RelayPlanner planner{costs_, best, via};
    if (planner.max_saving() < min_saving) {
      return;
    }
    add_relayed(planner, via);

    const Platform assumed = with_weights_in(via);
    CostModel assumed_costs{graph_, assumed, costs_.options()};
    assumed_costs.copy_weights_unless_in_reach(via);
    Shortlist seeds{assumed_costs, fast_};
    if (const std::optional<PackedCandidate> found = fit_into(fast_, order_, assumed_costs)) {
      seeds.add(found->candidate.schedule);
      seeds.add_with_prefetching(found->candidate, PrefetchPolicy::if_beforehand);
    }
    if (!seeds.is_empty()) {
      Schedule seed = seeds.best();
      place_weights(graph_, platform_, seed, Demoted::last_used);
      add_relayed({costs_, seed, via}, via);
    }
  }

  [[nodiscard]] bool may_copy() const { return !costs_.options().xip; }

 private:
  // The platform as it would be if all the weights lay in the memory of this pool.
  [[nodiscard]] Platform with_weights_in(PoolKind pool) const {
    Platform assumed = platform_;
    for (const PoolKind store : weights_pools) {
      assumed.pools[store].reset();
    }
    assumed.pools[PoolKind::weights] = platform_.pool(pool);
    return assumed;
  }

  bool add_with_variants(const ScheduleCandidate& candidate) {
    if (!shortlist_.add(candidate.schedule)) {
      return false;
    }
    for (const PrefetchPolicy policy : {PrefetchPolicy::if_beforehand, PrefetchPolicy::none}) {
      shortlist_.add_with_prefetching(candidate, policy);
    }
    return true;
  }

  // The weights from the slower stores have the first claim on the spare room, so any other
  // prefetching is undone, and arranged again afterwards.
  void relay_to_fast_pool(Schedule schedule) {
    // The limit was chosen by hand, as in `relay_through`.
    constexpr int64_t max_tiles = 5'000;
    if (!may_copy() || stores_behind(platform_, PoolKind::fast).empty() ||
        list_slots(graph_, platform_, schedule).tiles > max_tiles) {
      return;
    }
    for (Stage& stage : schedule.stages) {
      stage.weights_lead = 0;
    }
    const RelayPlanner planner{costs_, schedule, PoolKind::fast};
    for (const int spare : spare_64ths) {
      const std::optional<Schedule> relayed = planner.relayed_within(fast_ - fast_ * spare / 64);
      if (!relayed ||
          add_with_variants(
              {*relayed, live_by_stage(platform_, list_slots(graph_, platform_, *relayed),
                                       PoolKind::fast)})) {
        return;
      }
    }
  }

  void add_relayed(const RelayPlanner& planner, PoolKind via) {
    // A relay costs room and energy, so it must win by this much. The margin was chosen by hand.
    constexpr double handicap = 1.02;
    const Bytes size = platform_.pool_size(via);
    for (const int spare : spare_64ths) {
      const std::optional<Schedule> relayed = planner.relayed_within(size - size * spare / 64);
      if (!relayed || shortlist_.add(*relayed, handicap)) {
        return;
      }
    }
  }

  const Order& order_;
  CostModel& costs_;
  Bytes fast_;
  Shortlist& shortlist_;
  const Graph& graph_ = costs_.graph();
  const Platform& platform_ = costs_.platform();
};

}  // namespace

void add_weight_routes(const Order& order, CostModel& costs, Bytes fast, Bytes min_sram,
                       Shortlist& shortlist) {
  const Platform& platform = costs.platform();
  const PlannerOptions& options = costs.options();
  if (options.compress) {
    return;
  }
  Routes routes{order, costs, fast, shortlist};
  if (const Bytes overflow = weights_overflow(costs.graph(), platform); overflow > Bytes{0}) {
    routes.hide_overflow(overflow, min_sram);
  }
  // A relay only ever saves time. A Linux board's runtime makes none, and a direct core needs the
  // top of the slow pool for its scratch.
  if (!routes.may_copy() || options.objective != Objective::latency || platform.imports ||
      std::ranges::any_of(platform.engines, &EngineSpec::is_direct)) {
    return;
  }
  for (const PoolKind via : {PoolKind::middle, PoolKind::slow}) {
    if (platform.has_pool(via) && !stores_behind(platform, via).empty()) {
      routes.relay_through(via);
    }
  }
}

}  // namespace spillway::planner::fused
