// The search for throughput builds on the search for latency. Room in the fast pool can hold tiles,
// keep weights, or let another frame be in flight, so it tries several ways of dividing it:
//  1. Plan for latency in the whole pool.
//  2. If the weights fit, plan as if they lay in the fast pool, in the room that they leave, and
//     then in half of that.
//  3. Plan in ever smaller pools, which leave room for more of the weights. If the slow pool is
//     quicker than the weights' store, plan as if the weights lay there.
// Each of those schedules is tried with one frame in flight, and with more for as long as that
// helps (pipeline.h). The room that is left keeps weights (kept_weights.h). The numbers here were
// chosen by hand, and trade planning time for frame rate.
#include "planner/strategies/throughput/throughput.h"

#include <limits>
#include <map>

#include "planner/cost/plan_cost.h"
#include "planner/schedule/lowering/lowering.h"
#include "planner/strategies/throughput/kept_weights.h"
#include "planner/strategies/throughput/pipeline.h"

namespace spillway::planner {
namespace {

constexpr double no_period = std::numeric_limits<double>::infinity();

// The platform as the search should see it if all the weights are kept in this pool.
Platform with_weights_in(Platform platform, PoolKind home, Bytes room) {
  for (const PoolKind pool : weights_pools) {
    platform.pools[pool].reset();
  }
  Pool& shared = platform.pools[home].value();
  platform.pools[PoolKind::weights] =
      Pool{shared.memory, shared.base, shared.size, shared.alignment};
  shared.base += room.count;
  shared.size -= room;
  for (EngineSpec& engine : platform.engines) {
    std::erase(engine.pools, PoolKind::weights);
    if (engine.reaches(home)) {
      engine.pools.push_back(PoolKind::weights);
    }
  }
  return platform;
}

class ThroughputSearch {
 public:
  ThroughputSearch(const Graph& graph, const Platform& platform, const PlannerOptions& options,
                   Proposal quickest)
      : graph_{graph},
        platform_{platform},
        options_{options},
        quickest_{std::move(quickest)},
        keeper_{graph, platform, !options.xip} {}

  Proposal run() {
    if (!can_be_estimated(lay_out(graph_, platform_, quickest_.schedule))) {
      return std::move(quickest_);
    }
    add(quickest_.schedule);
    vary(quickest_.schedule);
    const Bytes fast = platform_.pool_size(PoolKind::fast);
    const Bytes left = fast - keeper_.room_for_all(PoolKind::fast);
    // A sliver of the pool is slow to plan for, and it is better to leave out a few weights.
    const bool all_fit =
        keeper_.is_worth_it(PoolKind::fast) && left >= std::max(*quickest_.min_sram, fast / 16);
    if (all_fit) {
      try_pools({left, left / 2}, Bytes{0}, PoolKind::fast);
    }
    if (keeper_.is_worth_it(PoolKind::slow) &&
        keeper_.room_for_all(PoolKind::slow) < platform_.pool_size(PoolKind::slow)) {
      try_pools({fast, fast / 2, fast / 4, fast / 8}, all_fit ? left * 2 : Bytes{0},
                PoolKind::slow);
    } else {
      try_pools({fast / 2, fast * 3 / 8, fast / 4, fast / 8}, all_fit ? left : Bytes{0},
                std::nullopt);
    }
    share_between_store_and_slow_pool();
    return proposal();
  }

 private:
  [[nodiscard]] static bool can_be_estimated(const Layout& layout) {
    return layout.tiles <= max_commands / 16;
  }

  // Returns the estimated period, or infinity if the schedule does not fit.
  double add(const Schedule& schedule) {
    for (const auto& [period, known] : ranked_) {
      if (known == schedule) {
        return period;
      }
    }
    const Layout layout = lay_out(graph_, platform_, schedule);
    if (!fits_writable_pools(platform_, layout) || !can_be_estimated(layout)) {
      return no_period;
    }
    // Each further frame costs memory and latency, so it must gain something. Among equals, kept
    // weights save energy.
    const double bias =
        1 + 0.005 * (schedule.frames_in_flight - 1) + (schedule.kept_weights.empty() ? 0.001 : 0);
    const double period =
        bias * estimate_period(graph_, platform_, lower(graph_, platform_, schedule, layout));
    ranked_.emplace(period, schedule);
    return period;
  }

  // Tries a schedule with more and more frames in flight, and returns the best period.
  double add_pipelines(const std::vector<Schedule>& ways, const ReadCosts& costs, double best) {
    constexpr int max_depth = 4;
    for (int depth = 2; depth <= max_depth; ++depth) {
      const double before = best;
      for (Schedule way : ways) {
        way.frames_in_flight = depth;
        best = std::min(best, add(keeper_.keeping(std::move(way), costs)));
      }
      if (best > 0.98 * before) {
        break;
      }
    }
    return best;
  }

