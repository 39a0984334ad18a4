#include "sim/scenario/responses.h"

#include <numeric>

namespace spillway::scenario {
namespace {

// Follows the commands of other runs that held an engine, back from `command`'s start to the time
// when it was `ready`. Returns the run's own command that held the engine before them, if one did.
std::optional<CommandId> trace_wait(const sim::ScenarioRecord& record, int number,
                                    const sim::CommandRecord& command, Duration ready,
                                    Response& response) {
  int holder = record.runs[number].task;
  Duration until = command.start;
  for (sim::CommandRef by = command.started_by; until > ready && by.inference >= 0;) {
    if (by.inference == number) {
      return by.command;
    }
    const sim::CommandRecord& held = record.runs[by.inference].record.commands[by.command];
    holder = record.runs[by.inference].task;
    response.waits[holder] += until - std::max(held.start, ready);
    until = held.start;
    by = held.started_by;
  }
  if (until > ready) {
    response.waits[holder] += until - ready;  // A timer started the holder, which ends the trail.
  }
  return std::nullopt;
}

// The time before a command in which no command held it up, since a core was starting copies.
Duration gap_before(const sim::ScenarioRecord& record, const sim::CommandRecord& command,
                    Duration ready) {
  const sim::CommandRef by = command.started_by;
  const Duration freed =
      by.inference >= 0 ? record.runs[by.inference].record.commands[by.command].end : ready;
  return command.start - std::max(ready, freed);
}

void trace_critical_path(const Platform& chip, const sim::Program& program,
                         const sim::ScenarioRecord& record, int number, Response& response) {
  const sim::TaskRun& run = record.runs[number];
  const std::vector<sim::CommandRecord>& commands = run.record.commands;
  const auto latest_of = [&commands](const std::vector<CommandId>& ids) {
    const auto found =
        std::ranges::max_element(ids, {}, [&](CommandId id) { return commands[id].end; });
    return found == ids.end() ? -1 : *found;
  };
  std::vector<CommandId> all(commands.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<bool> is_critical(commands.size());
  for (CommandId id = latest_of(all); id >= 0;) {
    is_critical[id] = true;
    const CommandId awaited = latest_of(program.steps[id].waits_for);
    const Duration ready = awaited >= 0 ? commands[awaited].end : run.released;
    sim::CommandRecord command = commands[id];
    if (const Duration starting = program.starter ? gap_before(record, command, ready) : Duration{};
        starting > Duration{}) {
      response.own_time[chip.engines[program.starter.value()].name] += starting;
      command.start -= starting;
    }
    id = trace_wait(record, number, command, ready, response).value_or(awaited);
  }
  for (const sim::StallRecord& stall : run.record.stalls) {
    if (is_critical[stall.command]) {
      const int engine = program.steps[stall.command].engine;
      response.own_time[sim::name_of(chip, engine, stall.stall_cause)] += stall.time;
    }
  }
}

// A task falls behind if its priority has work waiting all through the second round, and the task
// ends that round further behind than it ended the first.
bool falls_behind(const sim::Timetable& timetable, const sim::ScenarioRecord& record, int task) {
  std::multimap<Duration, Duration> pending;
  std::map<int, Duration> last_latencies;  // By round.
  int runs_gained = 0;
  for (const sim::TaskRun& run : record.runs) {
    if (timetable.tasks[run.task].priority == timetable.tasks[task].priority) {
      pending.emplace(run.released, run.ended);
    }
    if (run.task == task) {
      last_latencies[run.round] = run.latency();
      runs_gained += (run.round <= 1 && run.ended > record.to ? 1 : 0) -
                     (run.round == 0 && run.ended > record.from ? 1 : 0);
    }
  }
  Duration busy_until = record.from;
  for (const auto& [released, ended] : pending) {
    busy_until = released <= busy_until ? std::max(busy_until, ended) : busy_until;
  }
  return record.round == 1 && busy_until > record.to &&
         (runs_gained > 0 || last_latencies[1] > last_latencies[0]);
}

// Returns the number of the task's slowest run up to the reported round, or -1 if it has none.
int slowest_run_of(const sim::ScenarioRecord& record, int task) {
  int slowest = -1;
  for (int number = 0; number < size_of(record.runs); ++number) {
    const sim::TaskRun& run = record.runs[number];
    if (run.task == task && run.round <= record.round &&
        (slowest < 0 || run.latency() > record.runs[slowest].latency())) {
      slowest = number;
    }
  }
  return slowest;
}

}  // namespace

std::vector<Response> responses_of(const Scenario& scenario, const Platform& chip,
                                   const sim::Timetable& timetable,
                                   const sim::ScenarioRecord& record) {
  std::vector<Response> responses(scenario.tasks.size());
  for (int task = 0; task < size_of(responses); ++task) {
    const int slowest = slowest_run_of(record, task);
    if (slowest < 0) {
      continue;
    }
    Response& response = responses[task];
    double total_seconds = 0;
    for (const sim::TaskRun& run : record.runs) {
      if (run.task == task && run.round == record.runs[slowest].round) {
        ++response.runs;
        response.missed_deadlines += run.latency() > scenario.tasks[task].deadline ? 1 : 0;
        total_seconds += to_seconds(run.latency());
      }
    }
    response.mean = from_seconds(total_seconds / response.runs);
    response.worst = record.runs[slowest].latency();
    response.falls_behind = falls_behind(timetable, record, task);
    trace_critical_path(chip, timetable.tasks[task].program, record, slowest, response);
  }
  return responses;
}

std::string explain(const Scenario& scenario, int task, const Response& response,
                    const sim::Simulation& alone) {
  Duration own;
  sim::StallBreakdown growth;
  for (const auto& [resource, time] : response.own_time) {
    own += time;
    const auto before = alone.critical_path.find(resource);
    growth[resource] = time - (before != alone.critical_path.end() ? before->second : Duration{});
  }
  // A smaller difference comes as easily from warm caches, or from the phase of a camera.
  const bool is_slowed = ratio(own, alone.latency) > 1.01;
  Names causes{fmt::format("{} of its own, mostly in {}",
                           to_string(is_slowed ? alone.latency : own),
                           sim::largest_of(is_slowed ? alone.critical_path : response.own_time))};
  if (is_slowed) {
    causes.push_back(fmt::format("{} more from sharing {}", to_string(own - alone.latency),
                                 sim::largest_of(growth)));
  }
  for (const auto& [holder, time] : response.waits) {
    causes.push_back(
        fmt::format("{} waiting for {}", to_string(time),
                    holder == task ? "its own earlier runs" : scenario.tasks[holder].name));
  }
  return join(causes, "; ");
}

}  // namespace spillway::scenario
