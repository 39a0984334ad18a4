#include "planner/schedule/weight_parts.h"

#include <algorithm>
#include <numeric>

#include "planner/schedule/engine_choice.h"
#include "workloads/graph/analyses/precision.h"

namespace spillway::planner {
namespace {

bool sums_in_parts(const Graph& graph, const Stage& stage) {
  const Operator& root = graph.operators[stage.steps.back().op];
  const int rank = graph.tensors[root.outputs.front()].rank();
  return stage.depth_first && root.rules.accumulation &&
         std::ranges::any_of(stage.depth_first->loops, [&](const Loop& loop) {
           return loop.axis >= rank || contains(root.rules.accumulation->shared_axes, loop.axis);
         });
}

}  // namespace

WeightReaders::WeightReaders(const Graph& graph, const Schedule& schedule)
    : graph_{graph},
      stages_{schedule.stages},
      readers_(graph.tensors.size()),
      has_views_(graph.tensors.size()) {
  const std::vector<TensorId> roots = storage_roots(graph);
  for (TensorId id = 0; id < size_of(roots); ++id) {
    has_views_[roots[id]] = has_views_[roots[id]] || roots[id] != id;
  }
  for (const TensorId id : graph.outputs) {
    has_views_[roots[id]] = true;
  }
  for (int stage = 0; stage < size_of(stages_); ++stage) {
    for (const Step& step : stages_[stage].steps) {
      const std::vector<TensorId>& inputs = graph.operators[step.op].inputs;
      for (int position = 0; position < size_of(inputs); ++position) {
        if (const Tensor& input = graph.tensors[inputs[position]];
            input.is_constant() && !input.is_folded) {
          readers_[roots[inputs[position]]].push_back({stage, &step, position});
        }
      }
    }
  }
}

// An operator that reads across a cut in place becomes one command for each side. Commands that add
// to the same sums cannot be divided, so there the cut must fall between two tiles. This returns 0
// if there can be no cut.
int64_t WeightReaders::unit_in_place(const Reader& reader, int axis) const {
  const Stage& stage = stages_[reader.stage];
  const Operator& op = graph_.operators[reader.step->op];
  const AxisMap& map = op.rules.inputs[reader.position][axis];
  if (map != same_as(map.output_axis) || !contains(op.rules.splittable_axes, map.output_axis) ||
      !can_be_shared(graph_, op)) {
    return 0;
  }
  if (!sums_in_parts(graph_, stage)) {
    return cut_unit(graph_, op, map.output_axis);
  }
  const std::vector<Loop>& loops = stage.depth_first->loops;
  const auto loop = std::ranges::find(loops, map.output_axis, &Loop::axis);
  return reader.step == &stage.steps.back() && loop != loops.end() ? loop->step : 0;
}

std::optional<WeightCut> WeightReaders::cut_along(TensorId id, int axis) const {
  const Tensor& tensor = graph_.tensors[id];
  if (has_views_[id] || tensor.shape[axis] < 2) {
    return std::nullopt;
  }
  int64_t unit = cut_unit(tensor, axis);
  for (const Reader& reader : readers_[id]) {
    if (reader.step->is_alias) {
      return std::nullopt;
    }
    if (stages_[reader.stage].weights == WeightUse::in_place) {
      const int64_t own = std::min(unit_in_place(reader, axis), tensor.shape[axis]);
      unit = std::min(std::lcm(unit, own), tensor.shape[axis]);
    }
  }
  return unit > 0 && unit < tensor.shape[axis] ? std::optional{WeightCut{axis, unit}}
                                               : std::nullopt;
}

std::optional<WeightCut> WeightReaders::best_cut(TensorId id) const {
  for (const int axis : significant_order(graph_.tensors[id])) {
    if (const std::optional<WeightCut> cut = cut_along(id, axis)) {
      return cut;
    }
  }
  return std::nullopt;
}

bool WeightReaders::can_read_from(TensorId id, const Platform& platform, PoolKind pool) const {
  const auto reaches = [&](int engine) { return platform.engines[engine].reaches(pool); };
  return !readers_[id].empty() && std::ranges::all_of(readers_[id], [&](const Reader& reader) {
    return !reader.step->is_alias &&
           (stages_[reader.stage].weights != WeightUse::in_place ||
            std::ranges::all_of(reader.step->engine_set.engines, reaches));
  });
}

Range parts_of(const Schedule& schedule, TensorId id) {
  const std::vector<WeightPart>& parts = schedule.weight_parts;
  const auto first = std::ranges::find(parts, id, &WeightPart::tensor);
  const auto last =
      std::find_if(first, parts.end(), [id](const WeightPart& part) { return part.tensor != id; });
  return {first - parts.begin(), last - parts.begin()};
}

int cut_axis(const Tensor& tensor, const Box& region) {
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (region[axis].size() < tensor.shape[axis]) {
      return axis;
    }
  }
  return no_axis;
}

}  // namespace spillway::planner
