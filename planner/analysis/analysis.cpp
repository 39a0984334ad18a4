#include "planner/analysis/analysis.h"

#include "planner/analysis/overflow.h"
#include "planner/checker/checker.h"
#include "planner/cost/lower_bound.h"
#include "planner/firmware/sizes.h"
#include "planner/plan/jobs.h"
#include "planner/plan/overheads.h"
#include "planner/schedule/engine_choice.h"
#include "planner/schedule/lowering/lowering.h"

namespace spillway::planner {
namespace {

std::vector<Fallback> fallbacks_of(const Graph& graph, const Platform& platform, const Plan& plan) {
  std::vector<Fallback> fallbacks;
  std::vector<bool> seen(graph.operators.size());
  for (const Command& command : plan.commands) {
    const EngineSpec& engine = platform.engines[command.engine];
    if (command.is_transfer() || command.kind == CommandKind::view || engine.npu() != nullptr ||
        seen[command.op]) {
      continue;
    }
    seen[command.op] = true;
    if (const Job job = job_of(graph, platform, plan, command);
        job.streams.empty() && job.compute == Cycles{0}) {
      continue;
    }
    Names reasons;
    for (const EngineSpec& other : platform.engines) {
      if (other.npu() != nullptr) {
        reasons.push_back(
            unsupported_reason(graph, graph.operators[command.op], other, WeightUse::in_place)
                .value_or(fmt::format("the plan prefers it to {}", other.name)));
      }
    }
    const std::string reason = join(reasons, "; ");
    const auto known = std::ranges::find_if(fallbacks, [&](const Fallback& fallback) {
      return fallback.reason == reason && fallback.engine == engine.name;
    });
    if (known != fallbacks.end()) {
      known->operators.push_back(command.op);
    } else if (!reasons.empty()) {
      fallbacks.push_back({engine.name, reason, {command.op}});
    }
  }
  return fallbacks;
}

// `min_for_tensors` comes from a planner, which does not count what a runtime keeps beside the
// tensors.
void add_min_sram_and_footprint(const Graph& graph, const Platform& platform,
                                std::optional<Bytes> min_for_tensors, Demand& demand,
                                Analysis& analysis) {
  const bool is_own = analysis.plan.is_runtime_layout && platform.overheads.own_arena;
  if (min_for_tensors) {
    analysis.min_sram = is_own ? *min_for_tensors : platform.fast_pool_for(*min_for_tensors);
  }
  const Bytes scratch = platform.runtime.arena ? Bytes{}
                        : analysis.facts       ? analysis.facts->scratch
                                               : platform.overheads.all_scratch;
  Bytes weights;
  Bytes stored;
  for (const PoolKind pool : platform.pools_for_weights()) {
    if (demand.peaks[pool] > Bytes{0}) {
      weights = round_up(weights, Bytes{4}) + demand.peaks[pool];
    }
    stored += demand.stored[pool] =
        std::max(demand.peaks[pool], reserved_peak(analysis.plan, pool));
  }
  MemoryUse use = is_own
                      ? own_memory_use(platform)
                      : planned_memory_use(graph, platform,
                                           analysis.min_sram.value_or(demand.peaks[PoolKind::fast]),
                                           scratch, weights, demand.packs_weights);
  demand.flash = use.flash;
  // The model's reader folds some constants, and the results can be larger than the runtime's file.
  if (stored > total_of(demand.flash)) {
    demand.flash = {{"weights", stored}};
  }
  analysis.footprint = std::move(use);
}

// Firmware has the very sizes of its plan, so its table is built here. This returns a failure if
// the firmware cannot execute the plan.
std::optional<Failure> add_firmware_footprint(const Graph& graph, Demand& demand,
                                              Analysis& analysis) {
  MemoryUse& use = analysis.footprint.value();
  use.arena = firmware::pool_bytes(analysis.plan, PoolKind::fast);
  use.planned = use.arena - total_of(use.persistent);
  try {
    const firmware::Program program = firmware::program_of(graph, analysis.plan);
    demand.flash = use.flash = firmware::flash_sizes(analysis.plan, program).portions();
  } catch (const InputError& error) {
    use.is_flash_estimated = true;
    return Failure{
        FailureKind::unsupported,
        printable(fmt::format("{}; --runtime ideal plans without firmware", error.what()))};
  }
  return std::nullopt;
}

// Places a checked plan's overheads, and works out its facts and its failures.
Analysis account_for(const Graph& graph, const Platform& platform, Plan plan,
                     std::optional<Bytes> min_for_tensors = {}, const Layout& layout = {}) {
  place_overheads(graph, platform, plan);
  Analysis analysis{.plan = std::move(plan)};
  const PlanFacts& facts = analysis.facts.emplace(facts_of(graph, platform, analysis.plan));
  analysis.fallbacks = fallbacks_of(graph, platform, analysis.plan);
  Demand demand{.peaks = facts.peaks,
                .packs_weights = savings_of(graph, analysis.plan).packed_weights.has_value()};
  for (const PoolKind pool : {PoolKind::fast, PoolKind::slow}) {
    demand.scratch_ends[pool] = reserved_peak(analysis.plan, pool);
  }
  add_min_sram_and_footprint(graph, platform, min_for_tensors, demand, analysis);
  const bool is_firmware = platform.runtime.is_firmware();
  const std::optional<Failure> unsupported =
      is_firmware ? add_firmware_footprint(graph, demand, analysis) : std::nullopt;
  analysis.failures =
      unsupported ? std::vector{*unsupported} : overflows(graph, platform, demand, layout);

  // The stages' peaks already have the scratch of firmware.
  const Bytes overhead =
      is_firmware ? Bytes{} : facts.peak(PoolKind::fast) - peak_of(analysis.plan, PoolKind::fast);
  for (int stage = 0; stage < analysis.plan.stages; ++stage) {
    if (facts.stages[stage].peak + overhead > platform.pool_size(PoolKind::fast)) {
      analysis.oversized_stages.push_back(stage);
    }
  }
  return analysis;
}

// A long plan that cannot fit is judged by its layout alone. A short one is lowered anyway, for a
// fuller report. The limit between them was chosen by hand, to keep failures quick.
std::optional<Analysis> overflow_without_lowering(const Graph& graph, const Platform& platform,
                                                  const Proposal& proposal, const Layout& layout) {
  constexpr int64_t max_tiles_lowered = 20'000;
  if (layout.tiles <= max_tiles_lowered) {
    return std::nullopt;
  }
  Analysis analysis{.plan = {.is_runtime_layout = proposal.schedule.deployment != nullptr}};
  Demand demand{.peaks = layout.peaks, .packs_weights = proposal.schedule.packs_weights};
  if (!analysis.plan.is_runtime_layout) {
    demand.peaks[PoolKind::fast] = platform.fast_pool_for(demand.peaks[PoolKind::fast]);
  }
  add_min_sram_and_footprint(graph, platform, proposal.min_sram, demand, analysis);
  if (platform.runtime.is_firmware()) {
    // Without commands there is no table, so the flash is not judged.
    analysis.footprint.value().is_flash_estimated = true;
    demand.flash.clear();
  }
  analysis.failures = overflows(graph, platform, demand, layout);
  return analysis.failures.empty() ? std::nullopt : std::optional{std::move(analysis)};
}

Analysis lower_and_check(const Graph& graph, const Platform& platform, Proposal proposal) {
  const Layout layout = lay_out(graph, platform, proposal.schedule);
  if (std::optional<Analysis> analysis =
          overflow_without_lowering(graph, platform, proposal, layout)) {
    return std::move(*analysis);
  }
  Plan plan = lower(graph, platform, proposal.schedule, layout);

  // A plan that overflows is reported too, so it is checked against pools that would hold it.
  Platform roomy = platform;
  for (const PoolKind kind : all_pools) {
    if (std::optional<Pool>& pool = roomy.pools[kind]) {
      pool->size = std::max({pool->size, peak_of(plan, kind), reserved_peak(plan, kind)});
    }
  }
  if (const std::optional<std::string> fault = checker::find_fault(graph, roomy, plan)) {
    return invalid_plan(*fault);
  }
  Analysis analysis = account_for(graph, platform, std::move(plan), proposal.min_sram, layout);
  analysis.schedule = std::move(proposal.schedule);
  return analysis;
}

}  // namespace

Analysis analyze(const Graph& graph, const Platform& platform, const Planner& planner,
                 const PlannerOptions& options) {
  Proposal proposal = planner.propose(graph, as_seen_by_planners(platform), options);
  proposal.schedule.planner = planner.name;
  return analyze(graph, platform, std::move(proposal));
}

Analysis analyze(const Graph& graph, const Platform& platform, Proposal proposal) {
  const std::string planner = proposal.schedule.planner;
  Analysis analysis = lower_and_check(graph, platform, std::move(proposal));
  if (!analysis.failures.empty() && analysis.failures.front().kind == FailureKind::invalid_plan) {
    throw std::logic_error{fmt::format("the {} planner made an invalid plan: {}", planner,
                                       analysis.failures.front().message)};
  }
  return analysis;
}

Analysis analyze(const Graph& graph, const Platform& platform, Schedule schedule) {
  Analysis analysis = lower_and_check(graph, platform, {std::move(schedule)});
  // The schedule's author also needs to know which buffer overflows.
  if (analysis.facts && !analysis.failures.empty()) {
    if (const std::optional<std::string> fault =
            checker::find_fault(graph, platform, analysis.plan)) {
      analysis.failures.front().message += "; " + *fault;
    }
  }
  return analysis;
}

Analysis analyze(const Graph& graph, const Platform& platform, Plan plan) {
  if (const std::optional<std::string> fault = checker::find_fault(graph, platform, plan)) {
    return invalid_plan(*fault);
  }
  return account_for(graph, platform, std::move(plan));
}

Analysis analyze_sizes_alone(const Platform& platform) {
  Analysis analysis;
  analysis.footprint = own_memory_use(platform);
  Demand demand{.flash = analysis.footprint->flash};
  analysis.min_sram = demand.peaks[PoolKind::fast] = analysis.footprint->arena;
  analysis.failures = overflows({}, platform, demand);
  return analysis;
}

Platform as_seen_by_planners(Platform platform) {
  platform.pools[PoolKind::fast]->size = platform.room_for_tensors(PoolKind::fast);
  return platform;
}

Analysis invalid_plan(const std::string& fault) {
  return {.failures = {{.kind = FailureKind::invalid_plan, .message = fault}}};
}

}  // namespace spillway::planner
