// The search adds up its stages' costs, and gives each stage the whole fast pool. So the overlap is
// arranged around it, for each promising division of the operators (division.h):
//  1. Search with the rule that a fusion group stays within one strand.
//  2. Move the steps to the division's engines, and put the stages in the order of their starts.
//  3. Lay the schedule out with room for all that may run at once. If that overflows, offer it with
//     barriers, and search again with less room for the branches (room_sharing.h).
// The best schedule without overlap is offered too, with only its engines changed. It may have
// fused both branches with their join, which takes the least memory, and they then overlap tile by
// tile.
#include "planner/strategies/fused/branches/overlapping.h"

#include <algorithm>

#include "planner/schedule/engine_choice.h"
#include "planner/schedule/layout/concurrent_slots.h"
#include "planner/schedule/overlap.h"
#include "planner/strategies/fused/branches/division.h"
#include "planner/strategies/fused/branches/room_sharing.h"
#include "planner/strategies/fused/fitting.h"

namespace spillway::planner::fused {
namespace {

class Overlapper {
 public:
  Overlapper(const Division& division, CostModel& costs, Bytes fast, Shortlist& shortlist)
      : division_{division}, costs_{costs}, fast_{fast}, shortlist_{shortlist} {}

  void add_as_ordered(Schedule schedule) {
    assign_engines(schedule);
    add_with_barriers(std::move(schedule));
  }

  void add_searched(std::vector<Order> orders) {
    if (std::optional<Order> order = soonest_branch_first(graph_, division_.ends)) {
      orders.push_back(std::move(*order));
    }
    // Only neighbours in the order can be fused, so the best order keeps each strand together.
    const Order& order =
        *std::ranges::min_element(orders, {}, [this](const Order& one) { return count_runs(one); });
    share_out_room([&](const ByEngine<Bytes>& ceilings) {
      return has_time() ? try_within(order, ceilings) : std::nullopt;
    });
  }

 private:
  // A large model may spend the whole budget in one search, and it takes a few to share the room.
  [[nodiscard]] bool has_time() const {
    constexpr int min_searches = 4;
    return searches_ < min_searches || costs_.search_steps() < max_steps_;
  }

  [[nodiscard]] int count_runs(const Order& order) const {
    int runs = 0;
    for (std::size_t i = 1; i < order.size(); ++i) {
      runs += division_.strands[order[i]] != division_.strands[order[i - 1]] ? 1 : 0;
    }
    return runs;
  }

  // The engine that stands for an operator's branch. The trunk and the views have none.
  [[nodiscard]] std::optional<int> branch_of(OperatorId op) const {
    const std::vector<int>& engines = division_.ways[op].engine_set.engines;
    return division_.strands[op] == trunk || engines.empty() ? std::nullopt
                                                             : std::optional{engines.front()};
  }

  // The search knows the tiles, so its choice stands if it takes no engine from another branch.
  void assign_engines(Schedule& schedule) const {
    for (Stage& stage : schedule.stages) {
      for (Step& step : stage.steps) {
        if (division_.shares_an_input[step.op]) {
          step.overwrites.reset();
        }
        const EngineSet& given = division_.ways[step.op].engine_set;
        const auto is_given = [&given](int engine) { return contains(given.engines, engine); };
        const auto is_able = [&](int engine) {
          return !unsupported_reason(graph_, graph_.operators[step.op], platform_.engines[engine],
                                     stage.weights);
        };
        if (branch_of(step.op) && !step.is_direct &&
            !std::ranges::all_of(step.engine_set.engines, is_given) &&
            std::ranges::all_of(given.engines, is_able)) {
          step.engine_set = given;
        }
      }
    }
  }

  // Each engine takes its stages in the schedule's order, and the DMA engine prefers earlier ones.
  // Each of the search's stages is one moment.
  [[nodiscard]] Schedule in_order_of_starts(const Schedule& schedule) const {
    const std::vector<Moment> moments = moments_of(schedule);
    std::vector<Task> tasks;
    for (std::vector<int>& waits_for : data_dependencies(graph_, moments)) {
      const Moment moment = moments[tasks.size()];
      Task::Way way{EngineSet{engines_of(moment)}};
      for (const Step& step : moment) {
        way.seconds += division_.ways[step.op].seconds;
      }
      // A core that also makes the copies should first get the other branches going.
      const bool holds_up_copies =
          contains(way.engine_set.engines, costs_.copy_engines().activations.value_or(-1));
      tasks.push_back(
          {.waits_for = std::move(waits_for),
           .ways = {way},
           .is_urgent = division_.strands[moment.back().op] != trunk && !holds_up_copies});
    }
    Schedule ordered = schedule;
    ordered.stages.clear();
    for (const Booking& booking : book_tasks(tasks, size_of(platform_.engines))) {
      ordered.stages.push_back(schedule.stages[booking.task]);
    }
    return ordered;
  }

