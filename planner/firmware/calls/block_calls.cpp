// A block that passes the end of no ring is like a small tensor of its own, with a stride for each
// run. It can then be treated as any other tile.
#include "planner/firmware/calls/block_calls.h"

#include <algorithm>

namespace spillway::firmware {

namespace {

// A block's output or its input.
struct BlockSide {
  const View* view;
  Shape Block::*start;
  Block::Step Block::Run::*step;

  [[nodiscard]] int64_t position(const Block& block, int axis) const {
    return ((block.*start)[axis] - view->held[axis].begin) % view->held[axis].size();
  }

  [[nodiscard]] int64_t stride(const Block::Run& run) const {
    const auto [axis, distance] = run.*step;
    return axis == no_axis ? 0 : distance * view->strides[axis];
  }

  [[nodiscard]] int64_t distance_round_ring(const Block::Run& run) const {
    return (run.*step).axis == view->ring_axis && run.extent > 1 ? (run.*step).distance : 0;
  }

  [[nodiscard]] bool leaves_ring(const Block& block) const {
    if (view->ring_axis == no_axis) {
      return false;
    }
    int64_t last = position(block, view->ring_axis);
    for (const Block::Run& run : block.runs) {
      last += distance_round_ring(run) * (run.extent - 1);
    }
    return last >= view->held[view->ring_axis].size();
  }

  // Shortens the block along its longest step round the ring, and returns the rest.
  Block cut_at_ring_end(Block& block) const {
    Block rest = block;
    const auto run = std::ranges::max_element(
        block.runs, {}, [this](const Block::Run& one) { return distance_round_ring(one); });
    do {
      --run->extent;
    } while (run->extent > 1 && leaves_ring(block));
    rest.runs[run - block.runs.begin()].extent -= run->extent;
    rest.output_start[run->output.axis] += run->extent * run->output.distance;
    if (run->input.axis != no_axis) {
      rest.input_start[run->input.axis] += run->extent * run->input.distance;
    }
    return rest;
  }

  // `as_tensor` has an axis for each of the block's runs.
  [[nodiscard]] View view_as(const Tensor& as_tensor, const Block& block) const {
    View seen{.tensor = &as_tensor,
              .place = view->place,
              .offset = view->offset,
              .held = whole(as_tensor.shape),
              .footprint = one_to_one(as_tensor.rank())};
    for (int axis = 0; axis < size_of(view->held); ++axis) {
      seen.offset += Bytes{position(block, axis) * view->strides[axis]};
    }
    for (const Block::Run& run : block.runs) {
      seen.strides.push_back(stride(run));
    }
    return seen;
  }
};

}  // namespace

void add_block_calls(const Block& block, const View& output, const View& input, const Call& common,
                     std::vector<Call>& calls) {
  const BlockSide written{&output, &Block::output_start, &Block::Run::output};
  const BlockSide read{&input, &Block::input_start, &Block::Run::input};
  Block part = block;
  for (const BlockSide& side : {written, read}) {
    if (side.leaves_ring(part)) {
      const Block rest = side.cut_at_ring_end(part);
      add_block_calls(part, output, input, common, calls);
      add_block_calls(rest, output, input, common, calls);
      return;
    }
  }
  std::ranges::stable_sort(part.runs, std::greater{},
                           [&written](const Block::Run& run) { return written.stride(run); });
  Tensor as_tensor{.type = output.tensor->type};
  for (const Block::Run& run : part.runs) {
    as_tensor.shape.push_back(run.extent);
  }
  Tile tile{.space = whole(as_tensor.shape)};
  tile.views = {written.view_as(as_tensor, part), read.view_as(as_tensor, part)};
  add_tile_calls(tile, common, calls);
}

}  // namespace spillway::firmware
