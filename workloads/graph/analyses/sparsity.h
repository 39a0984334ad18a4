// Finds the filters of a layer's weights, and the zeros in them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workloads/graph/graph.h"
#include "workloads/graph/load_options.h"

namespace spillway::inline graph {

// A filter is all the weights that are summed into one result. Weight `k` of filter `n` is element
// `starts[n] + offsets[k]` of the tensor, in row-major order.
struct Filters {
  Shape starts;
  Shape offsets;
  // The offsets come in runs of this many input channels, one run for each tap. The groups of
  // structured sparsity lie within a run.
  int64_t channels = 1;
};

// A constant that only multiplying operators read, each as its weights.
struct LayerWeights {
  TensorId tensor = 0;
  std::vector<OperatorId> readers;
  // The axis of its input channels. Weights have none unless each filter sums over all channels,
  // as those of depthwise, grouped and transposed convolutions do not.
  int channel_axis = no_axis;
};

// Leaves out weights whose bytes another tensor shares, since those have no form of their own.
std::vector<LayerWeights> layer_weights(const Graph& graph);

// The weights must have a channel axis.
Filters filters_of(const Graph& graph, const LayerWeights& weights);

// Whether its values are a trained network's, though --dtype may have converted them.
bool has_trained_values(const Tensor& constant);

// The stored value that stands for zero, for each element in row-major order.
Values zero_points_of(const Tensor& constant);

// Marks the elements that are not zero. Returns nothing unless the zeros are the model's own or
// were asked for. Zeros that only come from the rounding of --dtype are not counted.
std::optional<std::vector<bool>> nonzeros_of(const Tensor& constant);

// These read "2:4" or "75%", and write it again.
Pruning parse_pruning(const std::string& text);
std::string pruning_text(const Pruning& pruning);

// Reads a percentage below 100.
double parse_share_of_zeros(const std::string& text);
std::string share_of_zeros_text(double share);

}  // namespace spillway::inline graph
