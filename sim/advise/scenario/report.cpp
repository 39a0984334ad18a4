// Prints the advice on a scenario as text and as JSON.
#include "sim/run/scenario/report.h"

#include "sim/advise/levers.h"
#include "sim/advise/npu/npu_use.h"
#include "sim/advise/scenario/advice.h"
#include "sim/report/table.h"
#include "sim/run/scenario/notes.h"

namespace spillway::advise {
namespace {

// These lists are in the order of `ScenarioEffect`.
const Names scenario_effect_names{"fits", "saves", "faster", "closer", "none", "slower", "fails"};
const Names scenario_effect_titles{"These make it pass",
                                   "These save power",
                                   "These leave more time before a deadline",
                                   "These come closer, but are not enough alone",
                                   "These do nothing",
                                   "These cost power or time",
                                   "These make it worse"};

Names lever_row(const WhatIf& what_if, const std::string& change, const scenario::Result& result) {
  const std::optional<scenario::Outcome>& outcome = result.outcome;
  return {what_if.name,
          !result.passes()          ? "fail: " + to_string(result.failures.front().failure.kind)
          : runtime_can_run(result) ? "pass"
                                    : "pass on paper",
          outcome ? to_string(outcome->worst_latency()) : "",
          outcome ? watts_text(outcome->power.watts) : "",
          outcome && outcome->battery_life_s ? seconds_text(*outcome->battery_life_s) : "",
          change,
          command_line(options::flags_of(what_if.request))};
}

std::string first_lines(const ScenarioAdvice& advice) {
  const std::string verdict = run::verdict_text(advice.as_asked);
  if (advice.as_asked.passes()) {
    return "PASS  " + verdict;
  }
  return advice.passes()
             ? fmt::format("FIXABLE  {}  It passes with {}.\n", verdict,
                           advice.tried.front().what_if.name)
             : fmt::format("FAIL  {}  No one lever is enough, if the tasks keep their rates.\n",
                           verdict);
}

Names findings_of_tasks(const scenario::Result& result) {
  Names findings;
  for (int task = 0; result.fits() && task < size_of(result.scenario.tasks); ++task) {
    for (const std::string& finding : npu_findings(result.sharing.shared[task])) {
      findings.push_back(fmt::format("{}: {}", result.scenario.tasks[task].name, finding));
    }
  }
  return findings;
}

}  // namespace

std::string text_report(const ScenarioAdvice& advice) {
  std::vector<Names> rows{Names{"", "verdict", "worst latency", "power",
                                advice.as_asked.scenario.battery ? "battery" : "", "changes",
                                "flags"}};
  rows.push_back(lever_row({"as asked", Change::software, advice.request}, "", advice.as_asked));
  for (const ScenarioAdvice::Tried& tried : advice.tried) {
    rows.push_back(lever_row(tried.what_if, name_of(tried.what_if.change), tried.result));
  }
  const Names lines = split(report::format_table(rows, "llrrrll"), '\n');
  std::string text = first_lines(advice);
  for (const std::string& finding : findings_of_tasks(advice.as_asked)) {
    text += fmt::format("  {}\n", finding);
  }
  text += fmt::format("\n{}\n{}\n", lines[0], lines[1]);
  std::optional<ScenarioEffect> effect;
  for (std::size_t i = 0; i < advice.tried.size(); ++i) {
    if (std::exchange(effect, advice.tried[i].effect) != advice.tried[i].effect) {
      text += fmt::format("\n{}\n",
                          scenario_effect_titles[static_cast<std::size_t>(advice.tried[i].effect)]);
    }
    text += lines[i + 2] + '\n';
  }
  return text + refusals_text(advice.refused) +
         fmt::format(
             "\nA pass on paper needs a plan that the runtime cannot run. A lever that changes a "
             "model "
             "alters its answers, and needs a re-export. To run one:\n  spillway run {} FLAGS\n",
             command_line({advice.request.model}));
}

std::string json_report(const ScenarioAdvice& advice) {
  Json as_asked = run::result_json(advice.as_asked);
  Json report{{"version", as_asked["version"]},
              {"verdict", advice.passes() ? "pass" : "fail"},
              {"findings", findings_of_tasks(advice.as_asked)},
              {"levers", Json::array()},
              {"refused", refusals_json(advice.refused)}};
  for (const ScenarioAdvice::Tried& tried : advice.tried) {
    Json& entry = report["levers"].emplace_back(what_if_json(tried.what_if));
    entry["effect"] = scenario_effect_names[static_cast<std::size_t>(tried.effect)];
    entry["runtime_can_run"] = runtime_can_run(tried.result);
    entry.update(run::result_json(tried.result));
  }
  report["as_asked"] = std::move(as_asked);
  return json_text(report);
}

}  // namespace spillway::advise
