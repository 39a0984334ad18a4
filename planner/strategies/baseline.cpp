#include "planner/strategies/baseline.h"

#include "planner/schedule/engine_choice.h"
#include "planner/schedule/layout/layout.h"
#include "planner/strategies/weight_placement.h"

namespace spillway::planner {

bool is_streamed(const Graph& graph, const PlannerOptions& options, TensorId input) {
  if (!options.stream_input) {
    return false;
  }
  const std::vector<TensorId> roots = storage_roots(graph);
  return std::ranges::none_of(graph.outputs,
                              [&](TensorId output) { return roots[output] == input; });
}

Schedule spill_at_boundaries(const Graph& graph, const Platform& platform,
                             const PlannerOptions& options, std::vector<Stage> stages) {
  Schedule schedule{.stages = std::move(stages),
                    .pools = {graph.tensors.size(), PoolKind::fast},
                    .packs_weights = options.compress,
                    .fast_io = options.fast_io};
  const PoolKind spill_pool = platform.spill_pool();
  const std::vector<TensorId> owners = buffer_owners(graph, all_steps(schedule));
  std::vector<bool> seen(graph.tensors.size());
  for (Stage& stage : schedule.stages) {
    const bool is_direct = !stage.steps.empty() && stage.steps.front().is_direct;
    stage.weights = is_direct ? WeightUse::in_place : baseline_weights(options);
    for (const Residency& residency : whole_residencies(graph, owners, stage.steps)) {
      if (seen[residency.tensor] || stage.depth_first || is_direct) {
        schedule.pools[residency.tensor] = spill_pool;
      }
      seen[residency.tensor] = true;
    }
  }
  const PoolKind io_pool = platform.io_pool(options.fast_io);
  for (const TensorId id : graph.outputs) {
    schedule.pools[owners[id]] = io_pool;
  }
  for (const TensorId id : graph.inputs) {
    schedule.pools[id] = is_streamed(graph, options, id) ? std::nullopt : std::optional{io_pool};
  }
  return schedule;
}

Proposal propose_one_stage(const Graph& graph, const Platform& platform,
                           const PlannerOptions& options, bool alias_views) {
  std::vector<Stage> stages(1);
  for (const Step& step :
       steps_in_file_order(graph, platform, alias_views, baseline_weights(options))) {
    if (!stages.back().steps.empty() && (step.is_direct || stages.back().steps.back().is_direct)) {
      stages.emplace_back();
    }
    stages.back().steps.push_back(step);
  }
  Proposal proposal{spill_at_boundaries(graph, platform, options, std::move(stages))};
  const Layout layout = lay_out(graph, platform, proposal.schedule);
  if (layout.fits(platform, PoolKind::slow)) {
    proposal.min_sram = layout.peaks[PoolKind::fast];
  }
  place_weights(graph, platform, proposal.schedule);
  return proposal;
}

}  // namespace spillway::planner
