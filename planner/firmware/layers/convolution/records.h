// The parameters of int8 products with constant weights. runtime/kernels/convolution/spw_product.h
// has their C structures.
#pragma once

#include <algorithm>

#include "planner/firmware/layers/layer.h"

namespace spillway::firmware {

// What the kernels must know of a product's shape.
struct ProductForm {
  int filter_axis = no_axis;  // The filter's axis of output channels. A vector has none.
  int64_t channels = 1;
  int64_t group_outputs = 1;
  int64_t flat_run = 1;
  int64_t pixels = 1;
  Words window{1, 1, 1, 1, 0, 1, 1, 1, 1, 0};
};

// Whether the product is all in int8, and its weights are constants with no zero point.
bool is_symmetric_int8_product(const Graph& graph, const Operator& op);

// An spw_product_t, a record for each channel, and any table. Rejects a product whose bias, scales
// or activation the kernels lack.
Parameters product_parameters(const Graph& graph, const Operator& op, const ProductForm& form);

// A depthwise tile lists the taps of this many pixels at most. More would spread the cost of
// widening the weights further, but take room from the tiles.
inline int64_t listed_pixels(int64_t taps) {
  return std::clamp<int64_t>(120 / (taps + 1), 4, 12);
}

}  // namespace spillway::firmware
