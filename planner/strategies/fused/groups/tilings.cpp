// A group's loop nests are enumerated by a depth-first branch-and-bound search over loop orders and
// tile sizes. Its state is the stack of outer loops, and its steps are these:
//  1. Choose the innermost axis, whose loop keeps its halos in line buffers.
//  2. Try that axis's tile sizes from large to small, until the visitor wants no smaller ones or
//     they have stopped helping.
//  3. Unless one of them was small enough, add an outer loop, and go back to step 2 for each of its
//     tile sizes.
// All the constants here were chosen by hand. Each trades planning time against the chance of
// missing the best nest.
#include "planner/strategies/fused/groups/tilings.h"

#include <limits>
#include <numeric>

#include "workloads/graph/analyses/precision.h"

namespace spillway::planner::fused {
namespace {

// The tile sizes to try along an axis, the largest first. They are a few even cuts, and the powers
// of two and their triples, which tend to fill an NPU's array or a core's vectors.
std::vector<int64_t> steps_for(int64_t extent, int64_t unit) {
  if (unit == no_cut) {
    return {};
  }
  constexpr int64_t max_tiles = 1 << 16;
  std::vector<int64_t> steps;
  for (const int64_t tiles : {2, 3, 4, 6, 8}) {
    steps.push_back(ceil_div(extent, tiles));
  }
  for (int64_t step = 1; step < extent; step *= 2) {
    steps.push_back(step);
    if (step >= 16 && 3 * step < extent / 2) {
      steps.push_back(3 * step);
    }
  }
  for (int64_t& step : steps) {
    step = std::min(round_up(step, unit), extent);
  }
  std::erase_if(steps, [extent](int64_t step) { return step == 0 || extent / step > max_tiles; });
  std::sort(steps.begin(), steps.end(), std::greater<>{});
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  return steps;
}

// Tiles along this axis of the space must be multiples of this, to keep 4-bit weights in whole
// bytes. Where the weights do not move in step with the space, the tiling itself has the last word.
int64_t unit_along(const FusionGroup& group, int space_axis) {
  int64_t unit = 1;
  for (const FusionGroup::Operand& operand : group.operands()) {
    if (const int axis = operand.element_bits < 8 ? operand.axis_along(space_axis) : no_axis;
        axis != no_axis && operand.shape[axis] > 1) {
      unit = std::lcm(unit, cut_unit(group.graph().tensors[operand.tensor], axis));
    }
  }
  return unit;
}

class TilingSearch {
 public:
  TilingSearch(const FusionGroup& group, const TilingVisitor& visit)
      : group_{group}, visit_{visit} {
    for (const int64_t extent : group.space().shape) {
      const std::vector<int64_t> steps = steps_for(extent, unit_along(group, size_of(axes_)));
      axes_.push_back({steps, std::vector<std::array<AxisTiling, 2>>(steps.size())});
    }
  }

  void visit_all() {
    // A softmax that is split needs the loop over the root's sum, so it has no other nests.
    if (!group_.splits_softmax()) {
      visit_(LoopNest{group_, {}}, false);
    }
    const Tensor& output = group_.graph().tensors[group_.space().tensor];
    if (volume(group_.space().shape) == 0 || output.role != TensorRole::activation) {
      return;
    }
    std::vector<int> splittable = significant_order(output);
    std::erase_if(splittable, [this](int axis) {
      return !contains(group_.root().rules.splittable_axes, axis) || axes_[axis].steps.empty();
    });
    std::vector<int> innermost = group_.splits_softmax() ? std::vector<int>{} : splittable;
    // A fused normalisation is not cut along its sum, since its second pass would have to compute
    // all of its input again.
    if (group_.summed_axis() != no_axis && group_.space().shape[group_.summed_axis()] > 1 &&
        !axes_[group_.summed_axis()].steps.empty() && (is_single() || !group_.normalises())) {
      innermost.push_back(group_.summed_axis());
    }
    for (const int axis : innermost) {
      inner_axis_ = axis;
      outer_axes_ = splittable;
      std::erase(outer_axes_, axis);
      cut_outer_axes(0);
    }
  }

