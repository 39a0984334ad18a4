#include "sim/study/findings/caveats.h"

#include "planner/cost/lower_bound.h"
#include "planner/plan/frames/frames.h"

namespace spillway::study {
namespace {

// Each of our planners can make all the plans of those after it in the list.
bool is_beyond(std::string_view planner, std::string_view runtimes_planner) {
  const int index = index_named(planner::planners(), planner);
  return index >= 0 && index < index_named(planner::planners(), runtimes_planner);
}

std::string why_runtime_cannot_run(const Result& result) {
  const Plan& plan = result.plan();
  if (planner::savings_of(result.graph, plan).packed_weights) {
    return "it does not unpack LZ4 weights";
  }
  if (spans_frames(plan)) {
    return "it runs one whole frame at a time, and keeps no weights from one to the next";
  }
  if (plan.streams_input()) {
    return "it does not stream its input";
  }
  if (index_named(planner::planners(), plan.planner) >= 0 &&
      plan.planner != result.platform.runtime.planner) {
    return fmt::format("it has no {} planner", plan.planner);
  }
  return "it lays out its arena itself";
}

// The verdict is in doubt if the arena is nearer to the pool's size than our error in sizing it.
std::optional<std::string> margin_caveat(const Result& result) {
  const RuntimeSpec& runtime = result.platform.runtime;
  const auto is_another_failure = [](const planner::Failure& failure) {
    return failure.kind != planner::FailureKind::fast_arena;
  };
  if (!result.has_footprint() || result.graph.is_precompiled ||
      std::any_of(result.failures.begin(), result.failures.end(), is_another_failure)) {
    return std::nullopt;
  }
  const double margin = std::abs(ratio(result.platform.pool_size(PoolKind::fast),
                                       std::max(result.analysis->footprint->arena, Bytes{1})) -
                                 1);
  if (margin >= runtime.arena_error) {
    return std::nullopt;
  }
  return fmt::format(
      "the margin of {:.1f}% is smaller than the known error of {:.0f}% in our figure for this "
      "runtime's arena",
      100 * margin, 100 * runtime.arena_error);
}

}  // namespace

std::optional<std::string> plan_caveat(const Result& result) {
  if (!result.has_plan()) {
    return std::nullopt;
  }
  const RuntimeSpec& runtime = result.platform.runtime;
  const Plan& plan = result.plan();
  const bool can_run = runtime.own_planner().empty()
                           ? !is_beyond(plan.planner, runtime.planner)
                           : plan.is_runtime_layout && !result.is_plan_of_another_runtime;
  const bool spans_too_much =
      spans_frames(plan) && (!runtime.overlaps_operators || result.platform.imports);
  if (!spans_too_much && can_run) {
    return std::nullopt;
  }
  return fmt::format("{} cannot run this plan: {}", runtime.name, why_runtime_cannot_run(result));
}

Names caveats_of(const Result& result) {
  Names caveats;
  const std::optional<std::string> of_plan = plan_caveat(result);
  if (const std::optional<std::string> caveat = of_plan ? of_plan : margin_caveat(result)) {
    caveats.push_back(*caveat);
  }
  if (result.deployment) {
    caveats.insert(caveats.end(), result.deployment->caveats.begin(),
                   result.deployment->caveats.end());
  }
  if (result.passes() && result.platform.has_given_up_weights_copy) {
    caveats.emplace_back("only if the runtime is told not to copy the weights to RAM");
  }
  if (result.graph.is_precompiled && result.passes()) {
    caveats.emplace_back("timing needs the original model, as it was before Vela compiled it");
  }
  return caveats;
}

std::optional<std::string> usual_runtime_notice(const Result& result) {
  const Plan& plan = result.plan();
  const RuntimeSpec& usual = result.platform.usual_runtime;
  const RuntimeSpec& chosen = result.platform.runtime;
  if (plan_caveat(result) || plan.is_runtime_layout || chosen.is_firmware()) {
    return std::nullopt;
  }
  const bool tiles = result.plan_facts().tiled_stages > 0 ||
                     std::any_of(plan.commands.begin(), plan.commands.end(),
                                 [](const Command& command) { return command.is_transfer(); });
  if (tiles && planner::may_tile(plan.planner) &&
      (!planner::may_tile(usual.planner) || !planner::may_tile(chosen.planner))) {
    const bool is_usual = !planner::may_tile(usual.planner);
    return fmt::format("this plan needs a runtime that tiles and moves data, which {}{} is not",
                       is_usual ? usual.name : chosen.name,
                       is_usual ? ", the chip's usual one," : "");
  }
  if (plan.planner != chosen.planner && planner::may_tile(plan.planner)) {
    return fmt::format("{} plans as {} does, and may not match this {} plan", chosen.name,
                       chosen.planner, plan.planner);
  }
  return std::nullopt;
}

}  // namespace spillway::study
