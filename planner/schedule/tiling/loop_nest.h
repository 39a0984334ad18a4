// Counts and sizes the pieces of a fusion group's operands inside a nest of loops. Planners size
// their choices with it and the lowering follows it, so the two always agree.
#pragma once

#include "planner/schedule/tiling/axis_tiling.h"

namespace spillway::planner {

// The room in the fast pool through which an operand's pieces pass.
struct Window {
  Bytes size;  // Each slot has this size.
  int slots = 1;
  int64_t ring = 0;  // The length of the line buffer, or 0 if it is none.

  [[nodiscard]] Bytes total(Bytes alignment) const { return round_up(size, alignment) * slots; }
};

// A view of a group and its loops, which owns neither.
class LoopNest {
 public:
  // The outermost loop comes first.
  LoopNest(const FusionGroup& group, std::span<const AxisTiling* const> tilings)
      : group_{group}, tilings_{tilings} {}

  [[nodiscard]] const FusionGroup& group() const { return group_; }
  [[nodiscard]] std::span<const AxisTiling* const> tilings() const { return tilings_; }

  // Whether the innermost loop cuts up what the root sums over.
  [[nodiscard]] bool accumulates() const;
  // Whether the innermost loop runs twice: first to gather the statistics of a normalisation, which
  // is the root or the group's softmax, and then to apply them.
  [[nodiscard]] bool has_two_passes() const;
  // Whether the first of the two passes reads this operand.
  [[nodiscard]] bool feeds_sums(int operand) const;
  [[nodiscard]] Bytes sums_size() const;
  // The room for what a softmax that is split remembers of its rows.
  [[nodiscard]] Bytes statistics_size() const;
  // The scratch that any member needs for its largest tile, if the runtime keeps that in the pool.
  [[nodiscard]] Bytes scratch_size() const;

  // The innermost loop that the operand follows, or -1. The operand gets a new piece whenever that
  // loop, or one outside it, moves on.
  [[nodiscard]] int level(int operand) const {
    int level = size_of(tilings_) - 1;
    while (level >= 0 && tilings_[level]->usage[operand].axis == no_axis) {
      --level;
    }
    return level;
  }
  [[nodiscard]] bool follows_innermost(int operand) const {
    return !tilings_.empty() && tilings_.back()->usage[operand].axis != no_axis;
  }
  // How often all the operand's pieces are made again, for the outer loops that it does not follow
  // and for a second pass. The next two count these repeats in.
  [[nodiscard]] int64_t repeats(int operand) const;
  [[nodiscard]] int64_t pieces(int operand) const;
  [[nodiscard]] Bytes bytes_in_pieces(int operand) const;
  [[nodiscard]] Shape largest_piece(int operand) const;

  [[nodiscard]] bool leaves_whole(int operand) const { return level(operand) < 0; }

  // With `is_doubled`, the window has room for the next piece to be copied while this one is in
  // use.
  [[nodiscard]] Window window(int operand, bool is_doubled) const;

 private:
  const FusionGroup& group_;
  std::span<const AxisTiling* const> tilings_;
};

// Owns the group and the tilings of a depth-first stage.
class StageLoopNest {
 public:
  StageLoopNest(const Graph& graph, const Stage& stage,
                const std::function<bool(TensorId)>& is_exported);
  StageLoopNest(const StageLoopNest&) = delete;
  StageLoopNest& operator=(const StageLoopNest&) = delete;

  [[nodiscard]] LoopNest nest() const { return {group_, pointers_}; }

 private:
  FusionGroup group_;
  std::vector<AxisTiling> tilings_;
  std::vector<const AxisTiling*> pointers_;
};

}  // namespace spillway::planner
