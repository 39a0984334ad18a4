#include "sim/engine/simulation.h"

#include <set>

#include "planner/cost/period_bound.h"
#include "planner/plan/firmware/dispatch.h"
#include "planner/plan/frames/frames.h"
#include "planner/plan/jobs.h"
#include "sim/engine/frames/frames.h"

namespace spillway::sim {
namespace {

std::vector<EngineTimes> engine_times(const Platform& platform, const Plan& plan,
                                      const RunRecord& record) {
  std::vector<std::multimap<Duration, Duration>> intervals(platform.engines.size());
  std::vector<EngineTimes> times(platform.engines.size());
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    intervals[plan.commands[id].engine].emplace(record.commands[id].start, record.commands[id].end);
    times[plan.commands[id].engine].busy += record.commands[id].busy;
    times[plan.commands[id].engine].multiplies += record.commands[id].multiplies;
  }
  for (std::size_t engine = 0; engine < times.size(); ++engine) {
    Duration active;  // Channels that work side by side count once.
    Duration reached;
    for (const auto& [start, end] : intervals[engine]) {
      active += std::max(end, reached) - std::max(start, reached);
      reached = std::max(reached, end);
    }
    times[engine].busy = std::min(times[engine].busy, active);
    times[engine].stall = active - times[engine].busy;
  }
  return times;
}

// The core's starts of copies are not commands. On the critical path they are the gaps.
void add_copy_starts(const Platform& platform, const Plan& plan, const CopyStart& start,
                     Simulation& simulation) {
  for (const Command& command : plan.commands) {
    if (platform.engines[command.engine].dma() != nullptr) {
      simulation.engines[start.core].busy += start.time;
    }
  }
  const std::vector<CommandRecord>& records = simulation.record.commands;
  const std::string& core = platform.engines[start.core].name;
  for (const CommandId id : simulation.critical_commands) {
    const CommandId before = records[id].started_by.command;
    const Duration gap = records[id].start - (before >= 0 ? records[before].end : Duration{});
    if (gap > Duration{}) {
      simulation.critical_path[core] += gap;
      simulation.stages[plan.commands[id].stage].critical_path[core] += gap;
    }
  }
}

void assign_rows(std::vector<StageTimes>& stages) {
  std::vector<Duration> row_ends;
  for (StageTimes& stage : stages) {
    while (stage.row < size_of(row_ends) && row_ends[stage.row] > stage.start) {
      ++stage.row;
    }
    row_ends.resize(std::max(size_of(row_ends), stage.row + 1));
    row_ends[stage.row] = stage.end;
  }
}

void set_up(Program& program, int frames, FunctionalModel* model) {
  program.frames = frames;
  program.functional_model = model;
  for (Program& later : program.later_frames) {
    later.functional_model = model;
  }
}

// A run that is too short to have a steady state is followed by a longer one, for its times alone.
SteadyState measure_steady_state(const Platform& platform, Program& program,
                                 const Simulation& simulation) {
  const int needed = min_steady_frames(program.frames_in_flight);
  if (program.frames >= needed) {
    return steady_state_of(platform, simulation.record);
  }
  set_up(program, needed, nullptr);
  return steady_state_of(platform, execute(platform, program, simulation.exact));
}

}  // namespace

std::vector<StageTimes> stage_times(const Plan& plan, const RunRecord& record) {
  std::vector<StageTimes> stages(plan.stages);
  std::vector<Duration> first_starts(plan.stages, longest_duration);  // These two leave out copies.
  std::vector<Duration> last_ends(plan.stages);
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    const int stage = plan.commands[id].stage;
    stages[stage].end = std::max(stages[stage].end, record.commands[id].end);
    if (!plan.commands[id].is_transfer()) {
      first_starts[stage] = std::min(first_starts[stage], record.commands[id].start);
      last_ends[stage] = std::max(last_ends[stage], record.commands[id].end);
    }
  }
  std::set<Duration> ends{Duration{}};
  Duration computing_until;
  for (int index = 0; index < plan.stages; ++index) {
    StageTimes& stage = stages[index];
    const bool overlaps = first_starts[index] < computing_until;
    stage.start = *std::prev(overlaps ? ends.upper_bound(first_starts[index]) : ends.end());
    stage.end = std::max(stage.end, stage.start);
    ends.insert(stage.end);
    computing_until = std::max(computing_until, last_ends[index]);
  }
  assign_rows(stages);
  return stages;
}

