#include "sim/study/steps/planning.h"

#include <algorithm>

#include "planner/plan/overheads.h"
#include "planner/schedule/deployed_schedule.h"
#include "planner/schedule/lowering/lowering.h"
#include "planner/strategies/throughput/throughput.h"
#include "sim/study/steps/target.h"
#include "support/digest.h"

namespace spillway::study {
namespace {

// A digest of all that a planner is given. The platform's imports are left out, since they reach a
// planner only through the graph that the delegate has made.
std::string key_for(const planner::Planner& planner, const planner::PlanningProblem& problem) {
  std::string text = std::string{planner.name} + planner::problem_as_json(problem);
  for (const auto& [part, fingerprint] : problem.platform->fingerprints) {
    text += part == "imports" ? "" : fingerprint;
  }
  for (const Operator& op : problem.graph.operators) {
    text += fmt::format("{} {} {} {} {} {}", op.driver_call_time.value_or(Duration{}).count,
                        op.host_reason, op.is_for_npu, op.is_fused, op.is_custom,
                        op.rules.work(problem.graph.whole_output(op)).simple_ops);
  }
  for (const Tensor& tensor : problem.graph.tensors) {
    const Encoding encoding = tensor.encoding ? *tensor.encoding : Encoding{};
    text +=
        fmt::format(" {} {} {}", tensor.stated_zeros, encoding.decoded.count, encoding.multiplied);
    for (const auto& [engine, steps] : encoding.steps) {
      text += fmt::format(" {} {}", engine, steps);
    }
  }
  return content_digest(text);
}

Platform platform_to_plan_for(const Request& request, const Model& model, const Platform& real) {
  if (request.planned_for.empty()) {
    return real;
  }
  Platform platform = at_place("--plan-for", [&] {
    Request assumed = request;
    assumed.platform_options = options_to_plan_for(request);
    return platform_for(model, assumed);
  });
  const auto has_same_pool = [&](PoolKind pool) {
    return platform.has_pool(pool) == real.has_pool(pool);
  };
  if (names_of(platform.engines) != names_of(real.engines) ||
      !std::all_of(all_pools.begin(), all_pools.end(), has_same_pool)) {
    reject("--plan-for: the plan must be for the same engines and pools as it runs on");
  }
  return platform;
}

planner::Proposal propose_as_runtime(const Model& model, const runtimes::Deployment& smallest,
                                     const planner::PlanningProblem& problem) {
  const Platform& platform = *problem.platform;
  return {planner::deployed_schedule(problem.graph, platform,
                                     problem.options.objective == planner::Objective::memory
                                         ? smallest
                                         : deployment_in_pool(model.graph, platform, smallest),
                                     problem.options.xip),
          smallest.arena};
}

bool lies_in_memories(const Plan& plan, const Platform& platform) {
  return std::all_of(all_pools.begin(), all_pools.end(), [&](PoolKind kind) {
    const Bytes peak = std::max(peak_of(plan, kind), reserved_peak(plan, kind));
    const std::optional<Pool>& pool = platform.pools[kind];
    return peak == Bytes{0} ||
           (pool && pool->base + peak.count <= platform.memories[pool->memory].end());
  });
}

// Planners take the chip to be idle, so that a run with traffic has the plan of one without.
// The time is the latency, or for throughput the period.
Duration idle_time(const Graph& graph, Platform platform, const planner::Schedule& schedule,
                   bool is_for_throughput) {
  platform.traffic.clear();
  Plan plan =
      planner::lower(graph, platform, schedule, planner::lay_out(graph, platform, schedule));
  place_overheads(graph, platform, plan);
  // Addresses past the end of a memory lead nowhere, and such a plan fails whatever its time.
  if (!lies_in_memories(plan, platform)) {
    return longest_duration;
  }
  const sim::Simulation simulation =
      sim::simulate(graph, platform, plan, {.is_for_throughput = is_for_throughput});
  return simulation.steady ? simulation.steady->period : simulation.latency;
}

// Simulates the schedules that the planner's estimates could not rank, and keeps the fastest.
planner::Proposal choose_from_shortlist(const planner::PlanningProblem& problem,
                                        planner::Proposal proposal) {
  const bool is_for_throughput = problem.options.objective == planner::Objective::throughput;
  std::optional<Duration> fastest;
  for (planner::Schedule& schedule : std::exchange(proposal.shortlist, {})) {
    Duration time = idle_time(problem.graph, *problem.platform, schedule, is_for_throughput);
    // A further frame in flight costs memory and latency, so it must gain more than 0.5%.
    time += time / 200 * (schedule.frames_in_flight - 1);
    // Among equals, kept weights save energy.
    if (!fastest || time < *fastest ||
        (time == *fastest &&
         schedule.kept_weights.size() > proposal.schedule.kept_weights.size())) {
      fastest = time;
      proposal.schedule = std::move(schedule);
    }
  }
  return proposal;
}

planner::Proposal propose_with(const planner::Planner& planner,
                               const planner::PlanningProblem& problem, ProposalMemo* memo) {
  const planner::PlannerOptions& options = problem.options;
  const auto propose = [&] {
    return choose_from_shortlist(
        problem,
        planner.propose(problem.graph, planner::as_seen_by_planners(*problem.platform), options));
  };
  // Compressed sizes depend on the weights' values, which the key leaves out.
  const bool may_recall = memo != nullptr && planner.searches && !options.compress;
  planner::Proposal proposal =
      may_recall ? memo->recall_or(key_for(planner, problem), propose) : propose();
  proposal.schedule.planner = planner.name;
  return proposal;
}

Names unused_option_notices(const planner::Planner& planner, const planner::PlannerOptions& options,
                            bool is_own, const Platform& platform) {
  Names notices;
  const std::string_view name = is_own ? platform.runtime.own_planner() : planner.name;
  const bool cascades = name == cascades_planner;
  const bool is_understood = options.objective == planner::Objective::latency ||
                             (cascades && options.objective == planner::Objective::memory);
  if ((is_own || !planner.searches) && (!is_understood || options.max_recompute)) {
    notices.push_back(fmt::format(
        "the {} planner {}, so --objective and --max-recompute do not apply; they need --planner "
        "fused",
        name, cascades ? "minimises only latency or memory" : "has no choices"));
  }
  if (options.objective == planner::Objective::throughput && !is_own && planner.searches &&
      !planner::can_span_frames(platform)) {
    notices.push_back(fmt::format(
        "{} runs one whole frame at a time, so no frames overlap and no weights are kept",
        platform.runtime.name));
  }
  if (is_own && platform.has_pool(PoolKind::slow)) {
    notices.push_back(
        fmt::format("{} has one arena, and leaves the slow pool unused", platform.runtime.name));
  }
  return notices;
}

Planning run_built_in(const Request& request, const Model& model, const Target& target,
                      planner::PlanningProblem problem, ProposalMemo* memo) {
  const Platform& platform = target.platform;
  const Platform assumed = platform_to_plan_for(request, model, platform);
  problem.platform = &assumed;
  const bool is_own = target.deployment && plans_as_runtime(request, platform.runtime);
  const planner::Planner& planner = planner_for(request, platform);
  Names notices = unused_option_notices(planner, problem.options, is_own, platform);
  planner::Proposal proposal = is_own ? propose_as_runtime(model, *target.deployment, problem)
                                      : propose_with(planner, problem, memo);
  if (request.planned_for.empty()) {
    return {.analysis = planner::analyze(target.graph, platform, std::move(proposal)),
            .planning_notices = std::move(notices)};
  }
  // A schedule for another platform may well be invalid on this one, and that is no bug of ours.
  planner::Analysis analysis =
      planner::analyze(target.graph, platform, std::move(proposal.schedule));
  if (proposal.min_sram) {
    analysis.min_sram = is_own ? *proposal.min_sram : platform.fast_pool_for(*proposal.min_sram);
  }
  notices.insert(notices.begin(),
                 printable(fmt::format("the plan was made for {}", join(request.planned_for))));
  return {.analysis = std::move(analysis), .planning_notices = std::move(notices)};
}

// A schedule file holds no offsets. If its decisions are those that the runtime makes, the plan
// gets the runtime's layout too.
planner::Analysis check_saved_schedule(const std::string& path, const Request& request,
                                       const Model& model, const Target& target,
                                       const planner::PlanningProblem& problem) {
  if (target.deployment && plans_as_runtime(request, target.platform.runtime)) {
    planner::Proposal own = propose_as_runtime(model, *target.deployment, problem);
    if (planner::file_holds_schedule(path, problem, own.schedule)) {
      return planner::analyze(target.graph, target.platform, std::move(own));
    }
  }
  return planner::analyze_schedule_file(path, problem);
}

Planning check_saved_plan(const Loaded& loaded, const Target& target) {
  if (loaded.saved_plan_fault) {
    return {.refusals = {{planner::FailureKind::invalid_plan, *loaded.saved_plan_fault}}};
  }
  const SavedPlan& saved = *loaded.saved_plan;
  const Platform& platform = target.platform;
  Planning planning{.is_plan_of_another_runtime = saved.runtime != platform.runtime.name};
  if (!saved.platform.empty() && saved.platform != platform.name) {
    planning.planning_notices.push_back(
        fmt::format("the plan was made for {}, but is taken here on {}; -p chooses the platform",
                    saved.platform, platform.name));
  }
  if (!saved.runtime.empty() && planning.is_plan_of_another_runtime) {
    planning.planning_notices.push_back(
        fmt::format("the plan was made for the runtime {}, but is taken here with {}",
                    saved.runtime, platform.runtime.name));
  }
  std::variant<Plan, std::string> bound = bind_plan(saved, target.graph, platform);
  if (const auto* fault = std::get_if<std::string>(&bound)) {
    planning.refusals = {{planner::FailureKind::invalid_plan, *fault}};
  } else {
    planning.analysis = planner::analyze(target.graph, platform, std::get<Plan>(std::move(bound)));
  }
  return planning;
}

Planning plan_from_source(const Request& request, const Loaded& loaded, const Target& target,
                          ProposalMemo* memo) {
  const planner::PlanningProblem problem{target.graph, &target.platform, request.planner_options,
                                         request.model, request.files()};
  if (std::holds_alternative<PlanFile>(request.plan_source)) {
    return check_saved_plan(loaded, target);
  }
  if (const auto* file = std::get_if<ScheduleFile>(&request.plan_source)) {
    return {check_saved_schedule(file->path, request, loaded.model, target, problem)};
  }
  if (const auto* command = std::get_if<planner::PlannerCommand>(&request.plan_source)) {
    return {planner::analyze_with(*command, problem)};
  }
  return run_built_in(request, loaded.model, target, problem, memo);
}

std::vector<planner::Failure> failures_of(const runtimes::Deployment& deployment) {
  // Many operators are often refused for one cause, which is then reported once.
  std::vector<std::pair<const runtimes::Refusal*, int>> causes;
  for (const runtimes::Refusal& refusal : deployment.refusals) {
    const auto known = std::find_if(causes.begin(), causes.end(), [&refusal](const auto& cause) {
      return cause.first->reason == refusal.reason && cause.first->remedy == refusal.remedy;
    });
    ++(known != causes.end() ? *known : causes.emplace_back(&refusal, 0)).second;
  }
  std::vector<planner::Failure> failures;
  for (const auto& [refusal, count] : causes) {
    const std::string others = count > 1 ? fmt::format(", and {} more", count - 1) : "";
    failures.push_back({.kind = planner::FailureKind::unsupported,
                        .message = printable(fmt::format("{}{}: {}; {}", refusal->subject, others,
                                                         refusal->reason, refusal->remedy)),
                        .op = refusal->op});
  }
  return failures;
}

}  // namespace

planner::Proposal ProposalMemo::recall_or(const std::string& key,
                                          const std::function<planner::Proposal()>& propose) {
  // The limit was chosen by hand. It trades a worker's memory against planning a problem again.
  constexpr int max_kept = 128;
  if (!known_.contains(key)) {
    if (size_of(known_) == max_kept) {
      known_.clear();
    }
    known_.emplace(key, propose());
  }
  return known_.at(key);
}

std::optional<Planning> answer_without_plan(const Target& target) {
  const std::optional<runtimes::Deployment>& deployment = target.deployment;
  if (deployment && !deployment->refusals.empty()) {
    Planning planning{.refusals = failures_of(*deployment)};
    if (target.platform.overheads.own_arena && deployment->arena > Bytes{0}) {
      planning.analysis = planner::analyze_sizes_alone(target.platform);
    }
    return planning;
  }
  if (target.graph.is_precompiled) {
    return Planning{planner::analyze_sizes_alone(target.platform)};
  }
  return std::nullopt;
}

Planning plan_and_check(const Request& request, const Loaded& loaded, const Target& target,
                        ProposalMemo* memo) {
  Planning planning = plan_from_source(request, loaded, target, memo);
  if (target.platform.imports && planning.fits()) {
    planning.analysis->plan.import_path = imports::path_names[static_cast<std::size_t>(
        request.imports.path.value_or(imports::DelegatePath::offline))];
  }
  return planning;
}

}  // namespace spillway::study
