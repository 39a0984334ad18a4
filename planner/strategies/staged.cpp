// The staged planner, a greedy baseline with no fusion. From the first operator on, each stage
// takes as many operators as fit the fast pool whole. An operator that does not fit alone is tiled
// by rows of its output, as tall as fit. Every tensor that crosses between stages is spilled.
#include "planner/schedule/engine_choice.h"
#include "planner/schedule/layout/layout.h"
#include "planner/strategies/baseline.h"
#include "planner/strategies/weight_placement.h"
#include "workloads/graph/analyses/precision.h"

namespace spillway::planner {
namespace {

// Finds the largest count from 0 to `max` that `fits`, by doubling and then bisecting. Every count
// below one that fits must fit too.
template <class Fits>
int64_t largest_fitting(int64_t max, const Fits& fits) {
  int64_t good = 0;
  int64_t bad = 1;
  while (bad <= max && fits(bad)) {
    good = std::exchange(bad, 2 * bad);
  }
  for (bad = std::min(bad, max + 1); bad - good > 1;) {
    const int64_t middle = (good + bad) / 2;
    (fits(middle) ? good : bad) = middle;
  }
  return good;
}

// The axes along which a tensor can be cut into blocks of whole rows, the outermost first.
std::vector<int> row_axes(const Graph& graph, const Operator& op) {
  const Tensor& output = graph.tensors[op.outputs.front()];
  std::vector<int> axes;
  const std::vector<int> order = output.storage_order();
  for (int position = 0; position + 1 < size_of(order); ++position) {
    const int axis = order[position];
    if (output.shape[axis] <= 1) {
      continue;
    }
    if (contains(op.rules.splittable_axes, axis) && cut_unit(graph, op, axis) == 1) {
      axes.push_back(axis);
    }
    if (output.channel_axis != no_axis && position > 0) {
      break;  // An image's rows are not cut into columns.
    }
  }
  return volume(output.shape) == 0 ? std::vector<int>{} : axes;
}

class Stager {
 public:
  Stager(const Graph& graph, const Platform& platform, const PlannerOptions& options)
      : graph_{graph},
        platform_{platform},
        options_{options},
        alignment_{platform.pool(PoolKind::fast).alignment},
        state_{state_size(graph, alignment_)},
        steps_{steps_in_file_order(graph, platform, true, baseline_weights(options))},
        owners_{buffer_owners(graph, steps_)} {
    if (options.fast_io) {
      find_fast_io();
    }
    for (const Step& step : steps_) {
      smallest_tiles_.push_back(tallest_tiles(step, Bytes{0}));
    }
  }

  struct Cut {
    Schedule schedule;
    std::optional<Bytes> next_budget;  // The smallest larger budget with which a stage might grow.
  };

  // Cuts the operators into stages. Without `sizes_tiles` all tiles are the smallest, which is
  // quicker and spills the same tensors.
  [[nodiscard]] Cut cut(Bytes budget, bool sizes_tiles = true) const {
    Cut result;
    std::vector<Stage> stages;
    for (std::span<const Step> rest = steps_; !rest.empty();) {
      if (rest.front().is_direct) {
        stages.push_back({{rest.front()}});
        rest = rest.subspan(1);
        continue;
      }
      const int64_t max =
          std::ranges::find_if(rest, [](const Step& step) { return step.is_direct; }) -
          rest.begin();
      // The live bytes give a quick upper bound on the stage's length, and packing then decides.
      const auto live_fits = [&](int64_t count) { return live_need(rest.first(count)) <= budget; };
      int64_t count = largest_fitting(max, live_fits);
      std::optional<Bytes> refused;
      if (count < max) {
        refused = live_need(rest.first(count + 1));
      }
      for (; count > 0; --count) {
        const Bytes need = packed_need(rest.first(count));
        if (need <= budget) {
          break;
        }
        refused = std::min(need, refused.value_or(need));
      }
      const std::span<const Step> taken = rest.first(std::max<int64_t>(count, 1));
      stages.push_back(count > 0     ? Stage{{taken.begin(), taken.end()}}
                       : sizes_tiles ? tallest_tiles(taken.front(), budget)
                                     : smallest_tiles_[taken.front().op]);
      if (refused) {
        result.next_budget = std::min(*refused, result.next_budget.value_or(*refused));
      }
      rest = rest.subspan(taken.size());
    }
    result.schedule = spill_at_boundaries(graph_, platform_, options_, std::move(stages));
    return result;
  }

