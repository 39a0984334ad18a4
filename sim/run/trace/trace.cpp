// The timeline of a run in Chrome's Trace Event format, which Perfetto opens. It has a track of
// stages, a track for each engine or DMA channel, and a counter of the demand on each memory.
// Firmware has a track of its functions' calls in place of those counters.
#include "planner/plan/jobs.h"
#include "sim/run/iss/core_report.h"
#include "sim/run/notes.h"
#include "sim/run/report.h"
#include "sim/run/trace/events.h"
#include "sim/study/firmware/firmware_run.h"
#include "support/formats/json.h"

namespace spillway::run {
namespace {

constexpr int stage_track = 1;
// Stages that run beside others go on further tracks, whose numbers are above any engine's.
constexpr int further_stage_tracks = 1'000'000;

// A command's bytes are taken to be spread evenly over its duration.
void add_demand(Trace& trace, const study::Result& result) {
  const Platform& platform = result.platform;
  const Plan& plan = result.plan();
  std::vector<std::map<Duration, int64_t>> changes(platform.memories.size());
  const sim::RunRecord& run = result.simulation->record;
  const auto add = [&changes](const Job& job, const sim::CommandRecord& record) {
    for (const Stream& stream : job.streams) {
      const double seconds = to_seconds(std::max(record.end - record.start, Duration{1000}));
      const auto kilobytes_per_second =
          static_cast<int64_t>(static_cast<double>(stream.bytes().count) / seconds / 1000);
      changes[stream.memory][record.start] += kilobytes_per_second;
      changes[stream.memory][record.end] -= kilobytes_per_second;
    }
  };
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    const Job job = job_of(result.graph, platform, plan, plan.commands[id]);
    add(job, run.commands[id]);
    for (std::size_t i = 0; i < run.later_frames.size() && !plan.commands[id].runs_once; ++i) {
      add(job, run.later_frames[i].commands[id]);
    }
  }
  for (std::size_t memory = 0; memory < changes.size(); ++memory) {
    int64_t rate = 0;
    for (const auto& [time, change] : changes[memory]) {
      rate += change;
      trace.counter(platform.memories[memory].name + " demand", time, "MB/s",
                    static_cast<double>(rate) / 1000);
    }
  }
}

// The frames that follow the first show how frames overlap.
void add_later_frames(Trace& trace, const study::Result& result) {
  const std::vector<Command>& commands = result.plan().commands;
  int frame = 0;
  for (const sim::InferenceRecord& record : result.simulation->record.later_frames) {
    const std::string prefix = fmt::format("frame {}: ", ++frame);
    for (CommandId id = 0; id < size_of(commands); ++id) {
      if (!commands[id].runs_once) {
        trace.command(result, id, record.commands[id], stage_track + 1, prefix,
                      {{"frame", frame}, {"command", id}, {"stage", commands[id].stage}});
      }
    }
  }
}

}  // namespace

std::string trace_report(const study::Result& result) {
  const Graph& graph = result.graph;
  const Plan& plan = result.plan();
  const sim::Simulation& simulation = *result.simulation;
  Trace trace;
  trace.name_process(fmt::format("{} on {}", graph.name, result.platform.name));
  trace.name_track(stage_track, "stages");
  int rows = 1;
  for (int stage = 0; stage < plan.stages; ++stage) {
    const sim::StageTimes& times = simulation.stages[stage];
    const int track = times.row == 0 ? stage_track : further_stage_tracks + times.row;
    if (times.row == rows) {
      trace.name_track(track, fmt::format("stages {}", ++rows));
    }
    trace.slice(track, label_of(graph, result.plan_facts().stages[stage]), "stage", times.start,
                times.end, {{"stage", stage}, {"held_by", sim::largest_of(times.critical_path)}});
  }

  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    const Command& command = plan.commands[id];
    const sim::CommandRecord& record = simulation.record.commands[id];
    Json args{{"command", id}, {"stage", command.stage}, {"region", to_string(command.region)}};
    for (const auto& [resource, time] : simulation.commands[id]) {
      args["held_us"][resource] = to_seconds(time) * 1e6;
    }
    trace.command(result, id, record, stage_track + 1, "", args);
  }
  add_later_frames(trace, result);
  if (const auto& firmware = result.firmware) {
    add_call_tracks(trace, result.platform, firmware->program.core, firmware->first_cycle,
                    firmware->first_cycle + firmware->inference.cycles);
  } else {
    add_demand(trace, result);
  }
  return trace.text();
}

}  // namespace spillway::run
