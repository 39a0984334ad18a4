// The one call behind every command that plans or simulates a scenario.
#pragma once

#include "sim/scenario/memory/sharing.h"
#include "sim/scenario/power/power.h"
#include "sim/scenario/responses.h"

namespace spillway::scenario {

// What the simulation of all the tasks together shows.
struct Outcome {
  sim::ScenarioRecord record;
  sim::Simulation round;            // It has the engines' and memories' figures; see `whole_round`.
  std::vector<Response> responses;  // By task.
  Power power;
  std::optional<double> battery_life_s;

  [[nodiscard]] Duration worst_latency() const;
};

struct Result {
  Scenario scenario;
  Preemption preemption = Preemption::commands;
  Platform chip;
  Sharing sharing;
  std::optional<Outcome>
      outcome;  // There is none if the tasks do not fit, or only a plan is asked for.
  std::vector<TaskFailure> failures;  // Those of the sharing, or else the missed deadlines.

  [[nodiscard]] bool passes() const { return failures.empty(); }
  [[nodiscard]] bool fits() const { return sharing.failures.empty(); }
};

// Simulates the plans of a result that fits.
Outcome simulate_tasks(const Result& result, bool exact);

// The request's model must be a scenario.
Result run_scenario(const study::Request& request, study::ProposalMemo* memo = nullptr);

}  // namespace spillway::scenario