  // The budget must first hold each operator's smallest tile. It then grows until the stages are
  // long enough for their spills to fit the slow pool.
  [[nodiscard]] std::optional<Bytes> min_sram() const {
    std::optional<Bytes> budget = state_;
    for (const Stage& min : smallest_tiles_) {
      if (!min.steps.front().is_direct) {
        budget = std::max(*budget, min.depth_first ? tile_need(min) : packed_need(min.steps));
      }
    }
    while (budget) {
      const Cut attempt = cut(*budget, false);
      if (spills_fit(attempt.schedule)) {
        break;
      }
      budget = attempt.next_budget;
    }
    return budget;
  }

  // Inputs and outputs in the fast pool keep their offsets from stage to stage, so the stages may
  // not pack as tightly together as each does alone. The budget is cut by what they overflow.
  [[nodiscard]] Proposal propose_with_fast_io(Bytes pool, Bytes min_budget) const {
    // The limit was chosen by hand. Each attempt cuts all the stages again.
    constexpr int max_attempts = 8;
    Proposal smallest{cut(min_budget).schedule};
    smallest.min_sram = lay_out(graph_, platform_, smallest.schedule).peaks[PoolKind::fast];
    Bytes budget = pool;
    for (int attempt = 0;
         attempt < max_attempts && budget > min_budget && pool >= *smallest.min_sram; ++attempt) {
      Schedule schedule = cut(budget).schedule;
      const Layout layout = lay_out(graph_, platform_, schedule);
      if (layout.peaks[PoolKind::fast] <= pool && layout.fits(platform_, PoolKind::slow)) {
        return {std::move(schedule), smallest.min_sram};
      }
      budget -= std::max(layout.peaks[PoolKind::fast] - pool, budget / 32);
    }
    return smallest;
  }

 private:
  // In one stage of all the steps, the moments are the operators' numbers.
  void find_fast_io() {
    const Schedule all = spill_at_boundaries(graph_, platform_, options_, {Stage{steps_}});
    fast_io_ = residencies_in(graph_, owners_, all);
    std::erase_if(fast_io_, [&](const Residency& one) {
      const auto is_it = [&](TensorId id) { return owners_[id] == one.tensor; };
      return !all.pools[one.tensor] || (std::ranges::none_of(graph_.inputs, is_it) &&
                                        std::ranges::none_of(graph_.outputs, is_it));
    });
  }

  [[nodiscard]] bool is_fast_io(TensorId id) const {
    return std::ranges::count(fast_io_, owners_[id], &Residency::tensor) > 0;
  }

  // The inputs and outputs that lie in the fast pool during some of these steps.
  [[nodiscard]] std::vector<Block> fast_io_in(std::span<const Step> steps) const {
    std::vector<Block> blocks;
    for (const Residency& one : fast_io_) {
      const int first = std::max(one.block.first - steps.front().op, 0);
      const int last = std::min(one.block.last, steps.back().op) - steps.front().op;
      if (first <= last) {
        blocks.push_back({first, last, one.block.size});
      }
    }
    return blocks;
  }

  [[nodiscard]] bool spills_fit(const Schedule& schedule) const {
    std::vector<Residency> spills = residencies_in(graph_, owners_, schedule);
    std::erase_if(
        spills, [&](const Residency& one) { return schedule.pools[one.tensor] != PoolKind::slow; });
    const Pool& pool = platform_.pool(PoolKind::slow);
    const std::vector<Block> blocks = blocks_of(spills);
    return max_live_bytes(blocks) <= pool.size && pack(blocks, pool.alignment).peak <= pool.size;
  }

