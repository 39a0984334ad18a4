#include "workloads/graph/tensor.h"

#include <algorithm>
#include <cmath>

namespace spillway::inline graph {

Bytes Tensor::encoded_room_for(int64_t elements) const {
  const int64_t all = volume(shape);
  return encoding->size - Bytes{share(encoding->size.count, all - elements, all)};
}

std::vector<int> Tensor::storage_order() const {
  std::vector<int> order;
  order.reserve(shape.size());
  for (int axis = 0; axis < rank(); ++axis) {
    if (axis != channel_axis) {
      order.push_back(axis);
    }
  }
  if (channel_axis != no_axis) {
    order.push_back(channel_axis);
  }
  return order;
}

std::vector<int> significant_order(const Tensor& tensor) {
  std::vector<int> order = tensor.storage_order();
  std::erase_if(order, [&tensor](int axis) { return tensor.shape[axis] == 1; });
  return order;
}

bool is_row_major(const Tensor& tensor) {
  const std::vector<int> order = significant_order(tensor);
  return std::is_sorted(order.begin(), order.end());
}

std::optional<std::pair<double, int64_t>> uniform_scale(const Tensor& tensor) {
  const Quantization& quantization = tensor.quantization;
  if (is_float(tensor.type) || quantization.scales.size() != 1 ||
      !std::isnormal(quantization.scales[0])) {
    return std::nullopt;
  }
  return std::pair{quantization.scales[0],
                   quantization.zero_points.empty() ? 0 : quantization.zero_points[0]};
}

bool carries_values(const Shape& shape) {
  // Vectors may be long, since they include the scales of a wide layer. Both limits were chosen by
  // hand: higher ones would let more shapes be computed, but would slow the loading of every model.
  return volume(shape) <= (shape.size() <= 1 ? 1 << 18 : 64);
}

void check_shape(const Shape& shape) {
  constexpr int highest_rank = 12;
  constexpr int64_t max_elements = int64_t{1} << 40;
  if (size_of(shape) > highest_rank) {
    reject("a rank of {} is past the limit of {}", shape.size(), highest_rank);
  }
  int64_t elements = 1;
  for (const int64_t extent : shape) {
    if (extent < 0) {
      reject("the shape {} has a negative extent", to_string(shape));
    }
    if (extent > max_elements / elements) {
      reject("the shape {} is past the limit of 2^40 elements", to_string(shape));
    }
    elements *= std::max<int64_t>(extent, 1);
  }
}

void check_scales(const Tensor& tensor) {
  if (!tensor.is_scaled()) {
    return;
  }
  const auto& [scales, zero_points, axis] = tensor.quantization;
  const bool by_channel =
      axis >= 0 && axis < tensor.rank() && tensor.shape[axis] == size_of(scales);
  if ((scales.size() > 1 && !by_channel) ||
      (zero_points.size() > 1 && zero_points.size() != scales.size())) {
    reject("its scales are neither one for the tensor nor one for each index of an axis");
  }
  // An unused channel of a constant may have a scale of 0.
  const bool may_be_zero = tensor.is_constant() && tensor.quantization != Quantization::unknown();
  for (const double scale : scales) {
    if (!std::isfinite(scale) || scale < 0 || (scale == 0 && !may_be_zero)) {
      reject("its scale is not a positive constant");
    }
  }
  const Limits limits = limits_of(tensor.type);
  for (const int64_t zero : zero_points) {
    if (limits.clamp(static_cast<double>(zero)) != static_cast<double>(zero)) {
      reject("its zero point of {} is outside {}", zero, to_string(tensor.type));
    }
  }
}

void assign_scale(Tensor& tensor, const Quantization& quantization) {
  if (tensor.is_quantized() && tensor.quantization != quantization) {
    tensor.unsupported_reason = "it is used at two different scales";
  }
  tensor.quantization = quantization;
}

}  // namespace spillway::inline graph
