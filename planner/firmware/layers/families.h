// The families of layers. Each file in this folder describes the operators of one.
#pragma once

#include "planner/firmware/layers/layer.h"

namespace spillway::firmware {

// Returns nothing for an operator that is not of the family. It rejects one that is, but whose
// types or settings the kernels lack.
using LayerFamily = std::optional<Layer>(const Graph& graph, const Operator& op);

LayerFamily convolution_layer;
LayerFamily custom_layer;
LayerFamily elementwise_layer;
LayerFamily pool_layer;
LayerFamily softmax_layer;
LayerFamily move_layer;
LayerFamily plain_convolution_layer;
LayerFamily plain_matrix_layer;

}  // namespace spillway::firmware
