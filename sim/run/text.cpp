// The text report of a run: the verdict first, and then a section for each step that has run.
#include <algorithm>
#include <set>

#include "sim/imports/report.h"
#include "sim/options/table.h"
#include "sim/report/table.h"
#include "sim/run/hardware.h"
#include "sim/run/iss/core_report.h"
#include "sim/run/iss/firmware_report.h"
#include "sim/run/larger_pools.h"
#include "sim/run/notes.h"
#include "sim/run/report.h"
#include "sim/run/sections/accuracy.h"
#include "sim/run/sections/footprint.h"
#include "sim/run/sections/layers.h"
#include "sim/run/sections/model_text.h"
#include "sim/run/sections/rtl.h"
#include "sim/run/sections/verify_text.h"
#include "sim/run/silicon/area.h"
#include "sim/run/throughput/steady_report.h"
#include "sim/study/firmware/firmware_run.h"

namespace spillway::run {
namespace {

using report::bullets;
using report::section;

// Without -v, a list is cut to this length, which was chosen by hand to keep a report short.
constexpr int max_stages_shown = 5;

template <class Unit>
std::string percent(Quantity<Unit> part, Quantity<Unit> all) {
  return report::percent_text(ratio(part, all));
}

// What the failing pools would have to be. On a real chip that may be another chip.
std::string remedy(const study::Result& result) {
  if (result.fails_by(planner::FailureKind::unsupported)) {
    return "";
  }
  const std::optional<LargerPools> larger = enlarge_pools({}, result);
  if (!larger) {
    return result.imports && !result.imports->passes
               ? "  'spillway advise' with the same flags tries the ways round it.\n"
               : "";
  }
  const bool might_tile = result.fails_by(planner::FailureKind::fast_arena) &&
                          !planner::may_tile(result.platform.runtime.planner) &&
                          !planner::may_tile(result.plan().planner);
  return fmt::format(
      "  It needs {}{}. 'spillway advise' with the same flags tries the other levers.\n",
      command_line(options::flags_of(larger->request)),
      might_tile ? ", or a runtime that tiles, as with --planner fused" : "");
}

std::string outcome_of(const study::Result& result) {
  const Platform& platform = result.platform;
  const sim::Simulation& simulation = *result.simulation;
  std::string text =
      simulation.steady ? fmt::format(" and runs {}; the first takes {}",
                                      frame_rate_text(simulation), latency_text(result))
                        : fmt::format("{} and{} takes {}", result.firmware ? "," : "",
                                      result.firmware ? " its firmware" : "", latency_text(result));
  for (std::size_t i = 0; i < platform.traffic.size(); ++i) {
    if (const int64_t missed = simulation.record.traffic[i].missed_lines; missed > 0) {
      text +=
          fmt::format(", but {} misses {}", platform.traffic[i].name, counted(missed, "deadline"));
    }
  }
  return text;
}

std::string verdict(const study::Result& result) {
  const std::string& model = result.graph.name;
  const std::string platform = label_of(result.platform);
  if (result.passes()) {
    return fmt::format("PASS  {} fits {}{}{}\n", model, platform,
                       result.simulation ? outcome_of(result) : "", caveat_clause(result));
  }
  if (result.fails_by(planner::FailureKind::mismatch)) {
    return fmt::format("FAIL  on {}, the {} {}does not compute what {} does\n  mismatch: {}\n",
                       result.platform.name,
                       result.firmware || !result.firmware_failures.empty() ? "firmware" : "plan",
                       result.rtl ? "with its RTL " : "", model, result.failures.front().message);
  }
  std::string text =
      result.fails_by(planner::FailureKind::invalid_plan)
          ? fmt::format("FAIL  the plan is not valid for {} on {}\n", model, platform)
          : fmt::format("FAIL  {}{}\n", refusal_clause(result), caveat_clause(result));
  for (const planner::Failure& failure : result.failures) {
    text += fmt::format("  {}: {}\n", to_string(failure.kind), failure.message);
  }
  return text + remedy(result);
}

std::string time_section(const study::Result& result) {
  const sim::Simulation& simulation = *result.simulation;
  std::vector<std::pair<Duration, std::string>> ranked;
  for (const auto& [name, time] : simulation.critical_path) {
    ranked.emplace_back(time, name);
  }
  std::sort(ranked.rbegin(), ranked.rend());
  Names shares;
  for (const auto& [time, name] : ranked) {
    shares.push_back(fmt::format("{} {}", name, percent(time, simulation.latency)));
  }
  std::vector<Names> rows{
      {"latency", fmt::format("{} for {}, from cold caches", to_string(simulation.latency),
                              simulation.steady ? "the first frame" : "one inference")},
      {"bottleneck", fmt::format("{} (the critical path is {})",
                                 sim::largest_of(simulation.critical_path), join(shares))},
      {"lower bound",
       fmt::format("{} for any plan{}, set by {}", to_string(simulation.lower_bound.time),
                   result.firmware ? " by the formulas" : "", simulation.lower_bound.resource)}};
  if (const int frames = size_of(simulation.record.frame_ends); frames > 1 && !simulation.steady) {
    rows.insert(rows.begin() + 1,
                {"frame rate",
                 fmt::format("{:.4g} a second, over the {} after the first",
                             simulation.frames_per_second(), counted(frames - 1, "inference"))});
  }
  const std::vector<Names> accuracy = accuracy_rows(result);
  rows.insert(rows.end(), accuracy.begin(), accuracy.end());
  return section("Time", rows);
}

std::string pool_use(const Platform& platform, const PlanFacts& facts, PoolKind pool) {
  if (!platform.has_pool(pool)) {
    return "none";
  }
  return fmt::format("{} of {} in {}", to_string(facts.peak(pool)),
                     to_string(platform.pool_size(pool)),
                     platform.memories[platform.pool(pool).memory].name);
}

std::vector<Names> weights_rows(const study::Result& result) {
  const Platform& platform = result.platform;
  const PlanFacts& facts = *result.analysis->facts;
  std::vector<Names> rows;
  for (const PoolKind pool : platform.pools_for_weights()) {
    rows.push_back({to_string(pool), pool_use(platform, facts, pool)});
  }
  if (facts.traffic.relayed > Bytes{0}) {
    std::set<std::string> memories;
    for (const Buffer& buffer : result.plan().buffers) {
      if (result.graph.tensors[buffer.tensor].is_constant() && buffer.pool != PoolKind::fast &&
          !holds_weights(buffer.pool)) {
        memories.insert(platform.memories[platform.pool(buffer.pool).memory].name);
      }
    }
    rows.push_back(
        {"relayed", fmt::format("{} of the weights are copied ahead to {}, and read from there",
                                to_string(facts.traffic.relayed),
                                join({memories.begin(), memories.end()}, " and "))});
  }
  return rows;
}

std::string plan_section(const study::Result& result) {
  const planner::Analysis& analysis = *result.analysis;
  const PlanFacts& facts = *analysis.facts;
  const Platform& platform = result.platform;
  std::vector<Names> rows{{"fast pool", "peak " + pool_use(platform, facts, PoolKind::fast)}};
  if (analysis.min_sram) {
    rows.push_back({"floor", to_exact_string(*analysis.min_sram) +
                                 ", the smallest fast pool for this planner"});
  }
  for (const PoolKind pool : middle_pools) {
    if (platform.has_pool(pool)) {
      rows.push_back({to_string(pool) + " pool", pool_use(platform, facts, pool)});
    }
  }
  rows.push_back({"slow pool", pool_use(platform, facts, PoolKind::slow)});
  const std::vector<Names> weights = weights_rows(result);
  rows.insert(rows.end(), weights.begin(), weights.end());
  if (analysis.plan.fast_io) {
    rows.push_back({"in and out", "the inputs start in the fast pool, and the outputs end there"});
  }
  const std::vector<Names> across_frames = frame_rows(result);
  rows.insert(rows.end(), across_frames.begin(), across_frames.end());
  if (facts.scratch > Bytes{0}) {
    rows.push_back(
        {"scratch", to_string(facts.scratch) +
                        (platform.runtime.arena ? " of the arena" : " beside the tensors")});
  }
  const std::vector<int>& oversized = analysis.oversized_stages;
  const bool are_smallest = oversized.empty() || planner::shrinks_each_stage(analysis.plan.planner);
  rows.push_back(
      {"stages", fmt::format("{}: {} tiled into {}, {} {}", facts.stages.size(), facts.tiled_stages,
                             counted(facts.tiles, "tile"), oversized.size(),
                             are_smallest ? "untileable" : "over the pool")});
  for (const int stage : oversized) {
    if (size_of(oversized) <= max_stages_shown) {
      rows.push_back(
          {are_smallest ? "untileable" : "overflows",
           fmt::format("{} {} {}", label_of(result.graph, facts.stages[stage]),
                       are_smallest ? "needs" : "reaches", to_string(facts.stages[stage].peak))});
    }
  }
  rows.push_back(
      {"traffic",
       fmt::format("spill {}, reload {}, weight reads {}", to_string(facts.traffic.spill),
                   to_string(facts.traffic.reload), to_string(facts.traffic.weight_reads))});
  if (facts.executed_macs > result.model.facts.macs) {
    rows.push_back(
        {"recomputed", fmt::format("{} MACs, {:.1f}% more than the model's",
                                   with_commas(facts.executed_macs - result.model.facts.macs),
                                   100 * (static_cast<double>(facts.executed_macs) /
                                              static_cast<double>(result.model.facts.macs) -
                                          1))});
  }
  for (const planner::Fallback& fallback : analysis.fallbacks) {
    const Names names = names_at(result.graph.operators, fallback.operators);
    rows.push_back(
        {"on " + fallback.engine, fmt::format("{}: {}", fallback.reason, some_of(names))});
  }
  return section(fmt::format("Plan ({})", analysis.plan.planner), rows);
}

std::string stage_section(const study::Result& result, bool verbose) {
  const std::vector<StageFacts>& stages = result.plan_facts().stages;
  const sim::Simulation* simulation = result.simulation ? &*result.simulation : nullptr;
  const auto cost_of = [&](int stage) {
    const Traffic& traffic = stages[stage].traffic;
    return simulation != nullptr ? simulation->stages[stage].time().count
                                 : (traffic.spill + traffic.reload + traffic.weight_reads).count;
  };
  const std::vector<int> shown = report::costliest_rows(
      size_of(stages), verbose ? size_of(stages) : max_stages_shown, cost_of);
  std::vector<Names> rows{
      {"#", "time", "held by", "tiles", "peak", "spill", "reload", "weights", "operators"}};
  for (const int index : shown) {
    const StageFacts& stage = stages[index];
    rows.push_back(
        {std::to_string(index),
         simulation != nullptr ? to_string(simulation->stages[index].time()) : "",
         simulation != nullptr ? sim::largest_of(simulation->stages[index].critical_path) : "",
         std::to_string(stage.tiles), to_string(stage.peak), to_string(stage.traffic.spill),
         to_string(stage.traffic.reload), to_string(stage.traffic.weight_reads),
         label_of(result.graph, stage)});
  }
  for (Names& row : rows) {
    row.erase(row.begin() + 1, row.begin() + (simulation != nullptr ? 1 : 3));
  }
  const std::string title =
      shown.size() == stages.size()
          ? "Stages"
          : fmt::format("Costliest stages, by {} (-v shows all {})",
                        simulation != nullptr ? "time" : "traffic", stages.size());
  return section(title, rows, simulation != nullptr ? "rrlrrrrrl" : "rrrrrrl");
}

}  // namespace

std::string text_report(const study::Model& model, bool verbose) {
  return model.graph.name + "\n" + report::format_table(model_rows(model), "ll") +
         operator_section(model.graph, verbose) +
         bullets("Notes", notices_of(model.graph, model.facts));
}

std::string text_report(const study::Result& result, bool verbose) {
  std::string text = verdict(result);
  text += result.has_footprint() ? footprint_lines(result) : "";
  text += result.verification ? verify_section(result) : "";
  text += result.firmware ? firmware_section(result) : "";
  if (result.simulation) {
    text += result.simulation->steady ? steady_section(result) : "";
    text += time_section(result) + traffic_section(result.platform, result.simulation->record);
  }
  if (const auto& firmware = result.firmware) {
    text += profile_sections(result.platform, firmware->program.core, firmware->inference, verbose);
  }
  if (result.rtl) {
    text += rtl_section(result, verbose);
  }
  if (result.imports) {
    text += section("Imports", imports::import_rows(*result.imports, result.online_imports,
                                                    *result.import_spec));
  }
  if (result.has_plan()) {
    text += plan_section(result);
    if (result.simulation) {
      text += hardware_sections(result.platform, *result.simulation) +
              energy_section(result.platform, *result.simulation, power_accuracy_text(result));
    }
    text += area_section(result.platform);
    text += result.simulation ? layer_section(result, verbose) : "";
    text += stage_section(result, verbose);
    text += section("Model", model_rows(result.model));
  }
  return text + bullets("Notes", notices_of(result)) +
         bullets("Not modelled", omissions_of(result));
}

}  // namespace spillway::run
