// The convolutions that the tuned int8 kernels leave: those in float32, those that are transposed,
// and those whose weights have a zero point.
#include "planner/firmware/layers/families.h"
#include "planner/firmware/layers/parameters.h"
#include "planner/firmware/layers/plain/plain_product.h"
#include "workloads/graph/attribute_keys.h"
#include "workloads/ops/axes.h"

namespace spillway::firmware {

std::optional<Layer> plain_convolution_layer(const Graph& graph, const Operator& op) {
  if (!contains(Names{"conv", "depthwise_conv", "conv_transpose"}, op.type)) {
    return std::nullopt;
  }
  const Axes image = image_axes_of(graph, op);
  const Tensor& filter = graph.tensors[op.inputs[1]];
  if (!filter.is_constant()) {
    reject("its filter is not a constant");
  }
  const int out_axis =
      ops::normalised_axis(op.attributes.get(attr::filter_out_axis, 0), filter.rank());
  const int in_axis =
      ops::normalised_axis(op.attributes.get(attr::filter_in_axis, 1), filter.rank());
  const std::vector<int> spatial = ops::axes_except(filter.rank(), {out_axis, in_axis});
  Shape kernel;
  for (const int axis : spatial) {
    kernel.push_back(filter.shape[axis]);
  }

  const bool is_transposed = op.type == "conv_transpose";
  const int64_t groups = op.attributes.get(attr::groups, 1);
  const int64_t depth = graph.tensors[op.inputs[0]].shape[image[2]] / groups;
  const bool is_depthwise = !is_transposed && groups > 1 && depth == 1;
  Words geometry = window_words(graph, op, kernel, is_transposed);
  append(geometry, integer_words({is_transposed ? 1 : 0, groups,
                                  is_depthwise ? filter.shape[out_axis] / groups : 1}));

  KernelUse use = plain_product_use(graph, op, is_depthwise ? "depthwise" : "conv",
                                    {image[2], out_axis}, geometry);
  use.axes = image;
  use.depth = depth;
  // The spatial axes are whole and are neighbours, so the last one's stride leads through all taps.
  use.inputs.push_back({0, op.rules.inputs[0], image, /*slides=*/true});
  use.inputs.push_back({1, op.rules.inputs[1],
                        is_depthwise ? Axes{no_axis, spatial.back(), out_axis}
                                     : Axes{out_axis, spatial.back(), in_axis}});
  Layer layer;
  layer.uses.push_back(std::move(use));
  layer.innermost_axes[1] = is_depthwise ? out_axis : in_axis;
  return layer;
}

}  // namespace spillway::firmware
