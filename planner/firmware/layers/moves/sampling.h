// Layers whose kernels look up each row and column in a table. runtime/kernels/moves/spw_samples.h
// describes the tables.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "planner/firmware/layers/layer.h"

namespace spillway::firmware {

struct SampledAxis {
  int axis = 0;
  int taps = 1;
  bool has_weights = false;
  // Lists, for each index of the output in turn, the index of each tap and then any weight of each.
  std::function<Words(const Graph& with_scales)> table;
};

// The input has the same axes as the output, and at most two are sampled. `settings` are the
// kernel's own parameters, which follow the spw_samples_t.
Layer sampling_layer(const Graph& graph, const Operator& op, const std::string& kernel,
                     const std::vector<SampledAxis>& sampled, const Parameters& settings);

// Its kernel only copies, so each axis has one tap and no weights.
Layer picking_layer(const Graph& graph, const Operator& op,
                    const std::vector<SampledAxis>& sampled);

}  // namespace spillway::firmware
