// The two pictures of a scenario's round: a page for the browser, which scenario.js draws, and a
// trace for Perfetto. Both count time from the start of that round.
#include "sim/report/html.h"
#include "sim/run/notes.h"
#include "sim/run/scenario/notes.h"
#include "sim/run/scenario/report.h"
#include "sim/run/trace/events.h"

namespace spillway::run {
namespace {

// A run of the round before may reach into the reported one.
bool is_shown(const sim::ScenarioRecord& record, const sim::TaskRun& run) {
  return run.round == record.round || (run.started < record.to && run.ended > record.from);
}

Duration since_start(const sim::ScenarioRecord& record, Duration time) {
  return std::max(time - record.from, Duration{});
}

bool is_late(const scenario::Result& result, const sim::TaskRun& run) {
  return run.latency() > result.scenario.tasks[run.task].deadline;
}

}  // namespace

std::string html_report(const scenario::Result& result) {
  Json data{{"result", result_json(result)}, {"text", text_report(result, false)}};
  data["tasks"] = names_of(result.scenario.tasks);
  if (result.outcome) {
    const sim::ScenarioRecord& record = result.outcome->record;
    const auto seconds = [&record](Duration time) { return to_seconds(since_start(record, time)); };
    data["runs"] = Json::array();
    for (const sim::TaskRun& run : record.runs) {
      if (is_shown(record, run)) {
        data["runs"].push_back({run.task, seconds(run.released), seconds(run.started),
                                seconds(run.ended), to_seconds(run.latency()),
                                is_late(result, run)});
      }
    }
    for (const auto& [time, watts] : result.outcome->power.steps) {
      data["power"].push_back({to_seconds(time), watts});
    }
  }
  return report::page_start(fmt::format("{} on {}", name_of(result), label_of(result.chip))) +
         report::page_data(data) + report::page_end("scenario.js");
}

std::string trace_report(const scenario::Result& result) {
  // It was chosen by hand, to keep the file small enough for a viewer. Later runs have no commands.
  constexpr int max_commands_shown = 200'000;
  const std::vector<scenario::Task>& tasks = result.scenario.tasks;
  const sim::ScenarioRecord& record = result.outcome.value().record;
  Trace trace;
  trace.name_process(fmt::format("{} on {}", name_of(result), result.chip.name));
  for (int task = 0; task < size_of(tasks); ++task) {
    trace.name_track(1 + task, tasks[task].name);
  }
  int commands = 0;
  for (const sim::TaskRun& run : record.runs) {
    if (!is_shown(record, run)) {
      continue;
    }
    trace.slice(1 + run.task, tasks[run.task].name, "inference", since_start(record, run.started),
                since_start(record, run.ended),
                {{"latency_us", to_seconds(run.latency()) * 1e6},
                 {"queued_us", to_seconds(run.started - run.released) * 1e6},
                 {"missed_deadline", is_late(result, run)}});
    for (CommandId id = 0; id < size_of(run.record.commands) && commands < max_commands_shown;
         ++id) {
      sim::CommandRecord command = run.record.commands[id];
      if (command.end > record.from) {
        command.start = since_start(record, command.start);
        command.end = since_start(record, command.end);
        trace.command(result.sharing.shared[run.task], id, command, 1 + size_of(tasks),
                      tasks[run.task].name + ": ", {{"command", id}});
      }
    }
    commands += size_of(run.record.commands);
  }
  for (const auto& [time, watts] : result.outcome->power.steps) {
    trace.counter("power", time, "mW", watts * 1e3);
  }
  trace.counter("power", record.to - record.from, "mW", 0);
  return trace.text();
}

}  // namespace spillway::run
