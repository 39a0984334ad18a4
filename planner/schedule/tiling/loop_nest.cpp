#include "planner/schedule/tiling/loop_nest.h"

#include "planner/plan/firmware/scratch.h"
#include "workloads/graph/analyses/online_softmax.h"

namespace spillway::planner {
namespace {

std::vector<OperatorId> operators_of(const Stage& stage) {
  std::vector<OperatorId> operators;
  operators.reserve(stage.steps.size());
  for (const Step& step : stage.steps) {
    operators.push_back(step.op);
  }
  return operators;
}

// Multiplies over an operand's axes. An axis that a loop cuts gives its `measure`, and any other
// gives the extent that is needed of it.
template <class Measure>
int64_t product_over_axes(const LoopNest& nest, int operand, const Measure& measure) {
  const Box& needed = nest.group().operands()[operand].needed;
  int64_t product = 1;
  unsigned cut_axes = 0;
  for (const AxisTiling* tiling : nest.tilings()) {
    if (const AxisTiling::Usage& usage = tiling->usage[operand]; usage.axis != no_axis) {
      product = checked_mul(product, measure(usage));
      cut_axes |= 1U << usage.axis;
    }
  }
  for (int axis = 0; axis < size_of(needed); ++axis) {
    product = checked_mul(product, (cut_axes >> axis & 1) != 0 ? 1 : needed[axis].size());
  }
  return product;
}

}  // namespace

bool LoopNest::accumulates() const {
  return !tilings_.empty() && tilings_.back()->loop.axis == group_.summed_axis();
}

bool LoopNest::has_two_passes() const {
  return accumulates() && (group_.normalises() || group_.softmax_form() == SoftmaxForm::two_passes);
}

bool LoopNest::feeds_sums(int operand) const {
  if (group_.splits_softmax()) {
    return group_.operands()[operand].feeds_softmax;
  }
  const FusionGroup::Member& root = group_.members().back();
  return operand == root.result || operand <= root.edges.front().operand;
}

Bytes LoopNest::sums_size() const {
  if (!accumulates()) {
    return {};
  }
  Box tile = group_.graph().whole_output(group_.root());
  for (const AxisTiling* tiling : tilings_) {
    if (tiling != tilings_.back()) {
      tile[tiling->loop.axis].end = tiling->usage.back().largest;
    }
  }
  return spillway::sums_size(group_.graph(), group_.root(), std::move(tile));
}

Bytes LoopNest::statistics_size() const {
  if (!group_.splits_softmax()) {
    return {};
  }
  const FusionGroup::Member& softmax = group_.members()[group_.softmax()];
  const Operator& op = group_.graph().operators[softmax.op];
  const Box block = whole(largest_piece(softmax.result));
  return group_.softmax_form() == SoftmaxForm::online
             ? spillway::statistics_size(
                   statistics_region(block, op.rules.accumulation->cut_axis(0)))
             : spillway::sums_size(group_.graph(), op, block);
}

Bytes LoopNest::scratch_size() const {
  const Graph& graph = group_.graph();
  Bytes size;
  for (const FusionGroup::Member& member : group_.members()) {
    if (!graph.operators[member.op].rules.scratch) {
      continue;
    }
    const Shape piece = largest_piece(member.result);
    Command tile{.kind = CommandKind::compute, .op = member.op, .region = whole(piece)};
    tile.region.resize(group_.tensor_of(member.result).rank());
    if (&member == &group_.members().back() && accumulates()) {
      tile.kind = CommandKind::finish;
      size = std::max(size, scratch_needed(graph, tile));
      tile.kind = CommandKind::accumulate;
      tile.part = {0, piece[group_.summed_axis()]};
      if (group_.normalises()) {
        tile.region[group_.summed_axis()] = group_.space().needed[group_.summed_axis()];
      }
    }
    size = std::max(size, scratch_needed(graph, tile));
  }
  return size;
}

int64_t LoopNest::repeats(int operand) const {
  const bool is_in_both_passes =
      has_two_passes() && follows_innermost(operand) && feeds_sums(operand);
  int64_t repeats = is_in_both_passes ? 2 : 1;
  for (int outer = level(operand) - 1; outer >= 0; --outer) {
    if (tilings_[outer]->usage[operand].axis == no_axis) {
      repeats = checked_mul(repeats, tilings_[outer]->tiles);
    }
  }
  return repeats;
}

int64_t LoopNest::pieces(int operand) const {
  int64_t pieces = repeats(operand);
  for (const AxisTiling* tiling : tilings_) {
    pieces = checked_mul(pieces,
                         tiling->usage[operand].axis == no_axis ? 1 : tiling->usage[operand].count);
  }
  return pieces;
}

Bytes LoopNest::bytes_in_pieces(int operand) const {
  const int64_t elements =
      product_over_axes(*this, operand, [](const AxisTiling::Usage& usage) { return usage.total; });
  return group_.tensor_of(operand).room_for(checked_mul(repeats(operand), elements));
}

Shape LoopNest::largest_piece(int operand) const {
  Shape shape = extents(group_.operands()[operand].needed);
  for (const AxisTiling* tiling : tilings_) {
    if (const AxisTiling::Usage& usage = tiling->usage[operand]; usage.axis != no_axis) {
      shape[usage.axis] = usage.largest;
    }
  }
  return shape;
}

Window LoopNest::window(int operand, bool is_doubled) const {
  Window window;
  if (follows_innermost(operand)) {
    const AxisTiling::Usage& usage = tilings_.back()->usage[operand];
    window.ring =
        usage.ring > 0 ? std::min(usage.ring + (is_doubled ? usage.largest : 0), usage.total) : 0;
    window.slots = is_doubled && usage.ring == 0 && pieces(operand) > 1 ? 2 : 1;
  }
  const int64_t held = product_over_axes(*this, operand, [&window](const AxisTiling::Usage& usage) {
    return usage.ring > 0 ? window.ring : usage.largest;
  });
  const Tensor& tensor = group_.tensor_of(operand);
  window.size =
      tensor.encoding
          ? tensor.room_for(held)
          : Bytes{ceil_div(checked_mul(held, group_.operands()[operand].element_bits), 8)};
  return window;
}

StageLoopNest::StageLoopNest(const Graph& graph, const Stage& stage,
                             const std::function<bool(TensorId)>& is_exported)
    : group_{graph, operators_of(stage), is_exported} {
  group_.set_softmax_form(stage.depth_first->softmax);
  const std::vector<Loop>& loops = stage.depth_first->loops;
  tilings_.reserve(loops.size());  // The pointers must stay valid.
  for (const Loop& loop : loops) {
    const Halos halos = &loop == &loops.back() ? stage.depth_first->halos : Halos::recomputed;
    pointers_.push_back(&tilings_.emplace_back(tile_axis(group_, loop, halos)));
  }
}

}  // namespace spillway::planner