  // Returns the schedule as it was added, unless there was room for no overlap at all.
  std::optional<Schedule> add_with_barriers(Schedule schedule) {
    schedule = with_overlap(graph_, platform_, std::move(schedule), fast_);
    if (!schedule.overlaps) {
      return std::nullopt;
    }
    shortlist_.add(schedule);
    return schedule;
  }

  void add_with_prefetching(Schedule schedule) {
    const Bytes alignment = platform_.pool(PoolKind::fast).alignment;
    const Layout layout = list_slots(graph_, platform_, schedule);
    std::vector<Bytes> live = ConcurrentSlots{graph_, schedule, layout}.live_bytes(alignment);
    const ScheduleCandidate candidate{std::move(schedule), std::move(live)};
    for (const PrefetchPolicy policy :
         {PrefetchPolicy::if_beforehand, PrefetchPolicy::all, PrefetchPolicy::none}) {
      if (policy == PrefetchPolicy::if_beforehand || costs_.search_steps() < max_steps_) {
        shortlist_.add_with_prefetching(candidate, policy);
      }
    }
  }

  // Searches with these ceilings on the branches, and adds what it finds to the shortlist.
  std::optional<BranchNeeds> try_within(const Order& order, const ByEngine<Bytes>& ceilings) {
    ++searches_;
    BranchLimits limits{.strands = division_.strands};
    for (OperatorId op = 0; op < size_of(graph_.operators); ++op) {
      const auto ceiling = ceilings.find(branch_of(op).value_or(-1));
      limits.ceilings.push_back(ceiling != ceilings.end() ? std::optional{ceiling->second}
                                                          : std::nullopt);
    }
    std::optional<PackedCandidate> found = fit_branches_into(fast_, order, costs_, limits);
    if (!found) {
      return std::nullopt;
    }
    Schedule& schedule = found->candidate.schedule;
    assign_engines(schedule);
    Schedule ordered = in_order_of_starts(schedule);
    ordered.overlaps = true;
    BranchNeeds needs{lay_out(graph_, platform_, ordered).peaks[PoolKind::fast] - fast_};
    for (int index = 0; index < size_of(schedule.stages); ++index) {
      if (const std::optional<int> engine = branch_of(schedule.stages[index].steps.back().op)) {
        needs.bytes[*engine] = std::max(needs.bytes[*engine], found->candidate.live[index]);
        needs.scores[*engine] += found->candidate.scores[index];
      }
    }
    std::optional<Schedule> added = add_with_barriers(std::move(ordered));
    if (!added) {
      added = add_with_barriers(std::move(schedule));
    }
    if (added) {
      add_with_prefetching(std::move(*added));
    }
    return needs;
  }

  const Division& division_;
  CostModel& costs_;
  Bytes fast_;
  Shortlist& shortlist_;
  const Graph& graph_ = costs_.graph();
  const Platform& platform_ = costs_.platform();
  // This budget was chosen by hand, and trades planning time for latency.
  int64_t max_steps_ = costs_.search_steps() + 500'000;
  int searches_ = 0;
};

}  // namespace

void add_overlapping(const std::vector<Order>& orders, const Schedule& in_turn, CostModel& costs,
                     Bytes fast, Shortlist& shortlist) {
  // Overlap costs memory, and moves no fewer bytes.
  const Objective objective = costs.options().objective;
  if (!can_overlap_operators(costs.platform()) || objective == Objective::memory ||
      objective == Objective::traffic) {
    return;
  }
  // Variants gain little, so they are left out once this many steps are spent. It was chosen by
  // hand.
  const int64_t max_steps = costs.search_steps() + 500'000;
  for (const Division& division : promising_divisions(costs)) {
    if (division.is_variant && costs.search_steps() > max_steps) {
      continue;
    }
    Overlapper overlapper{division, costs, fast, shortlist};
    if (!division.is_variant) {
      overlapper.add_as_ordered(in_turn);
    }
    overlapper.add_searched(orders);
  }
}

}  // namespace spillway::planner::fused
