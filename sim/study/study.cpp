// A study is a pipeline. Each step is a function from values to one of the values in result.h:
//
//   1. load      the model, and any saved plan                   steps/loading
//   2. target    the platform, and what its runtime makes of it  steps/target
//   3. delegate  the graph as a Linux delegate splits it         sim/imports/model_imports
//   4. plan      make or read a plan, and check it               steps/planning
//   5. import    the compiled model's buffers                    sim/imports/model_imports
//   6. simulate  the plan, or its firmware, with RTL if asked    steps/execution
//
// Steps 3 and 5 apply only to a platform that imports its buffers. A step that fails ends the
// study.
#include "sim/study/study.h"

#include <utility>

#include "planner/cost/plan_cost.h"
#include "planner/schedule/fusions.h"
#include "sim/imports/model_imports.h"
#include "sim/study/findings/coverage.h"
#include "sim/study/firmware/requirements.h"
#include "sim/study/steps/execution.h"
#include "workloads/readers/load.h"

namespace spillway::study {
namespace {

std::vector<Graph> other_models_of(const Request& request) {
  std::vector<Graph> graphs;
  graphs.reserve(request.imports.other_models.size() + request.earlier_tasks.size());
  for (const std::string& model : request.imports.other_models) {
    graphs.push_back(readers::load_model(model, {.files = request.files()}));
  }
  for (const std::shared_ptr<const Graph>& graph : request.earlier_tasks) {
    graphs.push_back(*graph);
  }
  return graphs;
}

// The online path needs no plan, so its imports are played before any planning.
Importing import_online(const Request& request, const Target& target) {
  const std::optional<imports::DelegatePath>& path = request.imports.path;
  if (!target.platform.imports || path == imports::DelegatePath::offline) {
    return {};
  }
  imports::ImportStudy online =
      imports::study_online_path(target.graph, other_models_of(request), target.platform,
                                 *target.import_spec, request.imports);
  return path ? Importing{.imports = std::move(online)}
              : Importing{.online_imports = std::move(online)};
}

// On the offline path, the buffers are known only once there is a plan.
imports::ImportStudy import_offline(const Request& request, const Target& target,
                                    const Plan& plan) {
  const auto plan_other = [&](const Graph& graph) {
    return planner::analyze(graph, target.platform, planner_for(request, target.platform),
                            request.planner_options);
  };
  return imports::study_offline_path(target.graph, plan, other_models_of(request), plan_other,
                                     target.platform, *target.import_spec, request.imports);
}

bool can_tile(const Request& request, const Platform& platform) {
  if (std::holds_alternative<BuiltInPlanner>(request.plan_source)) {
    return !plans_as_runtime(request, platform.runtime) && planner_for(request, platform).tiles;
  }
  return std::holds_alternative<planner::PlannerCommand>(request.plan_source);
}

// A platform moves its fast pool to a larger, slower memory if the untiled model needs that. A
// planner that tiles may do better in the first memory, so it tries both, and the faster plan wins.
std::pair<Target, Planning> plan_in_best_memory(const Request& request, const Loaded& loaded,
                                                Target target, ProposalMemo* memo) {
  Planning planning = plan_and_check(request, loaded, target, memo);
  if (target.platform.has_moved_fast_pool && !target.stays_in_first_memory &&
      !target.platform.imports && can_tile(request, target.platform)) {
    Request staying = request;
    staying.platform_options.stays_in_first_memory = true;
    Target nearer = target_for(loaded.model, staying);
    Planning other = plan_and_check(staying, loaded, nearer, memo);
    const auto seconds = [&request](const Target& on, const Planning& planned) {
      return request.planner_options.objective == planner::Objective::throughput
                 ? planner::estimate_period(on.graph, on.platform, planned.plan())
                 : planner::estimate_plan(on.graph, on.platform, planned.plan()).seconds;
    };
    if (other.fits() && (!planning.fits() || seconds(nearer, other) < seconds(target, planning))) {
      return {std::move(nearer), std::move(other)};
    }
  }
  return {std::move(target), std::move(planning)};
}

// Puts the steps' values together, and draws the conclusions that need several of them.
Result conclude(Model model, Target target, Planning planning, Importing importing = {},
                Execution execution = {}) {
  std::vector<planner::Failure> failures = planning.refusals;
  if (planning.analysis) {
    failures.insert(failures.end(), planning.analysis->failures.begin(),
                    planning.analysis->failures.end());
  }
  if (importing.imports && !importing.imports->passes) {
    failures.push_back(imports::failure_in(target.graph, *importing.imports, *target.import_spec));
  }
  failures.insert(failures.end(), execution.firmware_failures.begin(),
                  execution.firmware_failures.end());
  for (const std::string& mismatch : execution.mismatches) {
    failures.push_back({planner::FailureKind::mismatch, mismatch});
  }
  Result result{std::move(target),    std::move(planning), std::move(importing),
                std::move(execution), std::move(model),    std::move(failures)};
  if (result.simulation) {
    result.coverage = coverage_of(result);
  }
  return result;
}

}  // namespace

Result run_study(const Request& as_typed, ProposalMemo* memo) {
  check_planner_name(as_typed);
  auto [request, loaded] =
      load_request(as_typed.iss.is_wanted ? for_the_simulator(as_typed) : as_typed);

  Target first = target_for(loaded.model, request);
  if (std::optional<Planning> answer = answer_without_plan(first)) {
    return conclude(std::move(loaded.model), std::move(first), *std::move(answer));
  }
  const InputValues inputs = verifiable_inputs(request, first.graph);

  const bool is_online = request.imports.path == imports::DelegatePath::online;
  Importing importing = import_online(request, first);
  if (is_online && !importing.imports->passes) {
    return conclude(std::move(loaded.model), std::move(first), {}, std::move(importing));
  }
  if (first.platform.imports) {
    first.graph = imports::delegate(first.graph, first.platform, *first.import_spec, is_online);
    // Only now is it known what the NPU runs.
    planner::mark_fusions(first.graph, first.platform, std::nullopt);
  }

  auto [target, planning] = plan_in_best_memory(request, loaded, std::move(first), memo);

  if (target.platform.imports && !is_online && planning.fits()) {
    importing.imports = import_offline(request, target, planning.plan());
  }

  const bool can_run = planning.fits() && (!importing.imports || importing.imports->passes);
  Execution execution = request.depth == Depth::run && can_run
                            ? simulate_plan(request, target, planning.plan(), inputs)
                            : Execution{};
  return conclude(std::move(loaded.model), std::move(target), std::move(planning),
                  std::move(importing), std::move(execution));
}

void require_layers(const Result& result) {
  if (result.graph.is_precompiled) {
    reject("{}: {}", result.graph.name, readers::precompiled_reason("Ethos-U NPU by Vela"));
  }
}

}  // namespace spillway::study