std::string name_of(const Platform& platform, int engine, const StallCause& stall_cause) {
  if (stall_cause.kind == StallCause::Kind::decoder) {
    return platform.engines[engine].name + ".decoder";
  }
  if (stall_cause.kind == StallCause::Kind::engine) {
    return platform.engines[engine].name;
  }
  const MemorySpec& memory = platform.memories[stall_cause.memory];
  return stall_cause.kind == StallCause::Kind::bus ? platform.buses[memory.bus.value()].name
                                                   : memory.name;
}

std::string largest_of(const StallBreakdown& stalls) {
  const auto largest =
      std::max_element(stalls.begin(), stalls.end(),
                       [](const auto& a, const auto& b) { return a.second < b.second; });
  return largest == stalls.end() ? "" : largest->first;
}

double Simulation::frames_per_second() const {
  if (steady) {
    return steady->period == Duration{} ? 0 : 1 / to_seconds(steady->period);
  }
  const std::vector<Duration>& ends = record.frame_ends;
  const Duration taken = ends.size() == 1 ? ends.back() : ends.back() - ends.front();
  return taken == Duration{} ? 0 : std::max(size_of(ends) - 1, 1) / to_seconds(taken);
}

Simulation simulate(const Graph& graph, const Platform& platform, const Plan& plan,
                    const SimulationOptions& options) {
  const bool exact = options.exact || options.rtl != nullptr;
  Program program = program_of(graph, platform, plan);
  const bool is_for_throughput = options.is_for_throughput || spans_frames(plan);
  // RTL cannot run without bytes, so it has no second run for times alone.
  const bool runs_longer = is_for_throughput && (options.frames == 1 || options.rtl != nullptr);
  set_up(program,
         std::max(options.frames, runs_longer ? min_steady_frames(plan.frames_in_flight) : 1),
         options.functional_model);
  Simulation simulation{
      .exact = exact,
      .lower_bound = planner::lower_bound(graph, platform, planner::savings_of(graph, plan)),
      .commands = std::vector<StallBreakdown>(plan.commands.size()),
      .record = execute(platform, program, exact, options.rtl)};
  const RunRecord& record = simulation.record;
  for (const StallRecord& hold : record.stalls) {
    simulation.commands[hold.command][name_of(platform, plan.commands[hold.command].engine,
                                              hold.stall_cause)] += hold.time;
  }
  simulation.engines = engine_times(platform, plan, record);
  simulation.stages = stage_times(plan, record);

  // The critical path leads back from the command that ends last, through whichever command let
  // each one start.
  CommandId last = -1;
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    if (record.commands[id].end >= simulation.latency) {
      simulation.latency = record.commands[id].end;
      last = id;
    }
  }
  for (CommandId id = last; id >= 0; id = record.commands[id].started_by.command) {
    simulation.critical_commands.push_back(id);
    for (const auto& [resource, time] : simulation.commands[id]) {
      simulation.critical_path[resource] += time;
      simulation.stages[plan.commands[id].stage].critical_path[resource] += time;
    }
  }
  if (const std::optional<CopyStart> start = copy_start_of(platform)) {
    add_copy_starts(platform, plan, *start, simulation);
  }
  simulation.energy = energy_of(platform, simulation);
  if (is_for_throughput) {
    simulation.steady = measure_steady_state(platform, program, simulation);
    simulation.steady->lower_bound = planner::period_bound(graph, platform, plan);
  }
  return simulation;
}

}  // namespace spillway::sim
