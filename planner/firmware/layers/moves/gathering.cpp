// Gathers whose indices are constant. Indices that came with the data could point anywhere, and
// firmware touches only addresses that the checker has proven.
#include "planner/firmware/layers/moves/blocks.h"
#include "planner/firmware/layers/moves/moving.h"
#include "planner/firmware/layers/moves/sampling.h"
#include "planner/firmware/layers/parameters.h"
#include "workloads/graph/values/contents.h"
#include "workloads/ops/operator_def.h"

namespace spillway::firmware {

namespace {

// The indices in row-major order. They name places along `count` axes from `first`, in turn.
Shape gathered_indices(const Graph& graph, const Operator& op, int first, int64_t count) {
  const Tensor& indices = graph.tensors[op.inputs[1]];
  if (!indices.is_constant()) {
    reject("its indices are not constant");
  }
  const Shape& table = graph.tensors[op.inputs.front()].shape;
  Shape found;
  for (const double value : values_of(indices).values) {
    found.push_back(ops::checked_index(value, table[first + size_of(found) % count]));
  }
  return found;
}

struct Gathering {
  std::vector<int> index_axes;  // The axes of the output that choose among the indices.
  int first = 0;                // The first axis of the input that the indices name.
  int64_t count = 1;            // How many axes they name.
  Footprint passed;             // The input's other axes follow the output's as this says.
  Shape output;
  Shape indices;

  [[nodiscard]] Shape::const_iterator indices_at(const Shape& place) const {
    int64_t position = 0;
    for (const int axis : index_axes) {
      position = position * output[axis] + place[axis];
    }
    return indices.begin() + position * count;
  }

  // Each index has a block of its own.
  void operator()(const Box& region, Blocks& blocks) const {
    Box places(region.size(), {0, 1});
    for (const int axis : index_axes) {
      places[axis] = region[axis];
    }
    for (int axis = 0; axis < size_of(passed); ++axis) {
      const int along = passed[axis].output_axis;
      if (along != no_axis && !contains(index_axes, along)) {
        blocks.follow(along, region[along], axis);
      }
    }
    blocks.for_each_place(places, [this](const Shape& place, Blocks& picked) {
      for (int axis = 0; axis < count; ++axis) {
        picked.shift_input(first + axis, indices_at(place)[axis]);
      }
      // The first axes of the indices may be batches, which the input has too.
      for (int axis = 0; axis < first; ++axis) {
        picked.shift_input(axis, contains(index_axes, axis) ? place[axis] : 0);
      }
    });
  }
};

}  // namespace

Layer gather_layer(const Graph& graph, const Operator& op) {
  const int axis =
      ops::normalised_axis(op.attributes.get(attr::axis), graph.tensors[op.inputs.front()].rank());
  const int rank = graph.tensors[op.inputs[1]].rank();
  const int batch = static_cast<int>(op.attributes.get(attr::batch_dims));
  Gathering gathering{.first = axis,
                      .passed = op.rules.inputs.front(),
                      .output = graph.tensors[op.outputs.front()].shape,
                      .indices = gathered_indices(graph, op, axis, 1)};
  if (rank == 1 && batch == 0 && !changes_elements(graph, op)) {
    const Parameters table = fixed_parameters(integer_words(gathering.indices));
    return picking_layer(graph, op, {{.axis = axis, .table = table.make}});
  }
  for (int index = 0; index < rank; ++index) {
    gathering.index_axes.push_back(index < batch ? index : axis + index - batch);
  }
  return layer_in_blocks(graph, op, std::move(gathering));
}

Layer gather_nd_layer(const Graph& graph, const Operator& op) {
  const Shape& places = graph.tensors[op.inputs[1]].shape;
  const int batch = static_cast<int>(op.attributes.get(attr::batch_dims));
  Gathering gathering{.index_axes = ops::axes_except(size_of(places) - 1),
                      .first = batch,
                      .count = places.back(),
                      .passed = op.rules.inputs.front(),
                      .output = graph.tensors[op.outputs.front()].shape,
                      .indices = gathered_indices(graph, op, batch, places.back())};
  return layer_in_blocks(graph, op, std::move(gathering));
}

}  // namespace spillway::firmware
