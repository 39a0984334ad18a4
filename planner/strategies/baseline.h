// What the two baseline planners, `staged` and `untiled`, have in common.
#pragma once

#include "planner/strategies/planners.h"

namespace spillway::planner {

// An input that is also an output has to be kept, so it is not streamed.
bool is_streamed(const Graph& graph, const PlannerOptions& options, TensorId input);

// The baselines unpack all the weights of a stage before it, and otherwise read them in place.
inline WeightUse baseline_weights(const PlannerOptions& options) {
  return options.compress ? WeightUse::resident : WeightUse::in_place;
}

// Makes a schedule of a baseline's stages. The slow pool, if there is one, gets every tensor that
// crosses between stages or belongs to a tiled one, and by default the model's inputs and outputs.
Schedule spill_at_boundaries(const Graph& graph, const Platform& platform,
                             const PlannerOptions& options, std::vector<Stage> stages);

// Puts all the operators in one stage, except that each direct step gets a stage of its own.
Proposal propose_one_stage(const Graph& graph, const Platform& platform,
                           const PlannerOptions& options, bool alias_views);

}  // namespace spillway::planner