  [[nodiscard]] std::vector<Block> blocks_in(std::span<const Step> steps) const {
    std::vector<Block> blocks = fast_io_in(steps);
    for (const Residency& one : whole_residencies(graph_, owners_, steps)) {
      if (!is_fast_io(one.tensor)) {
        blocks.push_back(one.block);
      }
    }
    for (int moment = 0; moment < size_of(steps); ++moment) {
      if (const Bytes scratch = whole_scratch(graph_, steps[moment]); scratch > Bytes{0}) {
        blocks.push_back({moment, moment, scratch});
      }
    }
    for (const TensorId id :
         options_.compress ? weights_of(graph_, steps) : std::vector<TensorId>{}) {
      blocks.push_back({0, size_of(steps) - 1, graph_.tensors[id].bytes()});
    }
    return blocks;
  }

  [[nodiscard]] Bytes live_need(std::span<const Step> steps) const {
    return state_ + max_live_bytes(blocks_in(steps));
  }

  [[nodiscard]] Bytes packed_need(std::span<const Step> steps) const {
    return state_ + pack(blocks_in(steps), alignment_).peak;
  }

  [[nodiscard]] Bytes tile_need(const Stage& stage) const {
    const StageLoopNest loops{graph_, stage, [](TensorId /*id*/) { return true; }};
    const LoopNest nest = loops.nest();
    std::vector<Block> blocks = fast_io_in(stage.steps);
    for (int operand = 0; operand < nest.group().space_index(); ++operand) {
      const Tensor& tensor = nest.group().tensor_of(operand);
      if ((tensor.role == TensorRole::activation &&
           !is_fast_io(nest.group().operands()[operand].tensor)) ||
          (tensor.is_constant() && !tensor.is_folded && options_.compress)) {
        blocks.push_back({.size = window_in(stage, nest, operand).size});
      }
    }
    if (const Bytes scratch = nest.scratch_size(); scratch > Bytes{0}) {
      blocks.push_back({.size = scratch});
    }
    return state_ + pack(blocks, alignment_).peak;
  }

  // Returns the tallest tiles that fit. If none do, it returns the smallest tiles, or the whole
  // operator if that is no larger.
  [[nodiscard]] Stage tallest_tiles(const Step& step, Bytes budget) const {
    // This cap was chosen by hand, to keep the plan of a very long axis within the limit on
    // commands.
    constexpr int64_t max_tiles_along_axis = 1 << 16;
    const Operator& op = graph_.operators[step.op];
    const Tensor& output = graph_.tensors[op.outputs.front()];
    Stage stage{{step}, DepthFirst{}, baseline_weights(options_)};
    std::vector<Loop>& loops = stage.depth_first->loops;
    for (const int axis :
         step.is_alias || step.is_direct ? std::vector<int>{} : row_axes(graph_, op)) {
      const int64_t unit = ceil_div(output.shape[axis], max_tiles_along_axis);
      Loop& loop = loops.emplace_back(Loop{axis});
      const int64_t units =
          largest_fitting((output.shape[axis] - 1) / unit, [&](int64_t candidate) {
            loop.step = candidate * unit;
            return tile_need(stage) <= budget;
          });
      loop.step = std::max<int64_t>(units, 1) * unit;
      if (units > 0) {
        return stage;
      }
    }
    return !loops.empty() && tile_need(stage) < packed_need(stage.steps) ? stage : Stage{{step}};
  }

  const Graph& graph_;
  const Platform& platform_;
  const PlannerOptions& options_;
  Bytes alignment_;
  Bytes state_;
  std::vector<Step> steps_;
  std::vector<TensorId> owners_;
  std::vector<Residency> fast_io_;     // The inputs and outputs, if they lie in the fast pool.
  std::vector<Stage> smallest_tiles_;  // By operator.
};

}  // namespace

Proposal propose_staged(const Graph& graph, const Platform& platform,
                        const PlannerOptions& options) {
  if (!platform.has_pool(PoolKind::slow)) {
    // With nowhere to spill, neither stages nor tiles free anything.
    return propose_one_stage(graph, platform, options, true);
  }
  const Stager stager{graph, platform, options};
  const Bytes pool = platform.pool_size(PoolKind::fast);
  const std::optional<Bytes> min_sram = stager.min_sram();
  Proposal proposal = options.fast_io && min_sram ? stager.propose_with_fast_io(pool, *min_sram)
                                                  : Proposal{stager.cut(pool).schedule, min_sram};
  place_weights(graph, platform, proposal.schedule);
  return proposal;
}

}  // namespace spillway::planner
