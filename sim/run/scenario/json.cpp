// The JSON report of a scenario. Where a key of a run has a meaning for a whole scenario, it keeps
// its name, so that sweeps and suites take both alike.
#include "sim/run/hardware.h"
#include "sim/run/report.h"
#include "sim/run/scenario/notes.h"
#include "sim/run/scenario/report.h"
#include "sim/run/sections/accuracy.h"
#include "sim/run/usage/usage.h"
#include "sim/scenario/memory/totals.h"

namespace spillway::run {
namespace {

Json task_failure_json(const scenario::Result& result, const scenario::TaskFailure& one) {
  Json entry = failure_json(result.sharing.shared[one.task].graph, one.failure);
  entry["task"] = result.scenario.tasks[one.task].name;
  return entry;
}

void add_memory_totals(const scenario::MemoryTotals& totals, Json& report) {
  report["footprint"] = {{"planned_bytes", totals.planned.count},
                         {"persistent_bytes", totals.persistent.count},
                         {"arena_bytes", totals.arena.count},
                         {"flash_bytes", totals.flash.count},
                         {"weights_copy_bytes", totals.weights_copy.count},
                         {"flash_is_estimated", totals.is_flash_estimated}};
  report["plan"] = {{"peak_bytes", totals.peaks[PoolKind::fast].count},
                    {"slow_peak_bytes", totals.peaks[PoolKind::slow].count},
                    {"flash_bytes", totals.flash.count},
                    {"floor_bytes", totals.floor.count}};
}

Json models_json(const scenario::Result& result) {
  Names uncosted;
  Bytes weights;
  for (int task = 0; task < size_of(result.sharing.shared); ++task) {
    const ModelFacts& facts = result.sharing.shared[task].model.facts;
    uncosted.insert(uncosted.end(), facts.uncosted.begin(), facts.uncosted.end());
    weights += result.sharing.weights_owners[task] == task ? facts.weight_bytes : Bytes{};
  }
  return {{"name", name_of(result)}, {"weight_bytes", weights.count}, {"uncosted", uncosted}};
}

Json response_json(const scenario::Result& result, int task) {
  const scenario::Response& response = result.outcome.value().responses[task];
  const sim::Simulation& alone = result.sharing.shared[task].simulation.value();
  const auto seconds = [&response](Duration time) {
    return response.runs > 0 ? Json(to_seconds(time)) : Json{};
  };
  Json waits = Json::object();
  for (const auto& [holder, time] : response.waits) {
    waits[result.scenario.tasks[holder].name] = to_seconds(time);
  }
  return {{"runs", response.runs},
          {"mean_latency_s", seconds(response.mean)},
          {"worst_latency_s", seconds(response.worst)},
          {"missed_deadlines", response.missed_deadlines},
          {"worst_latency_range_s", range_json(range_of(result, task))},
          {"waits_s", waits},
          {"alone_latency_s", to_seconds(alone.latency)},
          {"alone_energy_j", alone.energy.joules}};
}

Json task_json(const scenario::Result& result, int index) {
  const scenario::Task& task = result.scenario.tasks[index];
  const study::Result& alone = result.sharing.shared[index];
  Json entry{{"model", alone.graph.name},
             {"priority", task.priority},
             {"period_s", task.release.period.value()},
             {"deadline_s", to_seconds(task.deadline)}};
  if (result.outcome) {
    entry.update(response_json(result, index));
  }
  const Json own = result_json(alone);
  for (const char* key : {"footprint", "plan", "verify", "imports", "layers"}) {
    if (own.contains(key)) {
      entry[key] = own[key];
    }
  }
  entry["pools"] = own["platform"]["pools"];
  return entry;
}

Json power_json(const scenario::Power& power) {
  Json items = Json::array();
  for (const scenario::PowerItem& item : power.items) {
    items.push_back({{"part", item.part},
                     {"use", item.use},
                     {"is_at_rest", item.is_at_rest},
                     {"power_w", item.watts},
                     {"basis", item.source.empty() ? "assumed" : "sourced"},
                     {"source", item.source.empty() ? Json{} : Json(item.source)}});
  }
  return {
      {"at_rest_w", power.watts_at_rest()}, {"sourced_w", power.sourced_watts()}, {"items", items}};
}

Json outcome_json(const scenario::Result& result) {
  const scenario::Outcome& outcome = result.outcome.value();
  const auto slowest = std::ranges::max_element(outcome.responses, {}, &scenario::Response::worst);
  Json sim{{"latency_s", to_seconds(slowest->worst)},
           {"latency_range_s",
            range_json(range_of(result, static_cast<int>(slowest - outcome.responses.begin())))},
           {"bottleneck", sim::largest_of(slowest->own_time)},
           {"average_power_w", outcome.power.watts},
           {"battery_life_s", number_or_null(outcome.battery_life_s)},
           {"period_s", to_seconds(outcome.round.latency)},
           {"awake_share", outcome.power.awake_share},
           {"exact", result.scenario.common.exact},
           {"calibrated", !result.chip.calibrations.empty()},
           {"power", power_json(outcome.power)}};
  sim.update(hardware_json(result.chip, outcome.round));
  add_usage(result, sim);
  int64_t missed = sim["missed_deadlines"].is_null() ? 0 : sim["missed_deadlines"].get<int64_t>();
  for (const scenario::Response& response : outcome.responses) {
    missed += response.missed_deadlines;
  }
  sim["missed_deadlines"] = missed;
  return sim;
}

}  // namespace

Json result_json(const scenario::Result& result) {
  Json report{{"version", result_version}, {"verdict", result.passes() ? "pass" : "fail"}};
  for (const scenario::TaskFailure& one : result.failures) {
    report.emplace("failure", task_failure_json(result, one));  // This keeps the first.
    report["failures"].push_back(task_failure_json(result, one));
  }
  report["caveats"] = caveats_of(result);
  if (const std::optional<scenario::MemoryTotals> totals = scenario::totals_of(result.sharing)) {
    add_memory_totals(*totals, report);
  }
  report["model"] = models_json(result);
  study::Target target = result.sharing.unshared.front();
  target.platform = result.chip;
  report["platform"] = platform_json(target);
  report["preemption"] = preemption_names[static_cast<std::size_t>(result.preemption)];
  if (result.outcome) {
    report["sim"] = outcome_json(result);
  }
  for (int task = 0; task < size_of(result.scenario.tasks); ++task) {
    report["tasks"][result.scenario.tasks[task].name] = task_json(result, task);
  }
  report["notices"] = notices_of(result);
  report["not_modelled"] = omissions_of(result);
  return report;
}

}  // namespace spillway::run
