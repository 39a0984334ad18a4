// The fused planner, which does layer fusion with tiling. It runs groups of operators depth first,
// so that the tensors inside a group are never whole. Its steps are these:
//  1. Pick a few orders of the operators (order.h).
//  2. Find the smallest fast pool that any schedule fits (fitting.h).
//  3. Search for the cheapest schedule in the real pool, and then in smaller ones (search/).
//  4. Add variants that prefetch weights into the room that is left (refinements.h).
//  5. Estimate each as a whole plan, beside the staged planner's, and propose the best
//     (shortlist.h). Variants that run branches at once take part too (branches/), and so do
//     those that hide or relay the weights of a slow store (weights/).
#include "planner/strategies/fused/branches/overlapping.h"
#include "planner/strategies/fused/fitting.h"
#include "planner/strategies/fused/shortlist.h"
#include "planner/strategies/fused/weights/routes.h"
#include "planner/strategies/planners.h"
#include "planner/strategies/throughput/throughput.h"
#include "planner/strategies/weight_placement.h"

namespace spillway::planner {
namespace fused {
namespace {

// A candidate for a smaller pool leaves more room to prefetch, and listing such candidates keeps a
// larger pool from giving a slower plan. They are tried until a budget of search steps is spent.
// That budget and the other numbers here were chosen by hand, and trade planning time for latency.
// It returns the order that did best.
const Order& add_candidates(const std::vector<Order>& orders, CostModel& costs, Bytes fast,
                            Bytes min_sram, Shortlist& shortlist) {
  const int64_t max_steps = costs.search_steps() + 1'500'000;
  const auto has_time = [&] { return costs.search_steps() < max_steps; };
  const auto add = [&](const std::optional<PackedCandidate>& packed) {
    if (!packed) {
      return;
    }
    shortlist.add(packed->candidate.schedule);
    shortlist.add_with_prefetching(packed->candidate, PrefetchPolicy::if_beforehand);
    for (const PrefetchPolicy policy : {PrefetchPolicy::all, PrefetchPolicy::none}) {
      if (has_time()) {
        shortlist.add_with_prefetching(packed->candidate, policy);
      }
    }
  };
  std::optional<PackedCandidate> best;
  const Order* best_order = &orders.front();
  for (const Order& order : orders) {
    std::optional<PackedCandidate> found = fit_into(fast, order, costs);
    if (found && (!best || found->candidate.score < best->candidate.score)) {
      best = std::move(found);
      best_order = &order;
    }
  }
  add(best);
  if (has_time()) {
    add(fit_into(fast, *best_order, costs, 1));
  }
  // The budget shrinks by 1/256 at first and by 1/32 at most, since the likeliest rival is the
  // candidate for the next smaller pool.
  Bytes peak = best ? best->peak : fast;
  for (int64_t step_256ths = 1; has_time(); step_256ths = std::min<int64_t>(2 * step_256ths, 8)) {
    const Bytes budget = peak - std::max(peak * step_256ths / 256, Bytes{1});
    if (budget < min_sram) {
      break;
    }
    const std::optional<PackedCandidate> smaller = fit_into(budget, *best_order, costs);
    // Prefetching does not make up for a candidate that is far worse.
    constexpr double far_worse = 1.6;
    if (!smaller || (best && smaller->candidate.score > far_worse * best->candidate.score)) {
      break;
    }
    add(smaller);
    peak = smaller->peak;
  }
  return *best_order;
}

// The staged planner reads weights in place unless they are compressed, which some engines cannot.
bool baseline_can_run(const CostModel& costs) {
  for (OperatorId op = 0; op < size_of(costs.graph().operators) && !costs.options().compress;
       ++op) {
    if (!costs.profile(op).assignments.back().reads_in_place) {
      return false;
    }
  }
  return true;
}

// `surplus` is set to the shortlist's `seconds_of_surplus_command`.
Proposal propose_once(const Graph& graph, const Platform& platform, const PlannerOptions& options,
                      std::optional<double>& surplus) {
  surplus.reset();
  // Each order costs a whole search, so a large model gets only one. The limit was chosen by hand.
  constexpr int many_operators = 200;
  CostModel costs{graph, platform, options};
  std::vector<Order> orders = promising_orders(graph);
  orders.resize(size_of(graph.operators) > many_operators ? 1 : orders.size());

  const std::optional<PackedCandidate> min_memory = min_memory_fit(orders, costs);
  const Proposal baseline =
      baseline_can_run(costs) ? propose_staged(graph, platform, options) : Proposal{};
  if (!min_memory && !baseline.min_sram) {
    return {overflowing_slow_pool(orders.front(), costs)};
  }
  // The smallest fast pool may be the baseline's, unless there is a cap on recomputing, which the
  // baseline does not keep to.
  const bool is_ours = min_memory && (!baseline.min_sram || options.max_recompute ||
                                      min_memory->peak <= *baseline.min_sram);
  const Bytes min_sram = is_ours ? min_memory->peak : *baseline.min_sram;

  if (const Bytes asked = platform.pool_size(PoolKind::fast); asked >= min_sram) {
    const Bytes fast = options.objective == Objective::memory ? min_sram : asked;
    Shortlist shortlist{costs, fast};
    const Order& best_order = add_candidates(orders, costs, fast, min_sram, shortlist);
    if (shortlist.is_empty() && min_memory) {
      shortlist.add(min_memory->candidate.schedule);
    }
    if (baseline.min_sram) {
      // Estimates cannot tell near ties apart, and this planner should not be slower than the
      // baseline. So the baseline gets a start of 0.3%, which was chosen by hand.
      constexpr double benefit_of_doubt = 0.997;
      shortlist.add(baseline.schedule,
                    options.objective == Objective::latency ? benefit_of_doubt : 1);
    }
    if (!shortlist.is_empty()) {
      add_overlapping(orders, Schedule{shortlist.best()}, costs, fast, shortlist);
      add_weight_routes(best_order, costs, fast, min_sram, shortlist);
      surplus = shortlist.seconds_of_surplus_command();
      return {shortlist.best(), min_sram, shortlist.close_contest()};
    }
  }
  // Nothing fits, so the proposal is the schedule that overflows the least.
  if (is_ours) {
    return {min_memory->candidate.schedule, min_sram};
  }
  Platform at_min_sram = platform;
  at_min_sram.pools[PoolKind::fast]->size = min_sram;
  return propose_staged(graph, at_min_sram, options);
}

// While the firmware's table is too long for the flash, the search is repeated with a price on each
// command. The prices are multiples of what a command takes, and were chosen by hand: the first
// costs little time, and the last leaves only the number of commands to count.
Proposal propose(const Graph& graph, const Platform& platform, PlannerOptions options) {
  std::optional<double> surplus;
  Proposal proposal = propose_once(graph, platform, options, surplus);
  for (const double factor : {0.25, 4.0, 1e5}) {
    if (surplus) {
      options.command_price = factor * *surplus;
      proposal = propose_once(graph, platform, options, surplus);
    }
  }
  return proposal;
}

}  // namespace
}  // namespace fused

Proposal propose_fused(const Graph& graph, const Platform& platform,
                       const PlannerOptions& options) {
  Proposal proposal = options.objective == Objective::throughput
                          ? propose_for_throughput(graph, platform, options)
                          : fused::propose(graph, platform, options);
  // A schedule that does not fit has not been ranked, and so its weights have no places yet.
  place_weights(graph, platform, proposal.schedule, Demoted::last_used);
  return proposal;
}

}  // namespace spillway::planner
