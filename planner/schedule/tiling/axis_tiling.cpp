// An axis is tiled by one of two algorithms, known in the literature as overlapped tiling and as
// line buffering (or the sliding window). The state of both is how far each operand has been
// produced.
//
// Overlapped tiling traces each tile of the space back through the members' footprints. Each
// operand gets one piece for each tile, which may be empty and may overlap the one before.
//
// Line buffering is driven by demand. To produce an operand up to some index, it first produces
// what that piece needs of each source, recursively. So no index is made twice, and each is made as
// late as it can be. The line buffer's length is the greatest distance between the oldest index
// that is still read and the newest that has been made.
#include "planner/schedule/tiling/axis_tiling.h"

#include <absl/container/inlined_vector.h>

#include "workloads/graph/analyses/precision.h"

namespace spillway::planner {
namespace {

using Role = FusionGroup::Operand::Role;

Range joined(Range first, Range second) {
  if (first.size() == 0 || second.size() == 0) {
    return first.size() == 0 ? second : first;
  }
  return {std::min(first.begin, second.begin), std::max(first.end, second.end)};
}

class AxisTiler {
 public:
  AxisTiler(const FusionGroup& group, Loop loop, bool lists_pieces)
      : group_{group},
        lists_pieces_{lists_pieces},
        space_{group.space_index()},
        extent_{group.space().shape[loop.axis]},
        tiling_{.loop = loop, .tiles = ceil_div(extent_, loop.step)},
        states_(group.operands().size()) {
    tiling_.usage.reserve(states_.size());
    for (const FusionGroup::Operand& operand : group.operands()) {
      const int axis = operand.axis_along(loop.axis);
      State& state = states_[tiling_.usage.size()];
      tiling_.usage.push_back({.axis = axis});
      if (axis != no_axis) {
        state.extent = operand.shape[axis];
        state.produced = operand.needed[axis].begin;
        if (operand.element_bits < 8) {
          state.cut_unit = cut_unit(group.graph().tensors[operand.tensor], axis);
        }
      }
    }
    link_operands();
  }

  AxisTiling tile(Halos halos) && {
    halos == Halos::recomputed ? overlap_tiles() : buffer_lines(halos == Halos::kept_except_inputs);
    for (int operand = 0; operand <= space_; ++operand) {
      summarise(states_[operand], tiling_.usage[operand]);
      // A line buffer could wrap round inside a byte.
      tiling_.splits_bytes |= states_[operand].cut_unit != 1 && tiling_.usage[operand].ring > 0;
    }
    return std::move(tiling_);
  }

 private:
  // An operand that follows the loop through its reader, and the reader's footprint on it.
  struct Link {
    int operand;
    const AxisMap* map;
  };

  struct State {
    absl::InlinedVector<Link, 3> links;
    int64_t extent = 0;
    int64_t cut_unit = 1;
    int64_t max_at_once = 0;  // The largest piece that line buffering may make.
    int64_t produced = 0;     // All the indices before this have been made.
    int64_t latest_begin = 0;
    int64_t span = 0;           // The most indices that had to be held at once.
    bool spans_pieces = false;  // Some read began before the latest piece.
    absl::InlinedVector<AxisTiling::Size, 4> sizes;  // They are in the order of first occurrence.
  };

  void overlap_tiles() {
    std::vector<Range> ranges(states_.size());
    for (int64_t begin = 0; begin < extent_; begin += tiling_.loop.step) {
      trace_tile(begin, ranges);
      for (int operand = 0; operand <= space_; ++operand) {
        if (tiling_.usage[operand].axis != no_axis) {
          add_piece(operand, ranges[operand]);
        }
      }
    }
  }

  void buffer_lines(bool reloads_inputs) {
    std::vector<Range> ranges(reloads_inputs ? states_.size() : 0);
    for (int64_t begin = 0; reloads_inputs && begin < extent_; begin += tiling_.loop.step) {
      trace_tile(begin, ranges);
      for (int operand = 0; operand < space_; ++operand) {
        if (tiling_.usage[operand].axis != no_axis &&
            group_.operands()[operand].role == Role::input) {
          add_piece(operand, ranges[operand]);
        }
      }
      produce_up_to(space_, ranges.back().end);
    }
    produce_up_to(space_, extent_);
    for (int operand = space_; operand >= 0; --operand) {
      if (group_.operands()[operand].is_made_here()) {
        produce_up_to(operand, states_[operand].extent);
      }
    }
  }

  static void summarise(const State& state, AxisTiling::Usage& usage) {
    usage.ring = state.spans_pieces ? std::max(state.span, usage.largest) : 0;
    for (const AxisTiling::Size& size : state.sizes) {
      usage.sizes[0] = size.count > usage.sizes[0].count ? size : usage.sizes[0];
    }
    if (const int64_t others = usage.count - usage.sizes[0].count; others > 0) {
      const int64_t rest = usage.total - usage.sizes[0].size * usage.sizes[0].count;
      usage.sizes[1] = {(rest + others / 2) / others, others};
    }
  }

