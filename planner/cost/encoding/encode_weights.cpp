#include "planner/cost/encoding/encode_weights.h"

#include <algorithm>
#include <memory>

#include "planner/cost/encoding/forms.h"
#include "planner/plan/jobs.h"

namespace spillway::planner {
namespace {

bool runs_all_readers(const Graph& graph, const LayerWeights& weights, const EngineSpec& engine) {
  return std::ranges::none_of(weights.readers, [&](OperatorId op) {
    return unsupported_reason(graph, graph.operators[op], engine).has_value();
  });
}

double seconds_with_ideal_memory(const Graph& graph, const Operator& op, const EngineSpec& engine) {
  KernelCall call{.arithmetic = arithmetic_type(graph, op)};
  call.operator_type = op.type;
  call.work = op.rules.work(graph.whole_output(op));
  for (const auto& [role, id] :
       {std::pair{Operand::Role::left, op.inputs[0]}, std::pair{Operand::Role::right, op.inputs[1]},
        std::pair{Operand::Role::result, op.outputs[0]}}) {
    Operand& operand = call.operands.emplace_back();
    operand.role = role;
    operand.pattern.segment = graph.tensors[id].bytes();
    operand.type = graph.tensors[id].type;
    operand.rate = {1};
  }
  const Job job = engine.job_for(call);
  return to_seconds(engine.clock.time_of(job.setup + job.compute));
}

// Encoding would tie a depthwise layer to an array that is poor at it, to save very few bytes.
bool is_better_on_a_core(const Graph& graph, const Platform& platform, const LayerWeights& weights,
                         const EngineSpec& npu) {
  const Operator& op = graph.operators[weights.readers.front()];
  return op.rules.work(graph.whole_output(op)).kernel == KernelClass::depthwise &&
         std::ranges::any_of(platform.engines, [&](const EngineSpec& core) {
           return core.mcu() != nullptr && runs_all_readers(graph, weights, core) &&
                  seconds_with_ideal_memory(graph, op, core) <
                      seconds_with_ideal_memory(graph, op, npu);
         });
}

bool has_same_sparse_form(const ZeroSkipping& a, const ZeroSkipping& b) {
  return a.kept == b.kept && a.group == b.group && a.of_weights == b.of_weights;
}

bool has_same_codec(const WeightDecoder& a, const WeightDecoder& b) {
  return a.exists() == b.exists() && a.codec == b.codec && a.ratio == b.ratio;
}

// The first NPU that can run the layer and gains by a form of its own decides the form.
std::shared_ptr<const Encoding> encoding_for(const Graph& graph, const Platform& platform,
                                             const LayerWeights& weights) {
  const Tensor& tensor = graph.tensors[weights.tensor];
  for (const EngineSpec& engine : platform.engines) {
    if (!has_weight_format(engine) || !runs_all_readers(graph, weights, engine) ||
        is_better_on_a_core(graph, platform, weights, engine)) {
      continue;
    }
    const NpuSpec& npu = *engine.npu();
    const std::optional<SparseForm> sparse = sparse_form(graph, weights, npu.sparsity);
    const int64_t elements = volume(tensor.shape);
    const int64_t kept = sparse ? sparse->all_kept() : elements;
    Encoding encoding{.metadata = sparse ? sparse->metadata : Bytes{},
                      .multiplied = static_cast<double>(kept) / static_cast<double>(elements)};
    encoding.decoded = bytes_of(tensor.type, kept) + encoding.metadata;
    encoding.size = compressed_size(tensor, sparse, npu.decoder) + encoding.metadata;
    const bool is_compressed = encoding.size < encoding.decoded;
    if (!sparse && !is_compressed) {
      continue;
    }
    for (const EngineSpec& reader : platform.engines) {
      if (const NpuSpec* other = reader.npu();
          other != nullptr && (!sparse || has_same_sparse_form(npu.sparsity, other->sparsity)) &&
          (!is_compressed || has_same_codec(npu.decoder, other->decoder))) {
        encoding.steps[reader.name] = sparse ? sparse->share_of_steps(other->cols) : 1;
      }
    }
    return std::make_shared<const Encoding>(std::move(encoding));
  }
  return nullptr;
}

}  // namespace

bool has_weight_format(const EngineSpec& engine) {
  const NpuSpec* npu = engine.npu();
  return npu != nullptr &&
         (npu->sparsity.group > 0 || npu->sparsity.of_weights || npu->decoder.exists());
}

std::optional<Graph> encode_weights(const Graph& graph, const Platform& platform) {
  if (platform.runtime.arena || std::ranges::none_of(platform.engines, has_weight_format)) {
    return std::nullopt;
  }
  Graph encoded = graph;
  for (Tensor& tensor : encoded.tensors) {
    tensor.encoding.reset();
  }
  for (const LayerWeights& weights : layer_weights(encoded)) {
    encoded.tensors[weights.tensor].encoding = encoding_for(encoded, platform, weights);
  }
  return encoded;
}

}  // namespace spillway::planner
