#include "sim/advise/scenario/advice.h"

#include "sim/advise/levers.h"
#include "sim/advise/scenario/what_ifs.h"
#include "sim/study/findings/caveats.h"

namespace spillway::advise {
namespace {

// Returns the largest share of its deadline that any task takes.
double tightness(const scenario::Result& result) {
  double tightest = 0;
  for (std::size_t task = 0; task < result.scenario.tasks.size(); ++task) {
    tightest = std::max(tightest, ratio(result.outcome.value().responses[task].worst,
                                        result.scenario.tasks[task].deadline));
  }
  return tightest;
}

// Says how far a scenario is from passing: first by the step at which it fails, and then by how
// much.
std::pair<int, double> shortfall(const scenario::Result& result) {
  if (result.outcome) {
    return {0, tightness(result)};
  }
  Bytes lacking;
  for (const scenario::TaskFailure& one : result.failures) {
    lacking += one.failure.needed.value_or(Bytes{}) - one.failure.available.value_or(Bytes{});
  }
  const bool is_unsupported =
      result.failures.front().failure.kind == planner::FailureKind::unsupported;
  return {is_unsupported ? 2 : 1, static_cast<double>(lacking.count)};
}

// Returns -1 if the figure has fallen, 1 if it has risen, and 0 if no board could tell.
int trend(double before, double after) {
  return after < before * (1 - noticeable_change)   ? -1
         : after > before * (1 + noticeable_change) ? 1
                                                    : 0;
}

ScenarioEffect effect_on(const scenario::Result& before, const scenario::Result& after) {
  if (before.passes() != after.passes()) {
    return after.passes() ? ScenarioEffect::fits : ScenarioEffect::fails;
  }
  const auto [old_step, old_amount] = shortfall(before);
  const auto [new_step, new_amount] = shortfall(after);
  const int lateness = new_step != old_step ? new_step - old_step : trend(old_amount, new_amount);
  if (!before.passes()) {
    return lateness < 0   ? ScenarioEffect::closer
           : lateness > 0 ? ScenarioEffect::fails
                          : ScenarioEffect::none;
  }
  const int power = trend(before.outcome.value().power.watts, after.outcome.value().power.watts);
  return power < 0                   ? ScenarioEffect::saves
         : lateness < 0              ? ScenarioEffect::faster
         : power > 0 || lateness > 0 ? ScenarioEffect::slower
                                     : ScenarioEffect::none;
}

bool is_refused_by_compiler(const WhatIf& what_if, const scenario::Result& result,
                            const scenario::Result& as_asked) {
  return !result.failures.empty() &&
         result.failures.front().failure.kind == planner::FailureKind::unsupported &&
         has_selected_firmware(what_if, result.chip, as_asked.chip);
}

}  // namespace

bool runtime_can_run(const scenario::Result& result) {
  return std::ranges::none_of(result.sharing.shared, [](const study::Result& task) {
    return study::plan_caveat(task).has_value();
  });
}

bool ScenarioAdvice::passes() const {
  return as_asked.passes() || std::ranges::any_of(tried, [](const Tried& one) {
           return one.result.passes() && one.what_if.change != Change::product;
         });
}

ScenarioAdvice advise_on_scenario(const study::Request& request) {
  study::ProposalMemo memo;
  ScenarioAdvice advice;
  advice.request = request;
  advice.as_asked = scenario::run_scenario(request, &memo);
  for (WhatIf& what_if : what_ifs_for(advice.as_asked)) {
    try {
      scenario::Result result = scenario::run_scenario(what_if.request, &memo);
      if (is_refused_by_compiler(what_if, result, advice.as_asked)) {
        set_aside_firmware(what_if, result.failures.front().failure.message,
                           advice.as_asked.chip.runtime, advice.refused);
        result = scenario::run_scenario(what_if.request, &memo);
      }
      if (result.outcome) {
        result.outcome->record.runs = {};  // Only pictures need these, and they are large.
      }
      const ScenarioEffect effect = effect_on(advice.as_asked, result);
      advice.tried.push_back({std::move(what_if), std::move(result), effect});
    } catch (const InputError& error) {
      advice.refused.push_back({std::move(what_if), printable(error.what())});
    }
  }
  std::ranges::stable_sort(advice.tried, {}, [](const ScenarioAdvice::Tried& one) {
    const double watts = one.result.passes() ? one.result.outcome.value().power.watts : 0;
    const bool does_less = one.what_if.change == Change::product;
    return std::tuple{one.effect, does_less, !runtime_can_run(one.result), one.what_if.change,
                      watts};
  });
  return advice;
}

}  // namespace spillway::advise
