#include "workloads/passes/prune.h"

#include <algorithm>
#include <cmath>

#include "workloads/graph/analyses/sparsity.h"
#include "workloads/graph/values/contents.h"

namespace spillway::passes {
namespace {

// A filter has one scale, so its stored values can be compared as they are.
std::string pruned_bytes(const Tensor& dense, const Filters& filters, const Pruning& pruning) {
  TensorSlice weights = values_of(dense);
  const Values zeros = zero_points_of(dense);
  const int64_t depth = size_of(filters.offsets);
  const bool is_structured = pruning.group > 0;
  const int64_t kept =
      is_structured
          ? pruning.kept
          : std::max<int64_t>(std::llround(static_cast<double>(depth) * (1 - pruning.share)), 1);
  std::vector<std::pair<double, int64_t>> by_size;
  for (const int64_t start : filters.starts) {
    for (int64_t begin = 0, end = 0; begin < depth; begin = end) {
      end = is_structured ? std::min(begin + pruning.group, round_up(begin + 1, filters.channels))
                          : depth;
      by_size.clear();
      for (int64_t k = begin; k < end; ++k) {
        const int64_t at = start + filters.offsets[k];
        const double size = std::abs(weights.values[at] - zeros[at]);
        by_size.emplace_back(std::isnan(size) ? 0 : -size, at);
      }
      const auto first_dropped = by_size.begin() + std::min(kept, end - begin);
      std::nth_element(by_size.begin(), first_dropped, by_size.end());
      for (auto dropped = first_dropped; dropped != by_size.end(); ++dropped) {
        weights.values[dropped->second] = zeros[dropped->second];
      }
    }
  }
  return encode_slice(dense, weights);
}

void prune_constant(Tensor& constant, const Filters& filters, const Pruning& pruning) {
  // A converted constant is made from its original, so that is what must lose its weights.
  if (constant.original && constant.original->shape == constant.shape) {
    Tensor original = *constant.original;
    prune_constant(original, filters, pruning);
    constant.original = std::make_shared<const Tensor>(std::move(original));
    const Quantization quantization = constant.quantization;
    retype(constant, constant.type);
    constant.quantization = quantization;
  } else {
    constant.contents = std::make_shared<Contents>(
        [dense = constant, filters, pruning](const Tensor& /*self*/) {
          return pruned_bytes(dense, filters, pruning);
        },
        constant.contents->depth() + 1);
  }
  constant.values.reset();
  constant.is_pruned = true;
}

}  // namespace

void prune_weights(Graph& graph, const Pruning& pruning) {
  if (pruning == Pruning{}) {
    return;
  }
  int layers = 0;
  for (const LayerWeights& weights : layer_weights(graph)) {
    if (Tensor& tensor = graph.tensors[weights.tensor];
        weights.channel_axis != no_axis && tensor.shape[weights.channel_axis] > pruning.kept &&
        tensor.contents && tensor.unsupported_reason.empty()) {
      prune_constant(tensor, filters_of(graph, weights), pruning);
      layers += size_of(weights.readers);
    }
  }
  const auto all = std::ranges::count_if(
      graph.operators, [&graph](const Operator& op) { return macs_of(graph, op) > 0; });
  graph.notices.push_back(
      fmt::format("sizes and costs are as if each filter were pruned to {} sparsity, in {} of the "
                  "{} that multiply; what that does to the model's accuracy is not known",
                  pruning_text(pruning), layers, counted(all, "layer")));
}

void state_activation_zeros(Graph& graph, double zeros) {
  const std::vector<TensorId> roots = storage_roots(graph);
  for (const Operator& op : graph.operators) {
    if (macs_of(graph, op) > 0 && !graph.tensors[op.inputs.front()].is_constant() &&
        !contains(graph.inputs, roots[op.inputs.front()])) {
      graph.tensors[op.inputs.front()].stated_zeros = zeros;
    }
  }
  graph.notices.push_back(
      fmt::format("costs are as if {} of the activations between layers were zero, evenly spread",
                  share_of_zeros_text(zeros)));
}

}  // namespace spillway::passes
