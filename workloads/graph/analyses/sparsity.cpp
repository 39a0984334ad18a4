#include "workloads/graph/analyses/sparsity.h"

#include <algorithm>

#include "models/work/sparsity_pattern.h"
#include "workloads/graph/values/contents.h"

namespace spillway::inline graph {
namespace {

bool takes_as_weights(const Graph& graph, const Operator& op, TensorId tensor) {
  if (op.data_inputs < 2 || op.inputs[1] != tensor || std::ranges::count(op.inputs, tensor) > 1) {
    return false;
  }
  const Work work = op.rules.work(graph.whole_output(op));
  return work.macs() > 0 && work.weight_uses == 1;
}

int input_channel_axis(const Operator& op) {
  return op.rules.accumulation ? op.rules.accumulation->cut_axis(1) : no_axis;
}

const Tensor& before_conversion(const Tensor& constant) {
  return constant.original && constant.original->shape == constant.shape ? *constant.original
                                                                         : constant;
}

}  // namespace

std::vector<LayerWeights> layer_weights(const Graph& graph) {
  const std::vector<TensorId> roots = storage_roots(graph);
  const std::vector<std::vector<OperatorId>> readers = readers_of(graph);
  std::vector<int> sharers(roots.size());
  for (const TensorId root : roots) {
    ++sharers[root];
  }
  std::vector<LayerWeights> all;
  for (TensorId id = 0; id < size_of(roots); ++id) {
    const Tensor& tensor = graph.tensors[id];
    const auto multiplies = [&](OperatorId op) {
      return takes_as_weights(graph, graph.operators[op], id);
    };
    if (!tensor.is_constant() || tensor.rank() < 2 || sharers[roots[id]] > 1 ||
        readers[id].empty() || contains(graph.outputs, id) ||
        !std::ranges::all_of(readers[id], multiplies)) {
      continue;
    }
    const int axis = input_channel_axis(graph.operators[readers[id].front()]);
    const bool agree = std::ranges::all_of(readers[id], [&](OperatorId op) {
      return input_channel_axis(graph.operators[op]) == axis;
    });
    all.push_back({id, readers[id], agree ? axis : no_axis});
  }
  return all;
}

Filters filters_of(const Graph& graph, const LayerWeights& weights) {
  const Shape& shape = graph.tensors[weights.tensor].shape;
  const Footprint& footprint = graph.operators[weights.readers.front()].rules.inputs[1];
  const TensorSlice all{whole(shape)};
  std::vector<Shape> across;
  std::vector<Shape> within;
  for (int axis = 0; axis < size_of(shape); ++axis) {
    if (axis != weights.channel_axis) {
      (footprint[axis].output_axis == no_axis ? within : across)
          .push_back(all.offsets(axis, all.region[axis]));
    }
  }
  within.push_back(all.offsets(weights.channel_axis, all.region[weights.channel_axis]));
  Filters filters{.channels = shape[weights.channel_axis]};
  filters.starts = all_sums(across);
  filters.offsets = all_sums(within);
  return filters;
}

bool has_trained_values(const Tensor& constant) {
  const Tensor& source = before_conversion(constant);
  return source.contents && !source.is_stand_in && source.unsupported_reason.empty();
}

Values zero_points_of(const Tensor& constant) {
  const Quantization& quantization = constant.quantization;
  Values zeros(volume(constant.shape), constant.is_scaled() ? quantization.zero() : 0);
  if (constant.is_scaled() && quantization.axis != no_axis && quantization.axis < constant.rank() &&
      size_of(quantization.zero_points) == constant.shape[quantization.axis]) {
    for_each_along(whole(constant.shape), quantization.axis, [&](int64_t position, int64_t index) {
      zeros[position] = quantization.zero(index);
    });
  }
  return zeros;
}

std::optional<std::vector<bool>> nonzeros_of(const Tensor& constant) {
  if (!constant.is_pruned && !has_trained_values(constant)) {
    return std::nullopt;
  }
  const Tensor& source = before_conversion(constant);
  const Values values = values_of(source).values;
  const Values zeros = zero_points_of(source);
  std::vector<bool> is_nonzero(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    is_nonzero[i] = values[i] != zeros[i];
  }
  return is_nonzero;
}

Pruning parse_pruning(const std::string& text) {
  if (contains(text, ':')) {
    const auto [kept, group] = parse_sparsity_pattern(text);
    return {.kept = kept, .group = group};
  }
  if (!trim(text).ends_with('%')) {
    reject("'{}' is neither a pattern such as 2:4 nor a share of zeros such as 75%", text);
  }
  return {.share = parse_share_of_zeros(text)};
}

std::string pruning_text(const Pruning& pruning) {
  return pruning.group > 0 ? fmt::format("{}:{}", pruning.kept, pruning.group)
                           : share_of_zeros_text(pruning.share);
}

double parse_share_of_zeros(const std::string& text) {
  const double zeros = parse_percentage(text);
  if (zeros >= 1) {
    reject("'{}' leaves nothing but zeros; it must be below 100%", text);
  }
  return zeros;
}

std::string share_of_zeros_text(double share) {
  return fmt::format("{:.12g}%", share * 100);
}

}  // namespace spillway::inline graph
