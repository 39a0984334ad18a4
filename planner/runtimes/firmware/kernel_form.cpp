#include "planner/runtimes/firmware/kernel_form.h"

#include "planner/firmware/layers/convolution/records.h"
#include "planner/firmware/layers/elementwise/operands.h"
#include "workloads/graph/attribute_keys.h"
#include "workloads/ops/products/channel_results.h"

namespace spillway::runtimes {
namespace {

// A scale that is not known yet will be fitted to the results, which then fill all of int8.
bool clamps_results(const Graph& graph, const Operator& op) {
  if (!uniform_scale(graph.tensors[op.outputs.front()])) {
    return false;
  }
  const auto limits = ops::integer_result_limits(firmware::reference_context(graph, op));
  constexpr double whole_range = 255;
  return limits && limits->max - limits->min < whole_range;
}

void add_window(const Operator& op, const Work& work, const firmware::Axes& axes,
                KernelForm& form) {
  const Shape kernel = work.macs() > 0 ? Shape{work.window_rows, work.taps / work.window_rows}
                                       : op.attributes.get(attr::kernel);
  form.window_axes = {axes[0], axes[1]};
  // An image with one spatial axis has one column.
  form.taps = axes[1] == no_axis ? std::array<int64_t, 2>{volume(kernel), 1}
                                 : std::array<int64_t, 2>{kernel.front(), kernel.back()};
}

}  // namespace

KernelForm kernel_form_of(const Graph& graph, const Operator& op, const firmware::Layer& layer) {
  KernelForm form;
  const Tensor& output = graph.tensors[op.outputs.front()];
  if (layer.uses.size() != 1 || layer.uses.front().inputs.empty() || output.rank() == 0) {
    return form;
  }
  const firmware::KernelUse& use = layer.uses.front();
  const firmware::KernelInput& first = use.inputs.front();
  const Tensor& input = graph.tensors[op.inputs[first.position]];
  const Work work = op.rules.work(graph.whole_output(op));
  form.depth = use.depth;
  form.channel_axis = use.axes[2] != no_axis ? use.axes[2] : output.storage_order().back();
  const int input_channels = first.axes ? (*first.axes)[2] : no_axis;
  if (input_channels != no_axis && input.shape[input_channels] > 1) {
    form.are_channels_apart = significant_order(input).back() != input_channels;
  }
  // A resize or a gather slides over its input too, but has no window of taps.
  const bool has_taps = work.macs() > 0 || !op.attributes.get(attr::kernel).empty();
  if (first.slides && first.axes && has_taps && op.type != "conv_transpose") {
    add_window(op, work, *first.axes, form);
  }
  const bool lists_taps = use.kernel == "spw_depthwise_s8";
  if (lists_taps) {
    form.listed_pixels = firmware::listed_pixels(work.taps);
  }
  if (lists_taps || work.kernel == KernelClass::depthwise) {
    form.multiplier = output.shape[form.channel_axis] / input.shape[input_channels];
  }
  form.has_records = work.macs() > 0 && !use.kernel.starts_with("spw_plain_");
  if (form.has_records) {
    form.clamps = clamps_results(graph, op);
    const Values grid = op.attributes.get(attr::rounds_to);
    form.looks_up =
        !grid.empty() && uniform_scale(output) && grid[0] != output.quantization.scale();
  }
  return form;
}

}  // namespace spillway::runtimes
