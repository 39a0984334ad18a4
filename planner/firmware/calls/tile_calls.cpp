// A region becomes one call if it has no more axes than the kernel, and passes the end of no ring
// that the kernel cannot follow. Otherwise it is cut, and each part is tried again.
#include "planner/firmware/calls/tile_calls.h"

namespace spillway::firmware {

namespace {

constexpr int row_role = 0;
constexpr int column_role = 1;
constexpr int channel_role = 2;

// One of a call's axes. It may stand for several of the tile's, which lie evenly in every view.
struct Dimension {
  int axis = no_axis;  // The innermost of those.
  int64_t extent = 1;
  bool has_ring = false;
};

using Dimensions = std::array<Dimension, 3>;

// How far a view moves for each index along an axis of the tile.
int64_t stride_along(const View& view, int tile_axis) {
  int64_t stride = 0;
  for (int axis = 0; axis < size_of(view.footprint) && tile_axis != no_axis; ++axis) {
    const AxisMap& map = view.footprint[axis];
    stride += map.output_axis == tile_axis ? map.step * view.strides[axis] : 0;
  }
  return stride;
}

// The axis of the tile along which a view goes round its ring, an index at a time.
int axis_round_ring(const View& view) {
  if (view.ring_axis == no_axis || view.axes) {
    return no_axis;
  }
  const AxisMap& map = view.footprint[view.ring_axis];
  return map.step == 1 && map.divisor == 1 && map.low == map.high ? map.output_axis : no_axis;
}

// The kind of ring that the kernel is told of, or 0 if it must not come to the ring's end.
int ring_kind(const View& view, const Dimensions& dimensions) {
  if (view.ring_axis == no_axis) {
    return 0;
  }
  if (!view.axes) {
    const int axis = axis_round_ring(view);
    return axis != no_axis && axis == dimensions[row_role].axis ? Call::row_ring : 0;
  }
  return view.ring_axis == (*view.axes)[row_role]                     ? Call::row_ring
         : view.ring_axis == (*view.axes)[column_role] && view.slides ? Call::column_ring
                                                                      : 0;
}

bool passes_ring_end(const View& view, const Box& region) {
  const int axis = view.ring_axis;
  const Range needed = range_needed(view.footprint[axis], view.tensor->shape[axis], region);
  const Range held = view.held[axis];
  return (needed.begin - held.begin) % held.size() + needed.size() > held.size();
}

class TileCalls {
 public:
  TileCalls(const Tile& tile, const Call& common, std::vector<Call>& calls)
      : tile_{tile}, common_{common}, calls_{calls}, output_{*tile.views.front().tensor} {}

  void add(const Box& region) {
    Dimensions dimensions;
    if (const int spare = choose_dimensions(region, dimensions); spare != no_axis) {
      Box slab = region;
      for (int64_t index = region[spare].begin; index < region[spare].end; ++index) {
        slab[spare] = {index, index + 1};
        add(slab);
      }
      return;
    }
    for (const View& view : tile_.views) {
      if (view.ring_axis != no_axis && ring_kind(view, dimensions) == 0 &&
          passes_ring_end(view, region)) {
        add_on_both_sides(view, region);
        return;
      }
    }
    calls_.push_back(call_for(region, dimensions));
  }

 private:
  [[nodiscard]] Dimension dimension_of(const Box& region, int axis) const {
    if (axis == no_axis) {
      return {};
    }
    return {axis, region[axis].size(), std::ranges::any_of(tile_.views, [axis](const View& view) {
              return axis_round_ring(view) == axis;
            })};
  }

  [[nodiscard]] bool can_join(const Dimension& outer, const Dimension& inner) const {
    return !outer.has_ring && !inner.has_ring &&
           std::ranges::all_of(tile_.views, [&](const View& view) {
             return stride_along(view, outer.axis) == stride_along(view, inner.axis) * inner.extent;
           });
  }

  // The axes that the kernel does not name, joined where they can be, the innermost first.
  [[nodiscard]] std::vector<Dimension> free_dimensions(const Box& region) const {
    std::vector<Dimension> found;
    const std::vector<int> order = output_.storage_order();
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
      const Dimension next = dimension_of(region, *axis);
      if (contains(tile_.axes, *axis) || (next.extent == 1 && !next.has_ring)) {
        continue;
      }
      if (tile_.traversal != Traversal::fixed && !found.empty() && can_join(next, found.back())) {
        found.back().extent *= next.extent;
      } else {
        found.push_back(next);
      }
    }
    return found;
  }

  [[nodiscard]] bool can_be_channels(const Dimension& dimension) const {
    const int64_t element = bytes_of(output_.type, 1).count;
    const auto is_run = [&](const View& view) {
      return stride_along(view, dimension.axis) == element;
    };
    // A kernel may take its output's channels to be neighbours, and a transfer its input's too.
    return !dimension.has_ring && (tile_.is_transfer ? std::ranges::all_of(tile_.views, is_run)
                                                     : is_run(tile_.views.front()));
  }

