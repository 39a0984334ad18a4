// Operators whose outputs have a border. Each side of it is a fill, or a move of its own.
#include <cstring>

#include "planner/firmware/layers/moves/moving.h"
#include "planner/firmware/layers/parameters.h"
#include "workloads/graph/values/contents.h"
#include "workloads/ops/kernel/kernel.h"
#include "workloads/ops/operator_def.h"

namespace spillway::firmware {

namespace {

// An spw_fill_t, with what the reference interpreter puts at a place in the padding.
Words padding_words(const Graph& with_scales, const Operator& op, Box place) {
  for (Range& range : place) {
    range.end = range.begin + 1;
  }
  std::vector<TensorSlice> inputs(op.inputs.size());
  if (const int64_t position = op.attributes.get(attr::value_input); position > 0) {
    inputs[position] = values_of(with_scales.tensors[op.inputs[position]]);
  }
  const std::string bytes =
      encode_values(ops::Kernel{with_scales, op}.compute(place, std::move(inputs)).front().values,
                    with_scales.tensors[op.outputs.front()].type);
  const bool are_alike = bytes.find_first_not_of(bytes.front()) == std::string::npos;
  Words words{integer_word(std::ssize(bytes)), are_alike ? 1 : 0, 0, 0};
  std::memcpy(&words[2], bytes.data(), bytes.size());
  return words;
}

KernelUse padding_use(const Graph& graph, const Operator& op, const Box& domain) {
  if (const int position = static_cast<int>(op.attributes.get(attr::value_input)); position > 0) {
    const Tensor& value = graph.tensors[op.inputs[position]];
    if (!value.is_constant()) {
      return move_use(graph, op, Footprint(value.rank()), domain, {.input = position});
    }
  }
  const Tensor& output = graph.tensors[op.outputs.front()];
  if (output.quantization.scales.size() > 1 || output.type == DataType::complex64) {
    reject("its kernel cannot pad complex numbers, or a tensor with a scale for each channel");
  }
  KernelUse use{.kernel = "spw_fill", .domain = domain};
  use.parameters = {
      4, [op, domain](const Graph& with_scales) { return padding_words(with_scales, op, domain); }};
  return use;
}

// A stretch of one axis of the output, and where it comes from.
struct PadStretch {
  Range range;
  AxisMap source;
};

std::vector<PadStretch> pad_stretches(const std::string& mode, int axis, int64_t extent,
                                      int64_t before, int64_t after) {
  const bool mirrors = mode == "reflect" || mode == "symmetric";
  const int64_t repeats_edge = mode == "symmetric" ? 1 : 0;
  // Runtimes disagree on whether to crop before they mirror or wrap.
  if ((!mirrors && mode != "edge" && mode != "wrap") || extent == 0 ||
      (std::min(before, after) < 0 && mode != "edge") ||
      (mirrors && std::max(before, after) > extent - 1 + repeats_edge)) {
    reject("there is no kernel for '{}' padding of {} and {} on an extent of {}", mode, before,
           after, extent);
  }
  const int64_t end = before + extent;
  std::vector<PadStretch> stretches;
  const auto add = [&](Range range, AxisMap source) {
    range = {std::max<int64_t>(range.begin, 0), std::min(range.end, end + after)};
    if (range.size() > 0) {
      stretches.push_back({range, source});
    }
  };
  if (mode == "wrap") {
    for (int64_t start = before - round_up(before, extent); start < end + after; start += extent) {
      add({start, start + extent}, shifted(axis, -start));
    }
    return stretches;
  }
  const auto mirrored = [axis](int64_t offset) { return AxisMap{axis, -1, offset, offset}; };
  add({0, before}, mirrors ? mirrored(before - repeats_edge) : shifted(no_axis, 0));
  add({before, end}, shifted(axis, -before));
  add({end, end + after},
      mirrors ? mirrored(end + extent - 2 + repeats_edge) : shifted(no_axis, extent - 1));
  return stretches;
}

}  // namespace

void add_padded_move(const Graph& graph, const Operator& op, const Footprint& footprint, Box domain,
                     Layer& layer) {
  const Tensor& input = graph.tensors[op.inputs.front()];
  // The outer axes go first, so that their padding is in long runs.
  for (const int axis : input.storage_order()) {
    const AxisMap& map = footprint[axis];
    const Range all = domain[axis];
    const int64_t begin = std::clamp(ceil_div(-map.low, map.step), all.begin, all.end);
    const int64_t end = std::clamp(ceil_div(input.shape[axis] - map.low, map.step), begin, all.end);
    for (const Range side : {Range{all.begin, begin}, Range{end, all.end}}) {
      domain[axis] = side;
      if (volume(domain) > 0) {
        layer.uses.push_back(padding_use(graph, op, domain));
      }
    }
    domain[axis] = {begin, end};
  }
  layer.uses.push_back(move_use(graph, op, footprint, domain));
}

Layer pad_layer(const Graph& graph, const Operator& op) {
  const Shape& shape = graph.tensors[op.inputs.front()].shape;
  const std::string mode = op.attributes.get(attr::mode, "constant");
  Layer layer;
  if (mode == "constant") {
    add_padded_move(graph, op, op.rules.inputs.front(), graph.whole_output(op), layer);
    return layer;
  }
  const Shape pads = op.attributes.get(attr::pads);
  std::vector<std::vector<PadStretch>> by_axis;
  Shape counts;
  for (int axis = 0; axis < size_of(shape); ++axis) {
    by_axis.push_back(
        pad_stretches(mode, axis, shape[axis], pads[axis], pads[shape.size() + axis]));
    counts.push_back(size_of(by_axis.back()));
  }
  constexpr int64_t max_pieces = 1024;
  if (volume(counts) > max_pieces) {
    reject("its border has {} pieces, and the limit is {}", volume(counts), max_pieces);
  }
  for_each_index(whole(counts), [&](const Shape& chosen) {
    Box domain;
    Footprint footprint;
    for (std::size_t axis = 0; axis < chosen.size(); ++axis) {
      domain.push_back(by_axis[axis][chosen[axis]].range);
      footprint.push_back(by_axis[axis][chosen[axis]].source);
    }
    layer.uses.push_back(move_use(graph, op, footprint, domain));
  });
  return layer;
}

// Each place within a block has a stretch of the output's channels or batches to itself.
Layer space_to_blocks_layer(const Graph& graph, const Operator& op) {
  if (op.attributes.get(attr::blocks_innermost)) {
    reject("its kernel does not interleave the channels of a block's places");
  }
  const Tensor& input = graph.tensors[op.inputs.front()];
  const int channel = ops::normalised_axis(op.attributes.get(attr::channel_axis, 1), input.rank());
  const std::vector<int> spatial = ops::axes_except(input.rank(), {0, channel});
  const int traded = op.type == "space_to_batch" ? 0 : channel;
  Layer layer;
  Box domain = graph.whole_output(op);
  domain[traded] = {0, 0};
  for_each_index(whole(op.attributes.get(attr::blocks)), [&](const Shape& place) {
    Footprint footprint = op.rules.inputs.front();
    for (std::size_t i = 0; i < spatial.size(); ++i) {
      AxisMap& map = footprint[spatial[i]];
      map.high = map.low += place[i];
    }
    domain[traded] = {domain[traded].end, domain[traded].end + input.shape[traded]};
    footprint[traded] = shifted(traded, -domain[traded].begin);
    add_padded_move(graph, op, footprint, domain, layer);
  });
  return layer;
}

}  // namespace spillway::firmware
