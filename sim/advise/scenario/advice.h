// Runs a scenario, then each what-if on it, and ranks the what-ifs by how much they help.
#pragma once

#include "sim/advise/advice.h"
#include "sim/scenario/study.h"

namespace spillway::advise {

// The most useful effect comes first.
enum class ScenarioEffect {
  fits,  // The scenario passes, and did not before.
  saves,
  faster,
  closer,
  none,
  slower,  // It passes, but draws more power or responds later, and gains nothing.
  fails,
};

struct ScenarioAdvice {
  struct Tried {
    WhatIf what_if;
    scenario::Result result;
    ScenarioEffect effect = ScenarioEffect::none;
  };

  study::Request request;
  scenario::Result as_asked;
  std::vector<Tried> tried;  // These are sorted by effect, and then as those of one model are.
  std::vector<RefusedWhatIf> refused;

  // A lever that has the product do less does not count.
  [[nodiscard]] bool passes() const;
};

// Returns false if the runtime could not run the plan of some task.
bool runtime_can_run(const scenario::Result& result);

ScenarioAdvice advise_on_scenario(const study::Request& request);

std::string text_report(const ScenarioAdvice& advice);
std::string json_report(const ScenarioAdvice& advice);

}  // namespace spillway::advise
