// A division is made in these steps:
//  1. List the ways to run each operator whole, with their seconds.
//  2. Book the operators on the engines (list_scheduling.h).
//  3. Keep the result if it ends clearly sooner than running them in turn.
//  4. Group the operators into strands, by the operators on other engines that may run beside them.
#include "planner/strategies/fused/branches/division.h"

#include <algorithm>
#include <map>

#include "planner/schedule/engine_choice.h"
#include "planner/schedule/layout/moment_order.h"

namespace spillway::planner::fused {
namespace {

// The seconds of the copies that an operator needs in any schedule: its weights, and the model's
// inputs and outputs if those lie in the slow pool.
double compulsory_copies(CostModel& costs, OperatorId id) {
  const Graph& graph = costs.graph();
  double seconds = 0;
  const auto add = [&](const std::vector<TensorId>& operands, const std::vector<TensorId>& of_model,
                       Direction direction) {
    for (const TensorId tensor : operands) {
      if (contains(of_model, tensor)) {
        seconds += costs.of_transfer(tensor, direction, graph.tensors[tensor].shape).seconds;
      }
    }
  };
  if (costs.platform().io_pool(costs.options().fast_io) != PoolKind::fast) {
    add(graph.operators[id].inputs, graph.inputs, Direction::read);
    add(graph.operators[id].outputs, graph.outputs, Direction::write);
  }
  return std::max(seconds, costs.profile(id).weights.on_bus);
}

// An operator is taken to last at least as long as its compulsory copies.
std::vector<Task::Way> ways_to_run(CostModel& costs, OperatorId id) {
  const Graph& graph = costs.graph();
  const Platform& platform = costs.platform();
  const Operator& op = graph.operators[id];
  const OperatorProfile& profile = costs.profile(id);
  if (op.is_view) {
    return {Task::Way{}};
  }
  std::vector<EngineSet> engine_sets;
  engine_sets.reserve(profile.assignments.size());
  for (const Assignment& assignment : profile.assignments) {
    engine_sets.push_back(assignment.engine_set);
  }
  // The profile leaves out the slow engines, but one of those may be idle while the others are not.
  for (int engine = 0; engine < size_of(platform.engines) && !profile.direct_step; ++engine) {
    if (!platform.runs_directly(engine) &&
        !unsupported_reason(graph, op, platform.engines[engine], WeightUse::in_place)) {
      engine_sets.push_back({{engine}});
    }
  }
  const Command all{.kind = CommandKind::compute, .op = id, .region = graph.whole_output(op)};
  const PoolKind pool = profile.direct_step ? PoolKind::slow : PoolKind::fast;
  const double copies = compulsory_copies(costs, id);
  std::vector<Task::Way> ways;
  for (const EngineSet& engine_set : engine_sets) {
    if (std::ranges::find(ways, engine_set, &Task::Way::engine_set) == ways.end()) {
      const Cost cost = command_cost(graph, platform, all, {engine_set}, pool);
      // A little of the computing always counts, so that the quicker engine wins a tie.
      constexpr double tie_breaker = 1e-3;
      ways.push_back({engine_set, std::max(cost.seconds, copies) + tie_breaker * cost.seconds});
    }
  }
  return ways;
}

// There is a task for each operator, in the graph's order. A chain of operators gets none.
std::vector<Task> tasks_of(CostModel& costs) {
  const Graph& graph = costs.graph();
  std::vector<Step> steps;
  steps.reserve(graph.operators.size());
  for (const Operator& op : graph.operators) {
    steps.push_back({.op = size_of(steps), .is_alias = op.is_view});
  }
  const std::vector<std::vector<int>> dependencies =
      data_dependencies(graph, one_moment_each(steps));
  bool is_chain = true;
  for (int id = 1; id < size_of(steps); ++id) {
    is_chain = is_chain && contains(dependencies[id], id - 1);
  }
  std::vector<Task> tasks;
  for (int id = 0; id < size_of(steps) && !is_chain; ++id) {
    tasks.push_back({dependencies[id], ways_to_run(costs, id)});
  }
  return tasks;
}

// Numbers the stretches of the model. One ends at each task that no dependency passes over, so
// branches fork and join within a stretch.
std::vector<int> stretches_of(const std::vector<Task>& tasks) {
  const int count = size_of(tasks);
  std::vector<int> last_follower(count, count);
  int passed_until = 0;
  for (int id = 0; id < count; ++id) {
    for (const int earlier : tasks[id].waits_for) {
      last_follower[earlier] = id;
    }
    passed_until = tasks[id].waits_for.empty() ? id : passed_until;
  }
  std::vector<int> stretches;
  for (int id = 0, stretch = 0; id < count; ++id) {
    stretches.push_back(stretch);
    stretch += passed_until <= id ? 1 : 0;
    passed_until = std::max(passed_until, last_follower[id]);
  }
  return stretches;
}

std::vector<double> seconds_by_stretch(const std::vector<Booking>& bookings,
                                       const std::vector<int>& stretches) {
  std::vector<double> seconds(stretches.back() + 1);
  for (const Booking& booking : bookings) {
    seconds[stretches[booking.task]] = std::max(seconds[stretches[booking.task]], booking.end());
  }
  for (std::size_t stretch = seconds.size() - 1; stretch > 0; --stretch) {
    seconds[stretch] -= seconds[stretch - 1];
  }
  return seconds;
}

// Books the tasks again, with one engine for each branch in the stretches where that ends sooner.
// There are no bookings if it nowhere does.
std::vector<Booking> with_an_engine_each(std::vector<Task> tasks, int engines,
                                         const std::vector<Booking>& sharing) {
  // This is only to see past rounding errors.
  constexpr double sooner = 0.999;
  const std::vector<int> stretches = stretches_of(tasks);
  for (Task& task : tasks) {
    task.leaves_engines = true;
  }
  const std::vector<double> apart = seconds_by_stretch(book_tasks(tasks, engines), stretches);
  const std::vector<double> shared = seconds_by_stretch(sharing, stretches);
  for (std::size_t id = 0; id < tasks.size(); ++id) {
    tasks[id].leaves_engines = apart[stretches[id]] < sooner * shared[stretches[id]];
  }
  return std::ranges::any_of(tasks, &Task::leaves_engines) ? book_tasks(tasks, engines)
                                                           : std::vector<Booking>{};
}

// The order of the bookings, as the engines and the data impose it.
MomentOrder order_of(const Graph& graph, const std::vector<Booking>& bookings) {
  std::vector<Step> steps;
  steps.reserve(bookings.size());
  for (const Booking& booking : bookings) {
    steps.push_back({booking.task, booking.way.engine_set, graph.operators[booking.task].is_view});
  }
  return {graph, one_moment_each(steps)};
}

// For each booking, those that may run beside it. A pair counts only if both are of some length.
// The share of the whole that this takes was chosen by hand; a smaller one allows less fusion.
std::vector<std::vector<int>> neighbours_of(const std::vector<Booking>& bookings,
                                            const MomentOrder& order) {
  const double noteworthy = 0.0005 * end_of(bookings);
  std::vector<std::vector<int>> neighbours(bookings.size());
  const auto add = [&](int one, int other) {
    if (bookings[other].way.seconds > noteworthy) {
      neighbours[one].push_back(other);
    }
  };
  for (int one = 0; one < size_of(bookings); ++one) {
    for (int other = one + 1; other <= order.horizon(one); ++other) {
      if (!order.precedes(one, other)) {
        add(one, other);
        add(other, one);
      }
    }
  }
  return neighbours;
}

// The tail of the longest branch starts after the others have ended, so it could be fused with the
// join, and hide the join's copies. This takes such operators' neighbours away.
std::vector<std::vector<int>> with_tails_alone(std::vector<std::vector<int>> neighbours,
                                               const std::vector<Booking>& bookings) {
  for (std::size_t one = 0; one < bookings.size(); ++one) {
    const auto has_ended = [&](int other) { return bookings[other].end() <= bookings[one].start; };
    if (std::ranges::all_of(neighbours[one], has_ended)) {
      neighbours[one].clear();
    }
  }
  return neighbours;
}

Division division_of(const Graph& graph, const std::vector<Task>& tasks,
                     const std::vector<Booking>& bookings, const MomentOrder& order,
                     const std::vector<std::vector<int>>& neighbours) {
  const std::vector<TensorId> roots = storage_roots(graph);
  Division division{std::vector<Task::Way>(tasks.size()), std::vector<double>(tasks.size()),
                    std::vector<int>(tasks.size()), std::vector<bool>(tasks.size())};
  std::map<std::vector<int>, int> strands{{{}, trunk}};
  std::map<TensorId, std::vector<int>> readers;
  for (int position = 0; position < size_of(bookings); ++position) {
    const OperatorId id = bookings[position].task;
    const Operator& op = graph.operators[id];
    division.ways[id] = bookings[position].way;
    division.ends[id] = bookings[position].end();
    if (op.is_view && !tasks[id].waits_for.empty()) {
      division.strands[id] = division.strands[tasks[id].waits_for.back()];
      continue;
    }
    division.strands[id] =
        strands.try_emplace(neighbours[position], size_of(strands)).first->second;
    for (const TensorId input : op.inputs) {
      if (graph.tensors[input].is_constant()) {
        continue;
      }
      for (const int other : readers[roots[input]]) {
        if (other != position && !order.precedes(other, position)) {
          division.shares_an_input[id] = division.shares_an_input[bookings[other].task] = true;
        }
      }
      readers[roots[input]].push_back(position);
    }
  }
  return division;
}

}  // namespace

std::vector<Division> promising_divisions(CostModel& costs) {
  // A division costs further searches, so it must promise 1%. That was chosen by hand.
  constexpr double clearly_sooner = 0.99;
  const std::vector<Task> tasks = tasks_of(costs);
  std::vector<Division> divisions;
  if (tasks.empty()) {
    return divisions;
  }
  double in_turn = 0;
  for (const Task& task : tasks) {
    in_turn += std::ranges::min(task.ways, {}, &Task::Way::seconds).seconds;
  }
  const int engines = size_of(costs.platform().engines);
  const std::vector<Booking> sharing = book_tasks(tasks, engines);
  for (const std::vector<Booking>& bookings :
       {sharing, with_an_engine_each(tasks, engines, sharing)}) {
    if (bookings.empty() || end_of(bookings) >= clearly_sooner * in_turn) {
      continue;
    }
    const MomentOrder order = order_of(costs.graph(), bookings);
    const std::vector<std::vector<int>> neighbours = neighbours_of(bookings, order);
    divisions.push_back(division_of(costs.graph(), tasks, bookings, order, neighbours));
    if (const std::vector<std::vector<int>> fewer = with_tails_alone(neighbours, bookings);
        costs.platform().has_pool(PoolKind::slow) && fewer != neighbours) {
      divisions.push_back(division_of(costs.graph(), tasks, bookings, order, fewer));
      divisions.back().is_variant = true;
    }
  }
  return divisions;
}

}  // namespace spillway::planner::fused
