// The family of the operators that move data. Those whose footprints already say where each element
// comes from are here, and the others have files beside this one.
#include "planner/firmware/layers/families.h"
#include "planner/firmware/layers/moves/moving.h"
#include "workloads/ops/operator_def.h"

namespace spillway::firmware {

namespace {

Layer by_footprint_layer(const Graph& graph, const Operator& op) {
  return {{move_use(graph, op, op.rules.inputs.front())}};
}

// A variable takes the elements in order, whatever the shape in which they are assigned.
Layer copy_layer(const Graph& graph, const Operator& op) {
  const Shape& shape = graph.tensors[op.inputs.front()].shape;
  if (shape != graph.tensors[op.outputs.front()].shape) {
    return reshape_layer(graph, op);
  }
  return {{move_use(graph, op, one_to_one(size_of(shape)))}};
}

Layer concat_layer(const Graph& graph, const Operator& op) {
  const Shape& shape = graph.tensors[op.outputs.front()].shape;
  const int axis = ops::normalised_axis(op.attributes.get(attr::axis), size_of(shape));
  const bool stacks = op.attributes.get(attr::stack);
  Layer layer;
  Box domain = whole(shape);
  domain[axis] = {0, 0};
  for (int position = 0; position < op.data_inputs; ++position) {
    const int64_t extent = stacks ? 1 : graph.tensors[op.inputs[position]].shape[axis];
    domain[axis] = {domain[axis].end, domain[axis].end + extent};
    if (extent > 0) {
      layer.uses.push_back(
          move_use(graph, op, op.rules.inputs[position], domain, {.input = position}));
    }
  }
  return layer;
}

Layer split_layer(const Graph& graph, const Operator& op) {
  const int axis =
      ops::normalised_axis(op.attributes.get(attr::axis), graph.tensors[op.inputs.front()].rank());
  const bool unstacks = op.attributes.get(attr::unstack);
  Layer layer;
  Footprint footprint = op.rules.inputs.front();
  int64_t start = 0;
  for (int position = 0; position < size_of(op.outputs); ++position) {
    footprint[axis] = shifted(unstacks ? no_axis : axis, start);
    layer.uses.push_back(move_use(graph, op, footprint, {}, {.output = position}));
    start += unstacks ? 1 : graph.tensors[op.outputs[position]].shape[axis];
  }
  return layer;
}

void check_movable(const Graph& graph, const Operator& op) {
  if (!op.activation.empty() || op.attributes.has(attr::rounds_to)) {
    reject("its kernel cannot apply an activation or round to a grid");
  }
  if (!op.numerics.unsupported_reason.empty()) {
    reject("there is no kernel for it with {}", op.numerics.unsupported_reason);
  }
  for (const auto* operands : {&op.inputs, &op.outputs}) {
    for (const TensorId id : *operands) {
      const Tensor& tensor = graph.tensors[id];
      if (!tensor.unsupported_reason.empty()) {
        reject("'{}' cannot be used: {}", tensor.name, tensor.unsupported_reason);
      }
      if (bits_of(tensor.type) % 8 != 0) {
        reject("'{}' is {}, and its kernel moves only whole bytes", tensor.name,
               to_string(tensor.type));
      }
    }
  }
}

}  // namespace

std::optional<Layer> move_layer(const Graph& graph, const Operator& op) {
  static const std::map<std::string, MoveLayer*> layers{
      {"batch_to_space", blocks_to_space_layer},
      {"concat", concat_layer},
      {"copy", copy_layer},
      {"depth_to_space", blocks_to_space_layer},
      {"expand", by_footprint_layer},
      {"gather", gather_layer},
      {"gather_nd", gather_nd_layer},
      {"pad", pad_layer},
      {"reshape", reshape_layer},
      {"resize", resize_layer},
      {"slice", by_footprint_layer},
      {"space_to_batch", space_to_blocks_layer},
      {"space_to_depth", space_to_blocks_layer},
      {"split", split_layer},
      {"tile", tile_layer},
      {"transpose", by_footprint_layer},
  };
  const auto found = layers.find(op.def->name);
  // Any other view is a change of type that changes no byte.
  if (found == layers.end() && !op.is_view) {
    return std::nullopt;
  }
  check_movable(graph, op);
  return found != layers.end() ? found->second(graph, op) : copy_layer(graph, op);
}

}  // namespace spillway::firmware