 private:
  struct AxisChoices {
    std::vector<int64_t> steps;
    // For each step, its tiling as an outer loop and as the innermost. Each is made on first use.
    std::vector<std::array<AxisTiling, 2>> tilings;
  };

  [[nodiscard]] bool is_single() const { return group_.members().size() == 1; }

  const AxisTiling* tiling_of(int axis, std::size_t step, bool is_innermost) {
    AxisTiling& known = axes_[axis].tilings[step][is_innermost];
    if (known.usage.empty()) {
      known = summarise_axis(group_, {axis, axes_[axis].steps[step]},
                             is_innermost ? Halos::kept : Halos::recomputed);
    }
    return &known;
  }

  // A single operator may be cut along any axes. A longer group gets one outer loop, and outside
  // that only loops that take a short axis, such as heads or a batch, an index at a time.
  [[nodiscard]] bool may_cut_further() const {
    constexpr int64_t short_axis = 32;
    constexpr int max_outer_loops = 3;
    return size_of(outer_) < max_outer_loops &&
           (is_single() || outer_.empty() ||
            (outer_.back()->loop.step == 1 && outer_.back()->tiles <= short_axis &&
             is_batch(outer_.back())));
  }

  // Whether this loop makes no member compute anything twice.
  [[nodiscard]] bool is_batch(const AxisTiling* tiling) const {
    return std::ranges::all_of(group_.members(), [&](const FusionGroup::Member& member) {
      const AxisTiling::Usage& usage = tiling->usage[member.result];
      return usage.axis != no_axis &&
             usage.total <= group_.operands()[member.result].shape[usage.axis];
    });
  }

  // Tries the present outer loops, and then each further one from `outer_axes_[first]` on. Returns
  // true if the present ones were enough, so that the last of them needs no smaller tiles.
  bool cut_outer_axes(std::size_t first) {
    if (cut_inner_axis()) {
      return true;
    }
    for (std::size_t next = first; next < outer_axes_.size() && may_cut_further(); ++next) {
      for (std::size_t step = 0; step < axes_[outer_axes_[next]].steps.size(); ++step) {
        outer_.push_back(tiling_of(outer_axes_[next], step, false));
        const bool is_done = !outer_.back()->splits_bytes && cut_outer_axes(next + 1);
        outer_.pop_back();
        if (is_done) {
          break;
        }
      }
    }
    return false;
  }

  // Tries the innermost loop's tile sizes, and returns whether the outer loops are enough. A single
  // operator that fits only in many narrow tiles may do better with another outer loop. So may a
  // softmax in narrow blocks, since each block loads and stores all the root's sums.
  bool cut_inner_axis() {
    const int64_t efficient_step = group_.splits_softmax() ? 64 : is_single() ? 16 : 1;
    constexpr int64_t few_tiles = 8;
    constexpr int patience = 3;
    const std::vector<int64_t>& steps = axes_[inner_axis_].steps;
    bool is_done = false;
    double best = std::numeric_limits<double>::infinity();
    int no_better = 0;
    for (const int64_t& step : steps) {
      const AxisTiling* inner = tiling_of(inner_axis_, &step - steps.data(), true);
      if (inner->splits_bytes) {
        continue;
      }
      outer_.push_back(inner);
      const PruneDecision decision = visit_(LoopNest{group_, outer_}, step == steps.front());
      outer_.pop_back();
      if (decision.skips_smaller) {
        return is_done || step == steps.front();
      }
      if (decision.is_small_enough) {
        is_done = is_done || step >= efficient_step || inner->tiles <= few_tiles;
        no_better = decision.score < best ? 0 : no_better + 1;
        best = std::min(best, decision.score);
      }
      if (no_better == patience) {
        break;
      }
    }
    return is_done;
  }

  const FusionGroup& group_;
  const TilingVisitor& visit_;
  int inner_axis_ = 0;
  std::vector<int> outer_axes_;
  std::vector<const AxisTiling*> outer_;
  std::vector<AxisChoices> axes_;
};

}  // namespace

void for_each_tiling(const FusionGroup& group, const TilingVisitor& visit) {
  TilingSearch{group, visit}.visit_all();
}

}  // namespace spillway::planner::fused
