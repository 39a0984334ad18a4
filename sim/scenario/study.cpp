// A scenario goes through these steps:
//
//   1. read      its file, with the request's settings              scenario.cpp
//   2. time      the common period of its tasks                     common_period.cpp
//   3. share     the memory, with a study of each task              memory/sharing.cpp
//   4. place     the tasks' pools on one chip                       memory/placement.cpp
//   5. simulate  all the tasks together                             sim/engine/scenario
//   6. measure   the response times, and the power                  responses.cpp, power/
#include "sim/scenario/study.h"

#include "sim/scenario/common_period.h"
#include "sim/scenario/memory/placement.h"
#include "sim/study/steps/target.h"

namespace spillway::scenario {
namespace {

Preemption preemption_under(const Scenario& scenario, const RuntimeSpec& runtime) {
  if (scenario.preemption == Preemption::commands && runtime.preemption == Preemption::inferences) {
    reject("{}: {} finishes one inference before it starts another", scenario.preemption_place,
           runtime.name);
  }
  return scenario.preemption.value_or(runtime.preemption);
}

std::vector<Effort> efforts_of(const Sharing& sharing) {
  std::vector<Effort> efforts;
  for (const study::Result& result : sharing.shared) {
    Effort& effort = efforts.emplace_back(Effort{size_of(result.plan().commands)});
    for (const MemoryCounters& counters : result.simulation.value().record.memories) {
      effort.transactions += counters.transactions;
    }
  }
  return efforts;
}

// Returns how much of each memory must survive between inferences.
std::vector<Bytes> retained_in(const Platform& chip, const Claims& claims) {
  std::vector<Bytes> retained;
  retained.reserve(chip.memories.size());
  for (const MemorySpec& memory : chip.memories) {
    retained.push_back(total_of(memory.kept));
  }
  for (const TrafficSpec& traffic : chip.traffic) {
    retained[traffic.memory] += traffic.reserved();
  }
  for (const Claim& claim : claims) {
    retained[claim.memory] += claim.lasting;
  }
  return retained;
}

std::vector<TaskFailure> missed_deadlines(const Result& result) {
  std::vector<TaskFailure> failures;
  for (int index = 0; index < size_of(result.scenario.tasks); ++index) {
    const Task& task = result.scenario.tasks[index];
    const Response& response = result.outcome.value().responses[index];
    if (response.missed_deadlines == 0 && !response.falls_behind) {
      continue;
    }
    const std::string deadline = to_string(task.deadline);
    const std::string verdict =
        response.missed_deadlines > 0
            ? fmt::format("misses its deadline of {} in {} of {}", deadline,
                          with_commas(response.missed_deadlines), counted(response.runs, "run"))
            : fmt::format("will miss its deadline of {}", deadline);
    TaskFailure& missed =
        failures.emplace_back(TaskFailure{index, {planner::FailureKind::deadline}});
    missed.failure.message = fmt::format(
        "{} {}{}. Its slowest takes {}: {}", task.name, verdict,
        response.falls_behind ? ", and falls further behind for ever" : "",
        to_string(response.worst),
        explain(result.scenario, index, response, result.sharing.shared[index].simulation.value()));
  }
  return failures;
}

}  // namespace

Duration Outcome::worst_latency() const {
  return std::ranges::max(responses, {}, &Response::worst).worst;
}

Outcome simulate_tasks(const Result& result, bool exact) {
  const Scenario& scenario = result.scenario;
  const Placement placement = place_tasks(result.sharing);
  const Platform& chip = placement.chip;
  sim::Timetable timetable;
  timetable.round = round_of(scenario, chip);
  timetable.repeats = !scenario.duration;
  for (int task = 0; task < size_of(scenario.tasks); ++task) {
    const study::Result& planned = result.sharing.shared[task];
    sim::Timetable::Task& entry = timetable.tasks.emplace_back();
    entry.program = sim::program_of(planned.graph, placement.tasks[task], planned.plan());
    entry.release = scenario.tasks[task].release;
    entry.priority = scenario.tasks[task].priority;
    entry.queue = result.sharing.arenas[task];
  }
  Outcome outcome;
  outcome.record = sim::execute(chip, timetable, exact);
  outcome.responses = responses_of(scenario, chip, timetable, outcome.record);
  const std::vector<Slice> slices = slices_of(chip, timetable, outcome.record);
  outcome.round = whole_round(chip, timetable, outcome.record, slices);
  outcome.power = power_of(chip, {slices, outcome.round.energy,
                                  retained_in(chip, result.sharing.claims), scenario.other_watts});
  if (scenario.battery && outcome.power.watts > 0) {
    outcome.battery_life_s = scenario.battery->joules / outcome.power.watts;
  }
  return outcome;
}

Result run_scenario(const study::Request& request, study::ProposalMemo* memo) {
  study::check_planner_name(request);
  Result result;
  result.scenario = read_scenario(request);
  const Scenario& scenario = result.scenario;
  // The platform's own faults, and a period that is too long, are reported before any planning.
  const Platform bare = study::platform_for(study::Model{}, scenario.common);
  result.preemption = preemption_under(scenario, bare.runtime);
  const bool simulates = request.depth == study::Depth::run;
  const sim::Fraction round = simulates ? round_of(scenario, bare) : sim::Fraction{};
  if (simulates) {
    check_effort(scenario, bare, round);
  }

  study::ProposalMemo own_memo;
  result.sharing = share_memory(scenario, result.preemption, memo != nullptr ? *memo : own_memo);
  result.failures = result.sharing.failures;
  result.chip = result.sharing.unshared.front().platform;
  if (!result.fits()) {
    return result;
  }
  if (simulates) {
    for (int task = 0; task < size_of(scenario.tasks); ++task) {
      at_place(scenario.tasks[task].place,
               [&] { study::require_layers(result.sharing.shared[task]); });
    }
    check_effort(scenario, bare, round, efforts_of(result.sharing));
    result.chip = place_tasks(result.sharing).chip;
    result.outcome = simulate_tasks(result, request.exact);
    result.failures = missed_deadlines(result);
  }
  return result;
}

}  // namespace spillway::scenario
