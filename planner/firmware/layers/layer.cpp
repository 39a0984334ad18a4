#include "planner/firmware/layers/layer.h"

#include "planner/firmware/layers/families.h"

namespace spillway::firmware {

Parameters fixed_parameters(Words words) {
  const int64_t size = size_of(words);
  return {size, [words = std::move(words)](const Graph& /*with_scales*/) { return words; }};
}

Layer layer_of(const Graph& graph, const Operator& op) {
  // The first family that knows the operator takes it.
  static const std::vector<LayerFamily*> families{
      custom_layer,
      elementwise_layer,
      pool_layer,
      softmax_layer,
      move_layer,
      convolution_layer,
      // These take the products that the tuned kernels leave, so they come after those.
      plain_convolution_layer,
      plain_matrix_layer,
  };
  for (LayerFamily* family : families) {
    if (std::optional<Layer> layer = family(graph, op)) {
      return *std::move(layer);
    }
  }
  reject("there is no kernel for it");
}

}  // namespace spillway::firmware
