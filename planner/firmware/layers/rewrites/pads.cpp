// Converters write a convolution's padding as an operator of its own wherever it is not TFLite's
// SAME. The kernels can pad by any amount as they read, which saves a pass and a tensor.
#include <algorithm>
#include <map>
#include <utility>

#include "planner/firmware/layers/rewrites/rewrites.h"
#include "workloads/graph/attribute_keys.h"
#include "workloads/ops/operator_def.h"
#include "workloads/ops/windows/window.h"

namespace spillway::firmware {
namespace {

// A state may be assigned again before the convolution runs, so only an activation will do.
bool pads_with_real_zeros(const Graph& graph, const Operator& op) {
  if (op.type != "pad" || op.is_custom || op.numerics.raw_inputs || op.numerics.raw_outputs ||
      !op.numerics.unsupported_reason.empty() || !op.activation.empty()) {
    return false;
  }
  const Tensor& input = graph.tensors[op.inputs.front()];
  const Tensor& output = graph.tensors[op.outputs.front()];
  return op.attributes.get(attr::mode, "constant") == "constant" &&
         op.attributes.get(attr::value_input) == 0 && op.attributes.get(attr::value, 0.0) == 0 &&
         input.role == TensorRole::activation && volume(input.shape) > 0 &&
         input.type == output.type && input.quantization == output.quantization &&
         input.channel_axis == output.channel_axis;
}

// Returns whether the convolution could take the pad's margins as its own.
bool take_margins(const Graph& graph, const Operator& pad, Operator& conv) {
  Attributes attributes = conv.attributes;
  ops::Call call{.attributes = attributes};
  for (int position = 0; position < conv.data_inputs; ++position) {
    call.inputs.push_back(&graph.tensors[position == 0 ? pad.inputs[0] : conv.inputs[position]]);
  }
  const std::vector<int> spatial = ops::image_axes(call).spatial;
  const int rank = call.input(0).rank();
  Shape margins = pad.attributes.get(attr::pads);
  Shape pads = attributes.get(attr::pads);
  pads.resize(2 * spatial.size());
  for (int index = 0; index < size_of(pads); ++index) {
    const int axis = spatial[index % size_of(spatial)];
    const int64_t margin = std::exchange(margins[axis + (index < size_of(spatial) ? 0 : rank)], 0);
    const AxisMap& window = conv.rules.inputs.front()[axis];
    pads[index] += margin;
    // No window may lie wholly in the padding.
    if (margin < 0 || pads[index] > window.high - window.low) {
      return false;
    }
  }
  if (margins != Shape(margins.size())) {
    return false;
  }

  attributes.set(attr::pads, pads);
  conv.rules.inputs.front() = conv.def->infer(call).rules.inputs.front();
  conv.attributes = attributes;
  conv.inputs.front() = pad.inputs.front();
  conv.sources.insert(conv.sources.end(), pad.sources.begin(), pad.sources.end());
  return true;
}

}  // namespace

int fold_pads(Graph& graph) {
  std::map<TensorId, const Operator*> pads;
  int count = 0;
  for (Operator& op : graph.operators) {
    if (pads_with_real_zeros(graph, op)) {
      pads[op.outputs.front()] = &op;
    } else if ((op.type == "conv" || op.type == "depthwise_conv") && !op.is_custom &&
               !op.attributes.get(attr::padding).starts_with("same") &&
               pads.contains(op.inputs.front())) {
      count += take_margins(graph, *pads.at(op.inputs.front()), op) ? 1 : 0;
    }
  }
  return count;
}

}  // namespace spillway::firmware
