// The text report of a scenario: the verdict, and then its tasks, its memory and its power.
#include "sim/report/table.h"
#include "sim/run/hardware.h"
#include "sim/run/report.h"
#include "sim/run/scenario/notes.h"
#include "sim/run/scenario/report.h"
#include "sim/run/sections/accuracy.h"
#include "sim/run/silicon/area.h"
#include "sim/scenario/memory/totals.h"

namespace spillway::run {
namespace {

using report::section;

std::string release_text(const scenario::Scenario& scenario, const sim::Release& release) {
  if (!release.leader) {
    return "every " + seconds_text(release.period.value());
  }
  return fmt::format("after {:.4g}% of {}", 100 * release.share.value(),
                     scenario.tasks[*release.leader].name);
}

std::string task_section(const scenario::Result& result) {
  const scenario::Outcome& outcome = result.outcome.value();
  std::vector<Names> rows{Names{"", "released", "priority", "runs", "alone", "mean", "worst",
                                "deadline", "missed", "worst likely"}};
  std::vector<Names> causes;
  for (int index = 0; index < size_of(result.scenario.tasks); ++index) {
    const scenario::Task& task = result.scenario.tasks[index];
    const scenario::Response& response = outcome.responses[index];
    const sim::Simulation& alone = result.sharing.shared[index].simulation.value();
    const std::optional<study::LatencyRange> range = range_of(result, index);
    rows.push_back({task.name, release_text(result.scenario, task.release),
                    std::to_string(task.priority), with_commas(response.runs),
                    to_string(alone.latency), to_string(response.mean), to_string(response.worst),
                    to_string(task.deadline), with_commas(response.missed_deadlines),
                    range ? range_text(*range) : ""});
    if (response.runs > 0) {
      causes.push_back({task.name, scenario::explain(result.scenario, index, response, alone)});
    }
  }
  if (rows.back().back().empty()) {
    rows.front().back().clear();
  }
  return section(fmt::format("Tasks, over {}{}",
                             result.scenario.duration ? "" : "their common period of ",
                             to_string(outcome.round.latency)),
                 rows, "llrrrrrrrl") +
         section("The slowest run of each", causes);
}

std::string sharing_text(const scenario::Result& result) {
  const std::vector<int>& arenas = result.sharing.arenas;
  if (result.chip.runtime.keeps_arenas_apart) {
    return fmt::format("{} gives each network its own", result.chip.runtime.name);
  }
  if (std::ranges::count(arenas, arenas.front()) == size_of(arenas)) {
    return "the tasks run one at a time, and share it";
  }
  return "a higher priority interrupts a lower, so each has its own";
}

std::string memory_of(const Platform& platform, const Pool& pool) {
  return platform.memories[pool.memory].name;
}

std::string memory_section(const scenario::Result& result, const scenario::MemoryTotals& totals) {
  std::vector<Names> rows{Names{"", "model", "planner",
                                result.chip.runtime.is_firmware() ? "arena" : "least arena",
                                "fast pool", "", "slow pool", "flash", ""}};
  for (int task = 0; task < size_of(result.scenario.tasks); ++task) {
    const study::Result& own = result.sharing.shared[task];
    const planner::MemoryUse& use = own.analysis.value().footprint.value();
    const auto peak = [&own](PoolKind pool) {
      return own.has_plan() ? to_string(own.plan_facts().peak(pool)) : "";
    };
    const int owner = result.sharing.weights_owners[task];
    Names stores;
    for (const PoolKind pool : own.platform.pools_for_weights()) {
      if (own.platform.splits_weights() && own.has_plan() &&
          own.plan_facts().peak(pool) == Bytes{0}) {
        continue;
      }
      stores.push_back(
          memory_of(own.platform, own.platform.model_store.value_or(own.platform.pool(pool))));
    }
    rows.push_back({result.scenario.tasks[task].name, own.graph.name,
                    own.analysis.value().plan.planner, to_string(use.arena), peak(PoolKind::fast),
                    "in " + memory_of(own.platform, own.platform.pool(PoolKind::fast)),
                    peak(PoolKind::slow), owner == task ? to_string(total_of(use.flash)) : "",
                    owner == task ? "in " + join(stores, " and ")
                                  : fmt::format("shares {}'s", result.scenario.tasks[owner].name)});
  }
  rows.push_back({"in all", "", "", to_string(totals.arena),
                  to_string(totals.peaks[PoolKind::fast]), "",
                  to_string(totals.peaks[PoolKind::slow]), to_string(totals.flash), ""});
  const std::string sharing = result.scenario.tasks.size() > 1
                                  ? fmt::format("  The arena: {}.\n", sharing_text(result))
                                  : "";
  return section("Memory", rows, "lllrrlrrl") + sharing;
}

std::string power_section(const scenario::Result& result) {
  const scenario::Outcome& outcome = result.outcome.value();
  const scenario::Power& power = outcome.power;
  if (power.watts == 0) {
    return "";
  }
  std::vector<scenario::PowerItem> items = power.items;
  std::ranges::stable_sort(items, std::greater{}, &scenario::PowerItem::watts);
  constexpr double least_share_shown = 0.005;
  std::vector<Names> parts;
  for (const scenario::PowerItem& item : items) {
    if (item.watts >= least_share_shown * power.watts) {
      parts.push_back(
          {item.part,
           item.use + (item.is_at_rest && item.use == "static" ? ", between inferences" : ""),
           watts_text(item.watts), report::percent_text(item.watts / power.watts),
           item.source.empty() ? "assumed" : "sourced"});
    }
  }
  std::vector<Names> rows{
      Names{"average",
            fmt::format(
                "{}, of which {} is drawn between inferences; {:.0f}% is from sourced figures",
                watts_text(power.watts), watts_text(power.watts_at_rest()),
                100 * power.sourced_watts() / power.watts)},
      Names{"awake", fmt::format("{:.3g}% of the time", 100 * power.awake_share)}};
  if (outcome.battery_life_s) {
    rows.push_back(
        {"battery", fmt::format("{} lasts {}", joules_text(result.scenario.battery.value().joules),
                                seconds_text(*outcome.battery_life_s))});
  }
  if (result.chip.supply) {
    rows.push_back({"supply", result.chip.supply->description()});
  }
  const study::Result& first = result.sharing.shared.front();
  rows.push_back(
      {"accuracy",
       power_accuracy_text(first) +
           (first.coverage.power ? "; the low-power states have not been checked" : "")});
  return section("Power", rows) + section("Where it goes", parts, "llrrl");
}

}  // namespace

std::string text_report(const scenario::Result& result, bool verbose) {
  std::string text = (result.passes() ? "PASS  " : "FAIL  ") + verdict_text(result);
  text +=
      result.passes() ? "" : "  'spillway advise' with the same flags tries the ways round it.\n";
  text += result.outcome ? task_section(result) : "";
  if (const std::optional<scenario::MemoryTotals> totals = scenario::totals_of(result.sharing)) {
    text += memory_section(result, *totals);
  }
  if (result.outcome) {
    text += power_section(result) + traffic_section(result.chip, result.outcome->round.record) +
            hardware_sections(result.chip, result.outcome->round);
  }
  text += result.fits() ? area_section(result.chip) : "";
  if (result.fits() && result.sharing.shared.front().verification) {
    text += "\nVerified\n  Each task's plan, run alone, computes what its model does.\n";
  }
  text += report::bullets("Notes", notices_of(result)) +
          report::bullets("Not modelled", omissions_of(result));
  for (std::size_t task = 0; verbose && task < result.scenario.tasks.size(); ++task) {
    text += fmt::format("\nThe task {}, alone in its share of the memory\n\n{}",
                        result.scenario.tasks[task].name,
                        text_report(result.sharing.shared[task], false));
  }
  return text;
}

}  // namespace spillway::run
