// Resizing. The samples are the reference interpreter's, so they are the same in every mode.
#include <cmath>

#include "planner/firmware/layers/moves/moving.h"
#include "planner/firmware/layers/moves/sampling.h"
#include "planner/firmware/layers/parameters.h"
#include "workloads/graph/attribute_keys.h"
#include "workloads/ops/windows/sampling.h"

namespace spillway::firmware {

namespace {

enum class TapWeights { none, in_1024ths, floats };

SampledAxis resized_axis(const Graph& graph, const Operator& op, int axis, TapWeights weights) {
  const std::string mode = op.attributes.get(attr::mode);
  const int taps = mode == "cubic" ? 4 : mode == "linear" ? 2 : 1;
  const int64_t from = graph.tensors[op.inputs.front()].shape[axis];
  const int64_t to = graph.tensors[op.outputs.front()].shape[axis];
  SampledAxis sampled{axis, taps, weights != TapWeights::none};
  sampled.table = [=, settings = op.attributes](const Graph& /*with_scales*/) {
    const ops::Sampler sampler{settings, axis, from, to};
    Words words;
    for (int64_t index = 0; index < to; ++index) {
      std::vector<ops::Sample> samples = sampler.samples(index);
      // At an edge both taps are one element, and weights far from 0 and 1 could overflow.
      if (weights == TapWeights::in_1024ths && samples.front().index == samples.back().index) {
        samples = {{samples.front().index, 1}};
      }
      samples.resize(taps, {samples.front().index, 0});
      for (const ops::Sample& sample : samples) {
        words.push_back(integer_word(sample.index));
      }
      for (std::size_t tap = 0; tap < samples.size() && weights != TapWeights::none; ++tap) {
        words.push_back(weights == TapWeights::floats
                            ? float_word(samples[tap].weight)
                            : integer_word(std::lround(1024 * samples[tap].weight)));
      }
    }
    return words;
  };
  return sampled;
}

std::vector<SampledAxis> resized_axes(const Graph& graph, const Operator& op, TapWeights weights) {
  const Shape& from = graph.tensors[op.inputs.front()].shape;
  const Shape& to = graph.tensors[op.outputs.front()].shape;
  const Values scales = op.attributes.get(attr::scales);
  std::vector<SampledAxis> sampled;
  for (int axis = 0; axis < size_of(from); ++axis) {
    const bool is_stretched = axis < size_of(scales) && scales[axis] != 0 && scales[axis] != 1 &&
                              op.attributes.get(attr::mapping) != "align_corners";
    if (from[axis] != to[axis] || is_stretched) {
      sampled.push_back(resized_axis(graph, op, axis, weights));
    }
  }
  if (sampled.size() > 2) {
    reject("it resizes {} axes, and the kernels resize at most two", sampled.size());
  }
  return sampled;
}

// The rest of an spw_interpolate_t. TFLite interpolates uint8's stored integers themselves, which
// are 128 lower if the image has been rewritten as int8.
Words interpolation_words(const Graph& graph, const Operator& op, bool is_raw) {
  Words words;
  for (const TensorId id : {op.outputs.front(), op.inputs.front()}) {
    Tensor tensor = graph.tensors[id];
    if (is_raw) {
      tensor.quantization.scales = {1};
      tensor.quantization.zero_points = {tensor.type == DataType::int8 ? -128 : 0};
    }
    append(words, storage_words(tensor));
  }
  words.push_back(is_raw ? 1 : 0);
  return words;
}

}  // namespace

Layer resize_layer(const Graph& graph, const Operator& op) {
  const Tensor& input = graph.tensors[op.inputs.front()];
  const Tensor& output = graph.tensors[op.outputs.front()];
  if (!ops::Sampler::supports(op.attributes) || volume(input.shape) == 0) {
    reject("there is no kernel for it with this mode or mapping of coordinates");
  }
  if (op.attributes.get(attr::mode) == "nearest" && !changes_elements(graph, op)) {
    return picking_layer(graph, op, resized_axes(graph, op, TapWeights::none));
  }
  if (!is_float(input.type) && !input.is_scaled()) {
    reject("there is no kernel that interpolates integers with no scale");
  }
  const bool is_raw = op.numerics.follows_tflite && input.is_scaled() && !input.is_stand_in;
  if (is_raw && (input.type != output.type || bits_of(input.type) != 8)) {
    reject("there is no kernel that rounds as TFLite's {} one does", to_string(input.type));
  }
  if (is_raw && op.attributes.get(attr::stepping) == "10_bits") {
    return sampling_layer(graph, op, "spw_bilinear_int8",
                          {resized_axis(graph, op, 1, TapWeights::in_1024ths),
                           resized_axis(graph, op, 2, TapWeights::in_1024ths)},
                          fixed_parameters({}));
  }
  const Parameters settings{size_of(interpolation_words(graph, op, is_raw)),
                            [op, is_raw](const Graph& with_scales) {
                              return interpolation_words(with_scales, op, is_raw);
                            }};
  return sampling_layer(graph, op, "spw_interpolate", resized_axes(graph, op, TapWeights::floats),
                        settings);
}

}  // namespace spillway::firmware