  // Each operator makes at most the loop's step at a time, so that a stride late in the group does
  // not multiply the line buffers before it. But a reshape can turn one index into very many, and
  // there the pieces must grow with it. The limit between the two cases was chosen by hand.
  void link_operands() {
    constexpr int64_t longest_stride = 4;
    states_.back().max_at_once = tiling_.loop.step;
    for (auto member = group_.members().rbegin(); member != group_.members().rend(); ++member) {
      State& reader = states_[member->result];
      for (const FusionGroup::Edge& edge : member->edges) {
        const int axis = tiling_.usage[edge.operand].axis;
        if (axis == no_axis) {
          continue;
        }
        const AxisMap& map = edge.footprint[axis];
        reader.links.push_back({edge.operand, &map});
        State& state = states_[edge.operand];
        const int64_t stride = map.divisor > 1 ? map.step / map.divisor : map.step;
        const int64_t max = group_.operands()[edge.operand].role != Role::intermediate
                                ? state.extent
                            : stride > longest_stride ? checked_mul(reader.max_at_once, stride)
                                                      : reader.max_at_once;
        state.max_at_once = std::max(state.max_at_once, std::min(max, state.extent));
      }
    }
  }

  // Sets `ranges` to what the tile that starts at `begin` needs of each operand, if it keeps no
  // halos. An operand that is made here also gets the indices that a stride has passed over.
  void trace_tile(int64_t begin, std::vector<Range>& ranges) const {
    std::ranges::fill(ranges, Range{});
    ranges.back() = {begin, std::min(begin + tiling_.loop.step, extent_)};
    for (int operand = space_; operand >= 0; --operand) {
      const State& state = states_[operand];
      Range& range = ranges[operand];
      if (group_.operands()[operand].is_made_here()) {
        const int64_t end = ranges.back().end == extent_ ? state.extent
                            : range.size() > 0           ? range.end
                                                         : 0;
        range = joined(range, {state.produced, std::max(end, state.produced)});
      }
      for (const Link& link : state.links) {
        ranges[link.operand] = joined(ranges[link.operand], needed(link, range));
      }
    }
  }

  [[nodiscard]] Range needed(const Link& link, Range range) const {
    return range_needed(*link.map, states_[link.operand].extent, range);
  }

  void produce_up_to(int operand, int64_t end) {
    for (const State& state = states_[operand]; state.produced < end;) {
      const Range piece{state.produced, std::min(end, state.produced + state.max_at_once)};
      for (const Link& link : state.links) {
        if (const Range range = needed(link, piece); range.size() > 0) {
          produce_up_to(link.operand, range.end);
        }
      }
      for (const Link& link : state.links) {
        if (const Range range = needed(link, piece); range.size() > 0) {
          State& source = states_[link.operand];
          source.span = std::max(source.span, source.produced - range.begin);
          source.spans_pieces = source.spans_pieces || range.begin < source.latest_begin;
        }
      }
      add_piece(operand, piece);
    }
  }

  static bool splits_a_byte(const State& state, int64_t cut) {
    return cut > 0 && cut < state.extent && (state.cut_unit == no_cut || cut % state.cut_unit != 0);
  }

  void add_piece(int operand, Range range) {
    State& state = states_[operand];
    if (lists_pieces_) {
      tiling_.pieces.push_back({operand, range, std::max(state.produced, range.begin)});
    }
    if (range.size() == 0) {
      return;
    }
    if (state.cut_unit != 1) {
      tiling_.splits_bytes |= splits_a_byte(state, range.begin) || splits_a_byte(state, range.end);
    }
    state.produced = std::max(state.produced, range.end);
    state.latest_begin = range.begin;
    AxisTiling::Usage& usage = tiling_.usage[operand];
    ++usage.count;
    usage.total += range.size();
    usage.largest = std::max(usage.largest, range.size());
    // Most pieces have the size of the one before, so the search starts from the end.
    const auto known =
        std::find_if(state.sizes.rbegin(), state.sizes.rend(),
                     [range](AxisTiling::Size one) { return one.size == range.size(); });
    if (known != state.sizes.rend()) {
      ++known->count;
    } else {
      state.sizes.push_back({range.size(), 1});
    }
  }

  const FusionGroup& group_;
  bool lists_pieces_;
  int space_;
  int64_t extent_;
  AxisTiling tiling_;
  std::vector<State> states_;
};

}  // namespace

AxisTiling tile_axis(const FusionGroup& group, Loop loop, Halos halos) {
  return AxisTiler{group, loop, true}.tile(halos);
}

AxisTiling summarise_axis(const FusionGroup& group, Loop loop, Halos halos) {
  return AxisTiler{group, loop, false}.tile(halos);
}

}  // namespace spillway::planner
