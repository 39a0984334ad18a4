// The value that each step of a study returns, and the `Result` that holds them all.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "planner/analysis/analysis.h"
#include "planner/runtimes/deployment.h"
#include "rtl/host/design.h"
#include "sim/engine/verification.h"
#include "sim/imports/trials.h"
#include "sim/study/findings/range.h"
#include "workloads/graph/analyses/facts.h"
#include "workloads/graph/load_options.h"

namespace spillway::study {

// A network as it was loaded, before any runtime or delegate has changed it.
struct Model {
  Graph graph;
  LoadOptions options;
  ModelFacts facts;
};

// A model fitted to a platform, ready to be planned.
struct Target {
  Graph graph;        // A runtime or a delegate may have made this graph differ from the model's.
  Platform platform;  // Its pools are laid out for the model.
  // What a real runtime makes of the model in its smallest arena. An ideal runtime has none.
  std::optional<runtimes::Deployment> deployment;
  bool stays_in_first_memory = false;  // The pools were laid out with the option of this name.
  std::optional<imports::ImportSpec> import_spec;  // Only a platform with `imports` has one.
};

// The checked plan, or the reasons why there is none.
struct Planning {
  std::optional<planner::Analysis> analysis;
  // What kept the model from being planned at all, such as an operator that the runtime lacks.
  std::vector<planner::Failure> refusals;
  Names planning_notices;
  bool is_plan_of_another_runtime = false;  // Only a saved plan can be.

  [[nodiscard]] bool fits() const {
    return analysis && analysis->failures.empty() && refusals.empty();
  }
  // A plan that overflows its pools counts too. `plan` and `plan_facts` need this to be true.
  [[nodiscard]] bool has_plan() const { return analysis && analysis->facts; }
  [[nodiscard]] const Plan& plan() const { return analysis.value().plan; }
  [[nodiscard]] const PlanFacts& plan_facts() const { return analysis.value().facts.value(); }
  // The sizes can be known without a plan, as they are for a model that Vela has compiled.
  [[nodiscard]] bool has_footprint() const { return analysis && analysis->footprint; }
  [[nodiscard]] std::optional<Bytes> min_sram() const {
    return analysis ? analysis->min_sram : std::nullopt;
  }
};

// On a platform whose NPU imports its buffers through a Linux driver: how those imports went.
struct Importing {
  std::optional<imports::ImportStudy> imports;  // Of the path that decides the verdict.
  // If the request names no path, the offline path decides, and the online one is shown beside it.
  std::optional<imports::ImportStudy> online_imports;
};

// The blocks that ran as RTL, and the same plan's run on the transaction-level models alone.
struct RtlComparison {
  std::vector<rtl::Design> designs;
  sim::Simulation without_rtl;
};

struct FirmwareRun;  // It is defined in sim/study/firmware/firmware_run.h.

// The simulated run of a plan. It is empty if the study stopped before that step.
struct Execution {
  std::optional<sim::Simulation> simulation;
  std::optional<RtlComparison> rtl;
  // With --iss, `simulation` is that of the plan's firmware, and this has what else is known of it.
  std::shared_ptr<const FirmwareRun> firmware;
  std::vector<planner::Failure> firmware_failures;  // Why the firmware could not be run.
  std::optional<sim::Verification> verification;
  std::uint64_t seed = 0;
  Names seeded_inputs;  // Verification gave these inputs random values from the seed.
  Names mismatches;     // Each sentence says where the simulated hardware computed wrong values.
  Names execution_notices;
};

// How far a simulated latency can be believed.
struct CalibrationCoverage {
  std::optional<Calibrated> calibrated;  // The record of the fit for the runtime in use.
  Names extrapolations;                  // How this run differs from all that was measured.
  UnmeasuredTime unmeasured;
  std::optional<LatencyRange> range;  // A platform that was never calibrated has none.
  std::optional<Calibrated> power;    // The record of a fit to measured power, under any runtime.

  // Whether the fit's known error applies to this run.
  [[nodiscard]] bool holds() const { return calibrated && extrapolations.empty(); }
};

struct Result : Target, Planning, Importing, Execution {
  Model model;
  std::vector<planner::Failure> failures;  // Those of all the steps, in the order of the steps.
  CalibrationCoverage coverage;            // Only a simulated run has any.

  [[nodiscard]] bool passes() const { return fits() && failures.empty(); }
  // Whether the first failure, which is the one that a verdict names, is of this kind.
  [[nodiscard]] bool fails_by(planner::FailureKind kind) const {
    return !failures.empty() && failures.front().kind == kind;
  }
};

}  // namespace spillway::study
