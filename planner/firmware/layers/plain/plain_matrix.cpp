// The matrix products that the tuned int8 kernels leave: those in float32, those of two
// activations, and those whose weights have a zero point. The operands' footprints say how they
// are transposed and broadcast, so an einsum that is a matrix product is served too.
#include "planner/firmware/layers/families.h"
#include "planner/firmware/layers/parameters.h"
#include "planner/firmware/layers/plain/plain_product.h"
#include "workloads/graph/attribute_keys.h"

namespace spillway::firmware {
namespace {

// The operand's last axis that follows this axis of the output.
int operand_axis_along(const Footprint& footprint, int output_axis) {
  for (int axis = size_of(footprint) - 1; axis >= 0 && output_axis != no_axis; --axis) {
    if (footprint[axis].output_axis == output_axis) {
      return axis;
    }
  }
  return no_axis;
}

// The channels are what only the right operand has, and the columns what only the left one has. The
// rows may be any axis. They are filled first, since only they can go round a ring.
Axes plain_matrix_axes(const Operator& op, const Shape& output) {
  const int last = size_of(output) - 1;
  const bool has_channels = last >= 0 && operand_axis_along(op.rules.inputs[0], last) == no_axis;
  std::vector<int> others;
  for (int axis = has_channels ? last - 1 : last; axis >= 0; --axis) {
    if (output[axis] > 1) {
      others.push_back(axis);
    }
  }
  Axes axes{no_axis, no_axis, has_channels ? last : no_axis};
  if (others.size() > 1 && operand_axis_along(op.rules.inputs[1], others[0]) == no_axis) {
    axes[0] = others[1];
    axes[1] = others[0];
  } else if (!others.empty()) {
    axes[0] = others[0];
  }
  return axes;
}

// TFLite reads a dense layer's input as a flat list of rows. Returns its axes, and the `flat_rows`
// of an spw_plain_matmul_t.
std::pair<Axes, int64_t> flattened_view(const Tensor& left, const Footprint& footprint,
                                        int64_t depth) {
  const int outer = operand_axis_along(footprint, 0);
  const int64_t run = outer == no_axis ? volume(left.shape) : footprint[outer].divisor;
  if (!is_row_major(left) || depth == 0 || run % depth != 0) {
    reject("there is no kernel that reads its input of {} as rows of {}", to_string(left.shape),
           depth);
  }
  const int last = left.rank() - 1;
  // A buffer may hold only a part of each row, and the rows are then nearer than their length.
  if (left.shape[last] == depth && depth > 1) {
    return {{outer, run > depth ? last - 1 : no_axis, last}, run / depth};
  }
  return {{outer, no_axis, left.storage_order().back()}, run / depth};
}

}  // namespace

std::optional<Layer> plain_matrix_layer(const Graph& graph, const Operator& op) {
  if (!contains(Names{"dense", "matmul", "einsum"}, op.type)) {
    return std::nullopt;
  }
  const bool flattens = op.attributes.get(attr::flatten);
  const Tensor& right = graph.tensors[op.inputs[1]];
  if (flattens ? right.rank() != 2 : !op.rules.accumulation) {
    reject("it is not a matrix product with one summed axis");
  }
  const Axes axes = plain_matrix_axes(op, graph.tensors[op.outputs[0]].shape);
  const auto along = [&](int position, int role) {
    return operand_axis_along(op.rules.inputs[position], axes[role]);
  };
  const int right_depth = op.rules.accumulation ? op.rules.accumulation->cut_axis(1)
                          : op.attributes.get(attr::transpose_right) ? 1
                                                                     : 0;
  const int64_t depth = right.shape[right_depth];
  const auto [left_axes, flat_rows] =
      flattens ? flattened_view(graph.tensors[op.inputs[0]], op.rules.inputs[0], depth)
               : std::pair{Axes{along(0, 0), along(0, 1), op.rules.accumulation->cut_axis(0)},
                           int64_t{1}};

  KernelUse use =
      plain_product_use(graph, op, "matmul", {axes[2], along(1, 2)}, integer_words({flat_rows}));
  use.axes = axes;
  use.depth = depth;
  use.inputs.push_back({0, op.rules.inputs[0], left_axes});
  use.inputs.push_back({1, op.rules.inputs[1], Axes{along(1, 0), along(1, 2), right_depth}});
  Layer layer;
  layer.uses.push_back(std::move(use));
  if (right.is_constant() && right.rank() > 1) {
    layer.innermost_axes[1] = right_depth;
  }
  return layer;
}

}  // namespace spillway::firmware
