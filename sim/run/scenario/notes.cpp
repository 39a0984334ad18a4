#include "sim/run/scenario/notes.h"

#include "models/spec/silicon/silicon.h"
#include "sim/run/notes.h"
#include "sim/run/sections/accuracy.h"
#include "sim/study/findings/caveats.h"
#include "support/files/files.h"

namespace spillway::run {
namespace {

Names of_each_task(const scenario::Result& result,
                   const std::function<Names(const study::Result&)>& sentences_of) {
  Names in_order;
  std::map<std::string, Names> tasks_by_sentence;
  for (std::size_t task = 0; task < result.scenario.tasks.size(); ++task) {
    for (const std::string& sentence :
         sentences_of((result.fits() ? result.sharing.shared : result.sharing.unshared)[task])) {
      if (!contains(in_order, sentence)) {
        in_order.push_back(sentence);
      }
      tasks_by_sentence[sentence].push_back(result.scenario.tasks[task].name);
    }
  }
  for (std::string& sentence : in_order) {
    if (const Names& tasks = tasks_by_sentence[sentence];
        tasks.size() < result.scenario.tasks.size()) {
      sentence = fmt::format("for {}, {}", join(tasks, " and "), sentence);
    }
  }
  return in_order;
}

void add_run_caveats(const scenario::Result& result, const scenario::Outcome& outcome,
                     Names& caveats) {
  for (int task = 0; task < size_of(result.scenario.tasks) && result.passes(); ++task) {
    const std::optional<study::LatencyRange> range = range_of(result, task);
    if (range && range->high > to_seconds(result.scenario.tasks[task].deadline)) {
      caveats.push_back(fmt::format("on a board {} may miss its deadline, since it likely takes {}",
                                    result.scenario.tasks[task].name, range_text(*range)));
    }
  }
  for (std::size_t i = 0; i < result.chip.traffic.size(); ++i) {
    if (const int64_t missed = outcome.record.traffic[i].missed_lines; missed > 0) {
      caveats.push_back(
          fmt::format("{} misses {}", result.chip.traffic[i].name, counted(missed, "deadline")));
    }
  }
  for (const EngineSpec& engine : result.chip.engines) {
    if (contains(outcome.power.unpriced_at_rest, engine.name) && outcome.power.awake_share < 1) {
      caveats.push_back(fmt::format(
          "the power leaves out {} between inferences, for want of a figure", engine.name));
    }
  }
}

void add_run_notices(const scenario::Result& result, const scenario::Outcome& outcome,
                     Names& notices) {
  const scenario::Scenario& scenario = result.scenario;
  if (scenario.duration) {
    notices.push_back(fmt::format("only the first {} is simulated, so a later run may be slower",
                                  to_string(*scenario.duration)));
  }
  for (std::size_t task = 0; task < scenario.tasks.size(); ++task) {
    if (outcome.responses[task].runs == 0) {
      notices.push_back(
          fmt::format("{} is never released in that time", scenario.tasks[task].name));
    }
  }
  if (outcome.record.round > 0) {
    notices.emplace_back(
        "the first common period ends with work left over, so the power is the second's, and each "
        "task's figures are those of its worse one");
  }
  if (const Names& parts = outcome.power.never_resting; !parts.empty()) {
    notices.push_back(fmt::format(
        "the platform gives no low-power states for {}, so 'static' is drawn all the time",
        join(parts)));
  }
  const std::optional<Supply>& supply = result.chip.supply;
  if (scenario.battery && scenario.battery->volts && supply &&
      supply->volts != *scenario.battery->volts) {
    notices.push_back(fmt::format(
        "the chip runs at {:g} V, as if the battery's {:g} V were converted without loss; if the "
        "battery feeds it directly, add --set supply.voltage={:g}V",
        supply->volts, *scenario.battery->volts, *scenario.battery->volts));
  }
}

std::string outcome_text(const scenario::Result& result) {
  const scenario::Outcome& outcome = result.outcome.value();
  std::string text =
      fmt::format(", meets every deadline and draws {}", watts_text(outcome.power.watts));
  if (outcome.battery_life_s) {
    text += fmt::format(", so its battery lasts {}", seconds_text(*outcome.battery_life_s));
  }
  return text;
}

}  // namespace

std::string name_of(const scenario::Result& result) {
  return printable(file_name_of(result.scenario.path));
}

std::optional<study::LatencyRange> range_of(const scenario::Result& result, int task) {
  const study::Result& alone = result.sharing.shared[task];
  if (!result.outcome || !alone.coverage.range) {
    return std::nullopt;
  }
  const double factor =
      ratio(result.outcome->responses[task].worst, alone.simulation.value().latency);
  return study::LatencyRange{alone.coverage.range->low * factor,
                             alone.coverage.range->high * factor};
}

Names caveats_of(const scenario::Result& result) {
  Names caveats = of_each_task(result, study::caveats_of);
  if (result.outcome) {
    add_run_caveats(result, *result.outcome, caveats);
  }
  return caveats;
}

Names notices_of(const scenario::Result& result) {
  // What a task's own simulation says of the traffic is not true of the scenario's.
  Names notices = of_each_task(result, [](study::Result alone) {
    alone.simulation.reset();
    return notices_of(alone);
  });
  // A memory that has grown to hold all the tasks may be too large for its clock.
  for (const std::string& notice : result.chip.silicon->notices) {
    if (!contains(notices, notice)) {
      notices.push_back(notice);
    }
  }
  if (result.outcome) {
    add_run_notices(result, *result.outcome, notices);
  }
  return notices;
}

Names omissions_of(const scenario::Result& result) {
  Names omissions =
      of_each_task(result, [](const study::Result& alone) { return omissions_of(alone); });
  if (!result.outcome) {
    return omissions;
  }
  if (result.scenario.tasks.size() > 1) {
    omissions.emplace_back("the time that the scheduler takes to switch between tasks");
  }
  if (const Names& parts = result.outcome->power.unpriced_at_rest; !parts.empty()) {
    omissions.push_back(fmt::format(
        "the power of {} between inferences, for which the platform has no figures", join(parts)));
  }
  if (!result.scenario.other_watts) {
    omissions.emplace_back(
        "the power of sensors, radios and the application's own code; 'other_power' adds it");
  }
  if (result.scenario.battery) {
    omissions.emplace_back(
        "the battery's self-discharge, and what it loses to cold and to high currents");
  }
  return omissions;
}

std::string verdict_text(const scenario::Result& result) {
  const std::string chip = label_of(result.chip);
  const Names caveats = caveats_of(result);
  std::string text = name_of(result);
  if (result.passes()) {
    text += fmt::format(" fits {}{}", chip, result.outcome ? outcome_text(result) : "");
  } else {
    const planner::FailureKind kind = result.failures.front().failure.kind;
    text += kind == planner::FailureKind::deadline       ? " misses deadlines on "
            : kind == planner::FailureKind::unsupported  ? " cannot run on "
            : kind == planner::FailureKind::mismatch     ? " computes wrong values on "
            : kind == planner::FailureKind::invalid_plan ? " has an invalid plan on "
                                                         : " does not fit ";
    text += chip;
  }
  if (!caveats.empty()) {
    text += (result.passes() ? ", but " : ", and ") + join(caveats, ", and ");
  }
  for (const scenario::TaskFailure& one : result.failures) {
    text += fmt::format("\n  {}: {}", to_string(one.failure.kind), one.failure.message);
  }
  return text + "\n";
}

}  // namespace spillway::run