  double vary(const Schedule& schedule) {
    const Layout layout = lay_out(graph_, platform_, schedule);
    if (!can_be_estimated(layout)) {
      return no_period;
    }
    const ReadCosts costs = keeper_.read_costs(lower(graph_, platform_, schedule, layout));
    const double period = add(keeper_.keeping(schedule, costs));
    if (period == no_period) {
      return period;
    }
    double best = add_pipelines(ways_to_cut(schedule), costs, period);
    if (const std::optional<Schedule> balanced =
            balanced_over_two_engines(graph_, platform_, schedule)) {
      best = std::min(best, add_pipelines(ways_to_cut(*balanced), costs, period));
    }
    return best;
  }

  // A schedule for latency in this much of the fast pool. With a `home`, all weights are kept
  // there.
  [[nodiscard]] std::optional<Schedule> plan_within(Bytes fast,
                                                    std::optional<PoolKind> home) const {
    Platform assumed =
        home ? with_weights_in(platform_, *home, keeper_.room_for_all(*home)) : platform_;
    assumed.pools[PoolKind::fast]->size = fast;
    PlannerOptions options = options_;
    options.xip = options.xip || home == PoolKind::fast;
    options.compress = options.compress && !home;
    Proposal proposal;
    try {
      proposal = propose_fused(graph_, assumed, options);
    } catch (const InputError&) {
      return std::nullopt;  // Some engine cannot read weights from there.
    }
    if (!proposal.min_sram || *proposal.min_sram > fast) {
      return std::nullopt;
    }
    if (!home) {
      return std::move(proposal.schedule);
    }
    proposal.schedule.packs_weights = options_.compress;
    proposal.schedule.weight_parts = quickest_.schedule.weight_parts;
    return keeper_.keeping_all(std::move(proposal.schedule), *home);
  }

  // Plans in each of these sizes of the fast pool that is above the limit, from the largest down,
  // until that makes the period longer.
  void try_pools(const std::vector<Bytes>& sizes, Bytes limit, std::optional<PoolKind> home) {
    for (const Bytes fast : sizes) {
      if (fast <= limit || fast < *quickest_.min_sram) {
        return;
      }
      const std::optional<Schedule> schedule = plan_within(fast, home);
      const double period = schedule ? vary(*schedule) : no_period;
      if (period == no_period || period > 1.05 * ranked_.begin()->first) {
        return;
      }
    }
  }

  // The slow pool also carries the spills, and the store is idle unless it supplies some weights.
  void share_between_store_and_slow_pool() {
    if (ranked_.empty()) {
      return;
    }
    const Schedule best = ranked_.begin()->second;
    for (const double share : {0.1, 0.2, 0.35, 0.6, 1.0}) {
      add(keeper_.leaving_in_store(best, share));
    }
  }

  Proposal proposal() {
    // A large model is slow to simulate, so fewer of its schedules are.
    constexpr int64_t many_macs = 20'000'000;
    int64_t macs = 0;
    for (const Operator& op : graph_.operators) {
      macs += macs_of(graph_, op);
    }
    Proposal proposal = std::move(quickest_);
    if (proposal.shortlist.empty()) {
      proposal.shortlist.push_back(proposal.schedule);
    }
    int wanted = macs > many_macs ? 2 : 6;
    double previous = 0;
    for (const auto& [period, schedule] : ranked_) {
      if (wanted > 0 && period <= 1.12 * ranked_.begin()->first && period > 1.001 * previous &&
          !contains(proposal.shortlist, schedule)) {
        proposal.shortlist.push_back(schedule);
        previous = period;
        --wanted;
      }
    }
    if (!ranked_.empty()) {
      proposal.schedule = ranked_.begin()->second;
    }
    return proposal;
  }

  const Graph& graph_;
  const Platform& platform_;
  PlannerOptions options_;
  Proposal quickest_;
  WeightKeeper keeper_;
  std::multimap<double, Schedule> ranked_;  // By estimated period.
};

}  // namespace

bool can_span_frames(const Platform& platform) {
  return !platform.imports &&
         (platform.runtime.overlaps_operators || platform.runtime.planner != "fused");
}

Proposal propose_for_throughput(const Graph& graph, const Platform& platform,
                                PlannerOptions options) {
  options.objective = Objective::latency;
  Proposal quickest = propose_fused(graph, platform, options);
  if (!can_span_frames(platform) || !quickest.min_sram ||
      *quickest.min_sram > platform.pool_size(PoolKind::fast)) {
    return quickest;
  }
  return ThroughputSearch{graph, platform, options, std::move(quickest)}.run();
}

}  // namespace spillway::planner
