// The sizes of one tensor of weights in an NPU's sparse form, and behind its decoder.
#pragma once

#include <optional>
#include <vector>

#include "models/timing/engine/npu.h"
#include "workloads/graph/analyses/sparsity.h"

namespace spillway::planner {

// The weights that are stored, and what says where they belong.
struct SparseForm {
  std::vector<bool> is_stored;  // By element.
  Shape kept;                   // How many each filter stores.
  int64_t depth = 0;            // How many each filter has.
  Bytes metadata;

  [[nodiscard]] int64_t all_kept() const;
  // The columns of an array move in step, so each fold takes as long as its fullest filter.
  [[nodiscard]] double share_of_steps(int64_t columns) const;
};

// Returns nothing if the zeros are not known, do not follow the NPU's pattern, or are too few to
// pay for their metadata.
std::optional<SparseForm> sparse_form(const Graph& graph, const LayerWeights& weights,
                                      const ZeroSkipping& skipping);

// The size of the stored values in front of the decoder. Values that do not shrink, or whose ratio
// cannot be measured, stay as they are.
Bytes compressed_size(const Tensor& weights, const std::optional<SparseForm>& sparse,
                      const WeightDecoder& decoder);

}  // namespace spillway::planner
