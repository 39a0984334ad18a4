#include "workloads/ops/kernel/kernel_context.h"

#include <cmath>

#include "workloads/ops/operator_def.h"

namespace spillway::ops {
namespace {

Limits activation_limits(const Operator& op) {
  const Limits all = limits_of(DataType::float32);
  const Values range = op.attributes.get(attr::range);
  if (op.activation.empty() || op.activation == "tanh") {
    return all;
  }
  if (op.activation == "relu" || op.activation == "relu6") {
    return {0, op.activation == "relu" ? all.max : 6};
  }
  if (op.activation != "clip" || range.size() != 2) {
    reject("there is no kernel for its fused activation, {}", op.activation);
  }
  return {range[0], range[1]};
}

// Attention's scores outside a band are minus infinity. `band` is the count of queries, which
// repeat down the rows, and then the least and the most that a key's index may exceed a query's by.
void mask_outside(const Shape& band, TensorSlice& scores) {
  auto value = scores.values.begin();
  for_each_index(scores.region, [&](const Shape& index) {
    const int64_t lead = index.back() - index.rbegin()[1] % band[0];
    *value = lead < band[1] || lead > band[2] ? -std::numeric_limits<double>::infinity() : *value;
    ++value;
  });
}

}  // namespace

int KernelContext::axis(Key<int64_t> key, int64_t fallback) const {
  return normalised_axis(get(key, fallback), inputs[0].rank());
}

std::vector<int> KernelContext::axes() const {
  const int rank = inputs[0].rank();
  return axes_except(rank, axes_except(rank, normalised_axes(get(attr::axes), rank)));
}

DataType KernelContext::word(bool holds_integers) const {
  const bool is_wide = bits_of(arithmetic) > (is_float(arithmetic) ? 32 : 8);
  return is_wide ? DataType::float64 : holds_integers ? DataType::int32 : DataType::float32;
}

TensorSlice KernelContext::stored(TensorSlice real) const {
  if (op.attributes.has(attr::band)) {
    mask_outside(get(attr::band), real);
  }
  if (const Values grid = get(attr::rounds_to); !grid.empty()) {
    const Limits steps{grid[1], grid[2]};
    for (double& value : real.values) {
      value =
          steps.clamp(std::rint(static_cast<float>(value) / static_cast<float>(grid[0]))) * grid[0];
    }
  }
  if (!op.activation.empty()) {
    const Limits limits = activation_limits(op);
    const bool is_tanh = op.activation == "tanh";
    for (double& value : real.values) {
      value = is_tanh ? std::tanh(value) : limits.clamp(value);
    }
  }
  return to_stored(output(), std::move(real), is_tflite ? Ties::away_from_zero : Ties::to_even);
}

Limits KernelContext::stored_limits() const {
  return stored_limits(activation_limits(op));
}

Limits KernelContext::stored_limits(Limits real) const {
  const Values ends =
      to_stored(output(), {whole({2}), {real.min, real.max}}, Ties::away_from_zero).values;
  return {ends[0], ends[1]};
}

void KernelContext::require_inputs(int min, int max) const {
  if (op.data_inputs < min || op.data_inputs > max) {
    reject("there is no kernel for it with {}", counted(op.data_inputs, "input"));
  }
}

void KernelContext::require_8_or_16_bits(int count) const {
  for (int position = 0; is_fixed_point && position <= count; ++position) {
    const Tensor& tensor = position < count ? inputs[position] : output();
    const bool is_wide = inputs[0].type == DataType::int16;
    if ((is_wide ? tensor.type != DataType::int16 : bits_of(tensor.type) != 8) ||
        tensor.quantization.scales.size() != 1) {
      reject("its integer kernel takes {} bits and one scale, but '{}' is {} with {}",
             is_wide ? 16 : 8, tensor.name, to_string(tensor.type),
             counted(size_of(tensor.quantization.scales), "scale"));
    }
  }
}

void KernelContext::refuse_fixed_point() const {
  if (is_fixed_point) {
    reject("there is no kernel that rounds as TFLite's {} one does", to_string(arithmetic));
  }
}

void KernelContext::check_activation() const {
  activation_limits(op);
  // TFLite's kernels clamp, and pass over any other activation without a word.
  if (is_tflite && !op.activation.empty() && (op.activation == "tanh" || op.def->joins_inputs)) {
    reject("there is no kernel for its fused activation, {}", op.activation);
  }
}

TensorSlice Tile::real(int position) const {
  return to_real(context.inputs[position], inputs[position]);
}

Values Tile::broadcast(int position, const TensorSlice& slice) const {
  if (slice.region == region) {
    return slice.values;
  }
  const Shape& shape = context.inputs[position].shape;
  const int missing = size_of(region) - size_of(shape);
  std::vector<Shape> lists;
  lists.reserve(region.size());
  for (int axis = 0; axis < size_of(region); ++axis) {
    lists.push_back(axis < missing || shape[axis - missing] == 1
                        ? Shape(region[axis].size(), 0)
                        : slice.offsets(axis - missing, region[axis]));
  }
  Values values;
  values.reserve(volume(region));
  for (const int64_t offset : all_sums(lists)) {
    values.push_back(slice.values.at(offset));
  }
  return values;
}

Values Tile::along(int axis, const TensorSlice& slice) const {
  const Shape offsets = slice.offsets(0, region[axis]);
  Values values(volume(region));
  for_each_along(region, axis, [&](int64_t position, int64_t index) {
    values[position] = slice.values[offsets[index - region[axis].begin]];
  });
  return values;
}

KernelImpl one_output(std::function<TensorSlice(const Tile&)> compute) {
  return {.compute = [compute = std::move(compute)](const Tile& tile) {
    std::vector<TensorSlice> outputs;
    outputs.push_back(compute(tile));
    return outputs;
  }};
}

}  // namespace spillway::ops