  // Returns an axis of the region for which the call has no room, if there is one.
  int choose_dimensions(const Box& region, Dimensions& dimensions) const {
    if (tile_.traversal == Traversal::whole) {
      return no_axis;
    }
    for (std::size_t role = 0; role < dimensions.size(); ++role) {
      dimensions[role] = dimension_of(region, tile_.axes[role]);
    }
    std::vector<Dimension> left = free_dimensions(region);
    const auto take = [&left](auto found, Dimension& dimension) {
      if (found != left.end()) {
        dimension = *found;
        left.erase(found);
      }
    };
    if (tile_.traversal == Traversal::elements && !left.empty() && can_be_channels(left.front())) {
      take(left.begin(), dimensions[channel_role]);
    }
    if (tile_.traversal != Traversal::fixed) {
      take(std::ranges::find_if(left, &Dimension::has_ring), dimensions[row_role]);
      take(left.begin(), dimensions[column_role]);
      if (dimensions[row_role].axis == no_axis) {
        take(left.begin(), dimensions[row_role]);
      }
    }
    return outermost_long_axis(region, left);
  }

  // A joined dimension is known by its innermost axis, which is always longer than 1.
  static int outermost_long_axis(const Box& region, const std::vector<Dimension>& dimensions) {
    const auto found =
        std::find_if(dimensions.rbegin(), dimensions.rend(),
                     [&region](const Dimension& one) { return region[one.axis].size() > 1; });
    return found != dimensions.rend() ? found->axis : no_axis;
  }

  void add_on_both_sides(const View& view, const Box& region) {
    const int axis = view.footprint[view.ring_axis].output_axis;
    if (axis == no_axis || region[axis].size() == 1) {
      reject("the plan has a ring of '{}' along an axis on which no kernel can follow one",
             view.tensor->name);
    }
    Box before = region;
    do {
      --before[axis].end;
    } while (before[axis].size() > 1 && passes_ring_end(view, before));
    Box after = region;
    after[axis].begin = before[axis].end;
    add(before);
    add(after);
  }

  static void set_view(const View& view, const Box& region, const Dimensions& dimensions, int index,
                       Call& call) {
    const auto field = [&](int which) -> int64_t& {
      return call.fields[Call::field_of_view(index, which)];
    };
    for (int role = 0; role < size_of(dimensions); ++role) {
      const int own = view.axes ? (*view.axes)[role] : no_axis;
      field(Call::strides + role) = !view.axes       ? stride_along(view, dimensions[role].axis)
                                    : own == no_axis ? 0
                                                     : view.strides[own];
    }

    // A tile that lies wholly in the padding needs nothing of its input.
    const Box needed = region_needed(view.footprint, view.tensor->shape, region);
    if (volume(needed) == 0) {
      call.head.places[index] = Call::fast;
      return;
    }
    const int ring = ring_kind(view, dimensions);
    call.head.places[index] = view.place + ring;
    field(Call::offset) = view.offset.count;
    for (int axis = 0; axis < size_of(needed); ++axis) {
      const bool goes_backwards = view.footprint[axis].step < 0 && !view.axes;
      const int64_t first = goes_backwards ? needed[axis].end - 1 : needed[axis].begin;
      const int64_t position = first - view.held[axis].begin;
      if (axis == view.ring_axis && ring != 0) {
        field(Call::ring_position) = position;
        field(Call::ring_length) = view.held[axis].size();
      } else {
        field(Call::offset) += position % view.held[axis].size() * view.strides[axis];
      }
    }
  }

  [[nodiscard]] Call call_for(const Box& region, const Dimensions& dimensions) const {
    Call call = common_;
    for (int role = 0; role < size_of(dimensions); ++role) {
      call.fields[Call::extents + role] = dimensions[role].extent;
      if (const int named = tile_.axes[role]; named != no_axis) {
        call.fields[Call::origin + role] = region[named].begin;
      }
    }
    if (tile_.is_transfer) {
      call.fields[Call::extents + channel_role] *= bytes_of(output_.type, 1).count;
    }
    if (size_of(region) > output_.rank()) {
      call.fields[Call::part] = region.back().begin;
      call.fields[Call::depth] = region.back().size();
    }
    for (int index = 0; index < size_of(tile_.views); ++index) {
      set_view(tile_.views[index], region, dimensions, index, call);
    }
    return call;
  }

  const Tile& tile_;
  const Call& common_;
  std::vector<Call>& calls_;
  const Tensor& output_;
};

}  // namespace

View view_of(const Graph& graph, const Plan& plan, TensorId tensor, BufferId buffer) {
  const Tensor& seen = graph.tensors[tensor];
  View view{.tensor = &seen,
            .place = Call::outside,
            .held = whole(seen.shape),
            .strides = Shape(seen.shape.size()),
            .footprint = one_to_one(seen.rank())};
  int64_t stride = bytes_of(seen.type, 1).count;
  if (buffer != no_buffer) {
    const Buffer& holder = plan.buffers[buffer];
    view.place = holder.pool == PoolKind::fast   ? Call::fast
                 : holder.pool == PoolKind::slow ? Call::slow
                                                 : Call::weights;
    view.offset = holder.offset;
    stride = holder.content == Content::sums ? int64_t{sizeof(std::int32_t)} : stride;
    // A buffer of another tensor holds all of this one, as a view of that other.
    if (holder.tensor == tensor) {
      view.held = holder.region;
      view.ring_axis = holder.ring.axis;
    }
    if (view.ring_axis != no_axis) {
      view.held[view.ring_axis].end = view.held[view.ring_axis].begin + holder.ring.length;
    }
  }
  const std::vector<int> order = seen.storage_order();
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    view.strides[*axis] = std::exchange(stride, stride * view.held[*axis].size());
  }
  return view;
}

void add_tile_calls(const Tile& tile, const Call& common, std::vector<Call>& calls) {
  if (volume(tile.space) > 0) {
    TileCalls{tile, common, calls}.add(tile.space);
  }
}

}  // namespace spillway::firmware
