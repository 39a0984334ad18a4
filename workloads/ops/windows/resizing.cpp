// Resizing, and sampling at given places. `resize` takes these attributes, and those of sampling.h:
//   `shape`           the output's shape;
//   `mode`            nearest, linear or cubic;
//   `coordinates`     half_pixel, asymmetric or align_corners; any other may reach the whole input;
//   `scales`          where not 0, the factor that spaces an axis's samples, in place of the
//                     ratio of the two extents;
//   `repeats_pixels`  whether nearest sampling by a whole factor just repeats each pixel.
#include <algorithm>
#include <cmath>

#include "workloads/ops/families.h"
#include "workloads/ops/windows/sampling.h"

namespace spillway::ops {
namespace {

// Output index i samples the input at (i * step + offset) / divisor, and reads `reach` further.
AxisMap sampling(int axis, int64_t from, int64_t to, const std::string& coordinates, int64_t reach,
                 int64_t extent) {
  AxisMap map{.output_axis = axis, .step = 2 * from, .divisor = 2 * to};
  if (coordinates == "half_pixel") {
    map.low = from - to;
  } else if (coordinates == "align_corners") {
    map.step = from - 1;
    map.divisor = to - 1;
  } else if (coordinates != "asymmetric") {
    return all_of(extent);
  }
  map.high = map.low + checked_mul(map.divisor, 1 + reach);
  map.low -= map.divisor * reach;
  return map;
}

// Runtimes round their coordinates, and can land on an index that exact arithmetic would not.
void cover_rounding(AxisMap& map, const Sampler& sampler, int64_t from, int64_t to) {
  constexpr int64_t longest_checked = 1 << 16;
  for (int64_t index = 0; index < std::min(to, longest_checked); ++index) {
    const Range needed = range_needed(map, from, Box(map.output_axis + 1, {index, index + 1}));
    for (const Sample& sample : sampler.samples(index)) {
      const int64_t offset = sample.index * map.divisor - index * map.step;
      if (sample.index < needed.begin) {
        map.low = std::min(map.low, offset + map.divisor - 1);
      } else if (sample.index >= needed.end) {
        map.high = std::max(map.high, offset);
      }
    }
  }
}

Inference infer_resize(const Call& call) {
  const Shape output = call.get(attr::shape);
  check_shape(output);
  require_rank(call.input(0), size_of(output), size_of(output));
  const std::string mode = call.get(attr::mode);
  const std::string coordinates = call.get(attr::coordinates);
  const Values scales = call.get(attr::scales);
  const int64_t taps_per_axis = mode == "cubic" ? 4 : mode == "linear" ? 2 : 1;

  Footprint footprint = one_to_one(size_of(output));
  int64_t taps = 1;
  for (int axis = 0; axis < size_of(output); ++axis) {
    const int64_t from = call.shape()[axis];
    const int64_t to = output[axis];
    const double scale =
        axis < size_of(scales) && coordinates != "align_corners" ? scales[axis] : 0;
    if (from == to && scale == 0) {
      continue;
    }
    taps *= taps_per_axis;
    if (to <= 1 || from <= 1) {
      footprint[axis] = all_of(from);
    } else if (scale != 0) {
      // The scale is taken as a fraction, with one more index on each side for what that rounding
      // loses.
      constexpr int64_t unit = 1 << 24;
      const int64_t scaled = std::max<int64_t>(to_index(scale * unit), 1);
      footprint[axis] = sampling(axis, unit, scaled, coordinates, mode == "cubic" ? 2 : 1, from);
    } else if (mode == "nearest" && to % from == 0 && call.get(attr::repeats_pixels)) {
      footprint[axis].divisor = to / from;
    } else {
      footprint[axis] = sampling(axis, from, to, coordinates, mode == "cubic" ? 1 : 0, from);
    }
    if (footprint[axis].output_axis != no_axis && Sampler::supports(call.attributes)) {
      cover_rounding(footprint[axis], Sampler{call.attributes, axis, from, to}, from, to);
    }
  }
  return splittable(
      output, {footprint},
      taps == 1 ? per_element(KernelClass::move) : per_element(KernelClass::elementwise, 2 * taps));
}

// Terms are added with the first axis varying fastest. That is TFLite's order, which shows in
// single precision.
template <class Number>
Number interpolate(const TensorSlice& image, const std::vector<const std::vector<Sample>*>& samples,
                   Shape& chosen) {
  Number total = 0;
  for (std::size_t carried = 0; carried < samples.size();) {
    int64_t offset = 0;
    for (std::size_t axis = 0; axis < samples.size(); ++axis) {
      offset += (*samples[axis])[chosen[axis]].index;
    }
    auto term = static_cast<Number>(image.values[offset]);
    for (std::size_t axis = 0; axis < samples.size(); ++axis) {
      term *= static_cast<Number>((*samples[axis])[chosen[axis]].weight);
    }
    total += term;
    for (carried = 0;
         carried < samples.size() && ++chosen[carried] == size_of(*samples[carried]);) {
      chosen[carried++] = 0;
    }
  }
  return total;
}

TensorSlice resized(const Tile& tile) {
  const KernelContext& context = tile.context;
  TensorSlice image = context.is_fixed_point ? tile.inputs[0] : tile.real();
  // TFLite interpolates uint8 in floats. Firmware may hold such an image as int8, 128 lower.
  const DataType type = context.output().type;
  const bool was_uint8 = type == DataType::int8 && context.get(attr::stepping) == "float";
  const bool is_uint8 = context.is_fixed_point && (type == DataType::uint8 || was_uint8);
  const double lowered = is_uint8 && was_uint8 ? 128 : 0;
  for (double& value : image.values) {
    value += lowered;
  }
  const int rank = size_of(tile.region);
  // The tables hold the samples for each axis and index, with offsets in the slice in place of
  // indices.
  std::vector<std::vector<std::vector<Sample>>> tables(rank);
  for (int axis = 0; axis < rank; ++axis) {
    const Sampler sampler{context.op.attributes, axis, context.inputs[0].shape[axis],
                          context.output().shape[axis]};
    for (int64_t index = tile.region[axis].begin; index < tile.region[axis].end; ++index) {
      for (Sample& sample : tables[axis].emplace_back(sampler.samples(index))) {
        sample.index = image.offset(axis, sample.index);
      }
    }
  }
  TensorSlice result{tile.region};
  std::vector<const std::vector<Sample>*> samples(rank);
  Shape chosen(rank);
  for_each_index(whole(extents(tile.region)), [&](const Shape& index) {
    for (int axis = 0; axis < rank; ++axis) {
      samples[axis] = &tables[axis][index[axis]];
    }
    result.values.push_back(
        is_uint8 ? std::floor(interpolate<float>(image, samples, chosen) + 0.5F) - lowered
        : context.is_fixed_point ? std::round(interpolate<double>(image, samples, chosen))
                                 : interpolate<double>(image, samples, chosen));
  });
  return context.is_fixed_point ? result : context.stored(std::move(result));
}

KernelImpl resize_kernel(const KernelContext& context) {
  context.require_8_or_16_bits();
  if (!Sampler::supports(context.op.attributes) || context.output().rank() == 0 ||
      volume(context.inputs[0].shape) == 0) {
    reject("there is no kernel for it with this mode or mapping of coordinates");
  }
  const Tensor& input = context.inputs[0];
  // In 16 bits, TFLite rounds the coordinates, which moves results by hundreds of steps.
  if (input.type == DataType::int16 && context.get(attr::mode) != "nearest") {
    context.refuse_fixed_point();
  }
  if (!is_float(input.type) && !input.is_scaled() && context.get(attr::mode) != "nearest") {
    reject("there is no kernel that interpolates integers with no scale");
  }
  return one_output(resized);
}

// The inputs are an NCHW image and an N x H' x W' x 2 grid of places, which may lie anywhere in it.
Inference infer_grid_sample(const Call& call) {
  require_rank(call.input(0), 4, 4);
  require_rank(call.input(1), 4, 4);
  const Shape& image = call.shape(0);
  const Shape& grid = call.shape(1);
  return {.shapes = {{image[0], image[1], grid[1], grid[2]}},
          .rules = {.inputs = {{same_as(0), same_as(1), all_of(image[2]), all_of(image[3])},
                               {same_as(0), same_as(2), same_as(3), all_of(grid[3])}},
                    .splittable_axes = axes_except(4),
                    .work = per_element(KernelClass::elementwise, 8)}};
}

}  // namespace

Family resizing_family() {
  return {
      define({.name = "resize",
              .onnx = {"Resize", "Upsample"},
              .tflite = {"RESIZE_BILINEAR"},
              .yaml = true},
             infer_resize, resize_kernel, {.keeps_layout = true, .only_selects = true}),
      define({.name = "grid_sample", .onnx = {"GridSample"}}, infer_grid_sample),
  };
}

}  // namespace spillway::ops
