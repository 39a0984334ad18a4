// Moves in which an axis of the output stands for several of the input, or for one many times.
#include "planner/firmware/layers/moves/blocks.h"
#include "planner/firmware/layers/moves/moving.h"
#include "workloads/ops/operator_def.h"

namespace spillway::firmware {

namespace {

// Neighbouring axes of a reshape's output, and those of its input that hold the same elements.
// Axes of extent 1 are left out.
struct ReshapedAxes {
  std::vector<int> output;
  std::vector<Digit> input;
};

std::vector<ReshapedAxes> reshaped_axes(const Shape& from, const Shape& to) {
  std::vector<ReshapedAxes> groups;
  int64_t read = 1;
  int64_t written = 1;
  int source = 0;
  for (int axis = 0; axis < size_of(to) && volume(to) > 0; ++axis) {
    if (to[axis] == 1) {
      continue;
    }
    if (read == written) {
      groups.emplace_back();
    }
    groups.back().output.push_back(axis);
    for (written *= to[axis]; read < written; read *= from[source++]) {
      if (from[source] > 1) {
        groups.back().input.push_back({from[source], {source, 1}});
      }
    }
  }
  return groups;
}

void spread_reshaped(const ReshapedAxes& group, const Shape& to, const Box& region,
                     Blocks& blocks) {
  if (group.input.size() == 1) {
    int64_t distance = group.input.front().radix;
    for (const int axis : group.output) {
      distance /= to[axis];
      blocks.spread(axis, region[axis], {{to[axis], {group.input.front().input.axis, distance}}});
    }
    return;
  }
  // Each line along the last of the output's axes is a range of the input's elements.
  const int last = group.output.back();
  Box lines(region.size(), {0, 1});
  for (const int axis : group.output) {
    lines[axis] = axis == last ? Range{0, 1} : region[axis];
  }
  blocks.for_each_place(lines, [&](const Shape& place, Blocks& line) {
    int64_t first = 0;
    for (const int axis : group.output) {
      first = first * to[axis] + place[axis];
    }
    line.spread(last, region[last], group.input, first);
  });
}

}  // namespace

Layer reshape_layer(const Graph& graph, const Operator& op) {
  const Tensor& from = graph.tensors[op.inputs.front()];
  const Shape& to = graph.tensors[op.outputs.front()].shape;
  return layer_in_blocks(
      graph, op, [to, groups = reshaped_axes(from.shape, to)](const Box& region, Blocks& blocks) {
        for (const ReshapedAxes& group : groups) {
          spread_reshaped(group, to, region, blocks);
        }
      });
}

Layer tile_layer(const Graph& graph, const Operator& op) {
  return layer_in_blocks(
      graph, op,
      [from = graph.tensors[op.inputs.front()].shape](const Box& region, Blocks& blocks) {
        for (int axis = 0; axis < size_of(from); ++axis) {
          blocks.spread(axis, region[axis], {{region[axis].end, {}}, {from[axis], {axis, 1}}});
        }
      });
}

// A place within a block chooses a stretch of the input's channels or batches.
Layer blocks_to_space_layer(const Graph& graph, const Operator& op) {
  const Tensor& input = graph.tensors[op.inputs.front()];
  const int channel = ops::normalised_axis(op.attributes.get(attr::channel_axis, 1), input.rank());
  const std::vector<int> spatial = ops::axes_except(input.rank(), {0, channel});
  const int traded = op.type == "batch_to_space" ? 0 : channel;
  const int untraded = channel - traded;
  const Shape sizes = op.attributes.get(attr::blocks);
  const Shape margins = op.attributes.get(attr::margins, Shape(sizes.size(), 0));
  if (std::ranges::any_of(margins, [](int64_t margin) { return margin < 0; })) {
    reject("its kernel cannot crop by less than nothing");
  }
  const int64_t kept = graph.tensors[op.outputs.front()].shape[traded];
  const bool is_inner = op.attributes.get(attr::blocks_innermost);
  return layer_in_blocks(graph, op, [=, from = input.shape](const Box& region, Blocks& blocks) {
    int64_t distance = volume(sizes) * (is_inner ? 1 : kept);
    for (std::size_t i = 0; i < spatial.size(); ++i) {
      const int axis = spatial[i];
      distance /= sizes[i];
      blocks.spread(axis, region[axis], {{from[axis], {axis, 1}}, {sizes[i], {traded, distance}}},
                    margins[i]);
    }
    blocks.spread(traded, region[traded], {{kept, {traded, is_inner ? volume(sizes) : 1}}});
    blocks.follow(untraded, region[untraded], untraded);
  });
}

}  // namespace spillway::firmware
