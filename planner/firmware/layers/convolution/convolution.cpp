// Convolutions, dense layers and matrix products, in int8 with constant weights.
#include <algorithm>

#include "planner/firmware/layers/convolution/records.h"
#include "planner/firmware/layers/families.h"
#include "planner/firmware/layers/parameters.h"
#include "workloads/graph/attribute_keys.h"
#include "workloads/ops/axes.h"
#include "workloads/ops/operator_def.h"

namespace spillway::firmware {

namespace {

bool is_stored_innermost(const Tensor& tensor, int axis) {
  return axis == no_axis || tensor.shape[axis] == 1 || significant_order(tensor).back() == axis;
}

// The DSP path widens up to three pixels to 16 bits, unless there is only one. A pixel that must be
// gathered first needs room for that too. The other paths make do with the same room.
std::function<Bytes(const Work&)> pass_scratch(bool gathers) {
  return [gathers](const Work& work) {
    const int64_t widened = work.rows > 1 ? 2 * std::min<int64_t>(work.rows, 3) : 0;
    return Bytes{4 * ceil_div(work.depth, 4) * (widened + (gathers ? 1 : 0))};
  };
}

// Each pixel's inputs are one run, so the kernel treats all pixels alike.
KernelUse dense_use(const Footprint& input, int channel_axis) {
  KernelUse use{.kernel = "spw_dense_s8",
                .accumulate = "spw_dense_accumulate_s8",
                .finish = "spw_finish_s8",
                .traversal = Traversal::pixels,
                .axes = {no_axis, no_axis, channel_axis}};
  use.inputs.push_back({0, input});
  return use;
}

KernelUse gathering_use(const Footprint& input, const Axes& input_axes, const Axes& output_axes) {
  KernelUse use{.kernel = "spw_conv_s8",
                .accumulate = "spw_conv_accumulate_s8",
                .finish = "spw_finish_s8",
                .traversal = Traversal::fixed,
                .axes = output_axes};
  use.inputs.push_back({0, input, input_axes, true});
  return use;
}

// spw_depthwise_dsp.h lists what the scratch holds.
std::function<Bytes(const Work&)> depthwise_scratch(int64_t taps) {
  return [taps](const Work& work) {
    const int64_t list = std::min(work.rows, listed_pixels(taps)) * (taps + 1);
    return Bytes{4 * (12 + 4 * ceil_div(taps, 2) + list + ceil_div(work.columns, 4))};
  };
}

Layer windowed_layer(const Graph& graph, const Operator& op) {
  const Tensor& input = graph.tensors[op.inputs[0]];
  const Tensor& filter = graph.tensors[op.inputs[1]];
  const Tensor& output = graph.tensors[op.outputs[0]];
  const Axes axes = image_axes_of(graph, op);
  const int channel = axes[2];
  const int rank = filter.rank();
  const int out_axis = ops::normalised_axis(op.attributes.get(attr::filter_out_axis, 0), rank);
  const int in_axis = ops::normalised_axis(op.attributes.get(attr::filter_in_axis, 1), rank);
  const std::vector<int> spatial = ops::axes_except(rank, {out_axis, in_axis});
  const int64_t groups = op.attributes.get(attr::groups, 1);
  Shape kernel;
  for (const int axis : spatial) {
    kernel.push_back(filter.shape[axis]);
  }
  const int64_t taps = volume(kernel);
  const ProductForm form{.filter_axis = out_axis,
                         .channels = filter.shape[out_axis],
                         .group_outputs = filter.shape[out_axis] / groups,
                         .pixels = listed_pixels(taps),
                         .window = window_words(graph, op, kernel)};

  // TFLite stores a depthwise filter with its channels last, even if there is one input channel.
  const bool is_depthwise = filter.shape[in_axis] == 1 && (groups > 1 || out_axis != 0);
  if (is_depthwise ? !is_stored_innermost(input, channel) || !is_stored_innermost(output, channel)
                   : out_axis != 0) {
    reject("its channels are not stored in the order that the kernels need");
  }
  const Footprint& footprint = op.rules.inputs[0];
  const bool is_pointwise =
      groups == 1 && is_stored_innermost(input, channel) &&
      std::ranges::all_of(ops::axes_except(rank, {channel}), [&](int axis) {
        return footprint[axis] == same_as(axis) && input.shape[axis] == output.shape[axis];
      });

  Layer layer;
  KernelUse use = gathering_use(footprint, axes, axes);
  if (is_depthwise) {
    use.kernel = "spw_depthwise_s8";
    use.accumulate = use.finish = "";
  } else if (is_pointwise) {
    use = dense_use(footprint, channel);
  }
  use.depth = filter.shape[in_axis];
  use.inputs.push_back({1, op.rules.inputs[1], Axes{no_axis, spatial.back(), out_axis}});
  use.parameters = product_parameters(graph, op, form);
  layer.uses.push_back(std::move(use));
  layer.innermost_axes[1] = is_depthwise ? out_axis : in_axis;
  layer.scratch = is_depthwise ? depthwise_scratch(taps) : pass_scratch(!is_pointwise);
  return layer;
}

// TFLite reads a dense layer's input as rows of the weights' depth, whatever its shape.
KernelUse flattening_use(const Graph& graph, const Operator& op, int64_t depth, ProductForm& form) {
  const Tensor& input = graph.tensors[op.inputs[0]];
  if (!is_row_major(input) || graph.tensors[op.outputs[0]].rank() != 2) {
    reject("its input is not stored in the order in which it is flattened");
  }
  Footprint footprint = all_of(input.shape);
  if (volume(input.shape) == depth) {
    return dense_use(footprint, 1);
  }
  const int outermost = significant_order(input).front();
  form.flat_run = volume(input.shape) / input.shape[outermost];
  if (form.flat_run == depth) {
    footprint[outermost] = same_as(0);
    return dense_use(footprint, 1);
  }
  KernelUse use{
      .kernel = "spw_dense_flat_s8", .traversal = Traversal::fixed, .axes = {0, no_axis, 1}};
  use.inputs.push_back({0, op.rules.inputs[0], no_axes});
  return use;
}

Layer constant_matrix_layer(const Graph& graph, const Operator& op) {
  const Tensor& input = graph.tensors[op.inputs[0]];
  const Tensor& weights = graph.tensors[op.inputs[1]];
  const int last = graph.tensors[op.outputs[0]].rank() - 1;
  const bool is_vector = weights.rank() == 1;
  const bool is_depth_last = is_vector || op.attributes.get(attr::transpose_right);
  const int depth_axis = weights.rank() - (is_depth_last ? 1 : 2);
  const int64_t depth = weights.shape[depth_axis];
  const int channel = is_vector ? no_axis : last;
  ProductForm form;
  if (!is_vector) {
    form.filter_axis = weights.rank() - (is_depth_last ? 2 : 1);
    form.channels = form.group_outputs = weights.shape[form.filter_axis];
  }

  const bool is_transposed = input.rank() > 1 && op.attributes.get(attr::transpose_left);
  const int summed = input.rank() - (is_transposed ? 2 : 1);
  KernelUse use = dense_use(op.rules.inputs[0], channel);
  if (op.attributes.get(attr::flatten)) {
    use = flattening_use(graph, op, depth, form);
  } else if (!is_stored_innermost(input, summed)) {
    // Each row is gathered, as the one tap of a window.
    const int rows = input.rank() - (is_transposed ? 1 : 2);
    use = gathering_use(op.rules.inputs[0], {rows, no_axis, summed},
                        {is_vector ? last : last - 1, no_axis, channel});
    form.window.front() = integer_word(input.shape[rows]);
  }
  Layer layer;
  layer.scratch = pass_scratch(use.traversal == Traversal::fixed);
  layer.innermost_axes[1] = depth_axis;
  use.depth = depth;
  use.inputs.push_back({1, op.rules.inputs[1], Axes{no_axis, no_axis, form.filter_axis}});
  use.parameters = product_parameters(graph, op, form);
  layer.uses.push_back(std::move(use));
  return layer;
}

}  // namespace

std::optional<Layer> convolution_layer(const Graph& graph, const Operator& op) {
  const std::string& name = op.def->name;
  const bool is_matrix = name == "dense" || name == "matmul";
  if ((!is_matrix && name != "conv" && name != "depthwise_conv") ||
      !is_symmetric_int8_product(graph, op)) {
    return std::nullopt;
  }
  if (!is_matrix) {
    return windowed_layer(graph, op);
  }
  // A channel has one record, so one matrix must serve the whole batch.
  const Shape& weights = graph.tensors[op.inputs[1]].shape;
  if (weights.size() > 2 && volume(Shape(weights.begin(), weights.end() - 2)) > 1) {
    return std::nullopt;
  }
  return constant_matrix_layer(graph, op);
}

}  // namespace spillway::firmware
