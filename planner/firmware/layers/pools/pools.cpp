// Pools and reductions. This file tells a kernel where the values behind each result lie, and
// combining.h tells it what to make of them.
#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "planner/firmware/layers/elementwise/operands.h"
#include "planner/firmware/layers/families.h"
#include "planner/firmware/layers/parameters.h"
#include "planner/firmware/layers/pools/combining.h"
#include "workloads/ops/operator_def.h"
#include "workloads/ops/reductions/reductions.h"

namespace spillway::firmware {

namespace {

Parameters walk_and_combiner(Words walk, const Combiner& combiner) {
  const int64_t size = size_of(walk) + combiner.parameters.size;
  return {size,
          [walk = std::move(walk), rest = combiner.parameters.make](const Graph& with_scales) {
            Words words = walk;
            append(words, rest(with_scales));
            return words;
          }};
}

// The index at which the padding ends along a spatial axis. With `ceil_mode` a window may reach
// further, and what lies there never counts.
int64_t end_of_padding(const Graph& graph, const Operator& op, int axis, int role) {
  const int64_t extent = graph.tensors[op.inputs.front()].shape[axis];
  if (op.attributes.get(attr::padding).starts_with("same")) {
    const AxisMap& map = op.rules.inputs.front()[axis];
    return std::max(extent, (ceil_div(extent, map.step) - 1) * map.step + map.high + 1);
  }
  const Shape pads = op.attributes.get(attr::pads);
  return extent + (pads.empty() ? 0 : pads[pads.size() / 2 + role]);
}

KernelUse sliding_pool_use(const Graph& graph, const Operator& op, Combination combination) {
  const Axes axes = image_axes_of(graph, op);
  const Shape kernel = op.attributes.get(attr::kernel);
  const Combiner combiner =
      combiner_for(op, reference_context(graph, op), combination, volume(kernel), true);
  Words pool = window_words(graph, op, kernel);
  for (const int role : {0, 1}) {
    const bool counts = op.attributes.get(attr::count_include_pad) && axes[role] != no_axis;
    pool.push_back(counts ? integer_word(end_of_padding(graph, op, axes[role], role)) : 0);
  }
  KernelUse use;
  use.kernel = combiner.pool_kernel;
  use.parameters = walk_and_combiner(std::move(pool), combiner);
  use.traversal = Traversal::fixed;
  use.axes = axes;
  use.inputs.push_back({0, op.rules.inputs.front(), axes, true});
  return use;
}

// Reduced axes that lie next to each other, so that one stride leads through them all.
struct ReducedRun {
  int axis = no_axis;  // The innermost.
  int64_t extent = 1;  // It leaves out the axis that is cut into parts.
  bool is_cut = false;
  bool is_joined = false;
};

// The axis that is cut is not held whole, so no run goes on outwards from it.
std::vector<ReducedRun> reduced_runs(const Tensor& input, const std::vector<int>& reduced,
                                     int cut) {
  std::vector<ReducedRun> runs;
  const std::vector<int> order = significant_order(input);
  bool is_open = false;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    if (!contains(reduced, *axis)) {
      is_open = false;
      continue;
    }
    ReducedRun& run = is_open ? runs.back() : runs.emplace_back(ReducedRun{*axis});
    run.is_joined = is_open;
    run.is_cut = *axis == cut;
    run.extent *= run.is_cut ? 1 : input.shape[*axis];
    is_open = !run.is_cut;
  }
  // The second run becomes the kernel's rows. Those may lie in a ring, so they must be one axis.
  if (runs.size() == 2 && runs.back().is_joined) {
    std::swap(runs.front(), runs.back());
  }
  if (runs.size() > 2 || (runs.size() == 2 && runs.back().is_joined)) {
    reject("the axes that it reduces lie too far apart for the kernels' two loops");
  }
  return runs;
}

KernelUse reduction_use(const Graph& graph, const Operator& op, Combination combination) {
  const ops::KernelContext context = reference_context(graph, op);
  const Tensor& input = context.inputs[0];
  const std::vector<int> reduced = ops::reduced_axes(context);
  const int cut = reduced.empty() ? no_axis : ops::longest_axis(input.shape, reduced);
  std::vector<ReducedRun> runs = reduced_runs(input, reduced, cut);
  runs.resize(2);

  // The innermost axis that is kept gives the channels, and the next the rows if those are free.
  std::vector<int> kept = significant_order(input);
  std::erase_if(kept, [&reduced](int axis) { return contains(reduced, axis); });
  Axes own{runs[1].axis, runs[0].axis, no_axis};
  KernelUse use;
  for (const int role : {2, 0}) {
    if (own[role] == no_axis && !kept.empty()) {
      own[role] = kept.back();
      use.axes[role] = op.rules.inputs.front()[kept.back()].output_axis;
      kept.pop_back();
    }
  }

  use.depth = cut == no_axis ? 1 : input.shape[cut];
  const int64_t values = use.depth * runs[0].extent * runs[1].extent;
  const Combiner combiner = combiner_for(op, context, combination, values, false);
  use.kernel = combiner.reduction_kernel;
  use.accumulate = use.kernel + "_accumulate";
  use.finish = use.kernel + "_finish";
  use.parameters =
      walk_and_combiner(integer_words({runs[1].extent, runs[0].extent, runs[1].is_cut ? 1 : 0,
                                       values, combiner.divides ? values : 1}),
                        combiner);
  use.traversal = Traversal::fixed;
  use.inputs.push_back({0, op.rules.inputs.front(), own});
  return use;
}

}  // namespace

std::optional<Layer> pool_layer(const Graph& graph, const Operator& op) {
  static const std::map<std::string, Combination> combinations{
      {"max_pool", Combination::largest},        {"average_pool", Combination::average},
      {"global_max_pool", Combination::largest}, {"global_average_pool", Combination::average},
      {"reduce_mean", Combination::average},     {"reduce_sum", Combination::sum},
      {"reduce_max", Combination::largest},      {"reduce_min", Combination::smallest}};
  const auto found = combinations.find(op.def->name);
  if (found == combinations.end()) {
    return std::nullopt;
  }
  // An average pool whose window is the whole image can accumulate, and is a reduction.
  const bool slides = op.def->category == ops::Category::pool && !op.rules.accumulation;
  Layer layer;
  layer.uses.push_back(slides ? sliding_pool_use(graph, op, found->second)
                              : reduction_use(graph, op, found->second));
  return layer;
}

}  // namespace spillway::firmware
