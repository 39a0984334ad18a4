// What the layers of the plain products share: their kernels' names, and their parameters.
// runtime/kernels/plain has the kernels.
#pragma once

#include "planner/firmware/layers/layer.h"

namespace spillway::firmware {

// The axes along which a product's output channels lie. Either may be `no_axis`.
struct PlainChannels {
  int output_axis = no_axis;
  int weight_axis = no_axis;
};

// Returns a use of the kernel spw_plain_`name` that lacks only its axes, depth and inputs.
// `geometry` is the rest of that kernel's structure. Rejects the types and settings that no plain
// kernel has.
KernelUse plain_product_use(const Graph& graph, const Operator& op, const std::string& name,
                            PlainChannels channels, const Words& geometry);

// The name of a plain kernel's loop in a kernel library. Any other layer has none.
std::optional<std::string> plain_loop_of(const Layer& layer);

}  // namespace spillway::firmware
