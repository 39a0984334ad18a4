#include "sim/run/sparsity/sparsity_report.h"

#include <algorithm>

#include "planner/cost/encoding/encode_weights.h"
#include "workloads/graph/analyses/sparsity.h"

namespace spillway::run {
namespace {

struct EncodingTotals {
  int tensors = 0;
  Bytes plain;
  Bytes decoded;
  Bytes stored;
  Bytes metadata;
  bool is_pruned = false;
  bool is_converted = false;
};

template <class Counts>
EncodingTotals encoding_totals(const Graph& graph, const Counts& counts) {
  EncodingTotals totals;
  for (const Tensor& tensor : graph.tensors) {
    if (tensor.encoding && counts(*tensor.encoding)) {
      ++totals.tensors;
      totals.plain += bytes_of(tensor.type, volume(tensor.shape));
      totals.decoded += tensor.encoding->decoded;
      totals.stored += tensor.encoding->size;
      totals.metadata += tensor.encoding->metadata;
      totals.is_pruned = totals.is_pruned || tensor.is_pruned;
      totals.is_converted = totals.is_converted || tensor.is_stand_in;
    }
  }
  return totals;
}

bool has_trained_weights(const Graph& graph) {
  return std::ranges::any_of(layer_weights(graph), [&graph](const LayerWeights& weights) {
    return has_trained_values(graph.tensors[weights.tensor]);
  });
}

std::string zeros_notice(const study::Result& result, const EngineSpec& engine) {
  const ZeroSkipping& skipping = engine.npu()->sparsity;
  const EncodingTotals totals = encoding_totals(result.graph, [&engine](const Encoding& encoding) {
    return encoding.multiplied < 1 && encoding.steps.contains(engine.name);
  });
  if (totals.tensors > 0) {
    return fmt::format(
        "the NPU skips {} in {} of weights, so {} shrink to {}, of which {} is metadata",
        totals.is_pruned ? "the zeros of --sparsity" : "the model's own zeros",
        counted(totals.tensors, "tensor"), to_string(totals.plain), to_string(totals.decoded),
        to_string(totals.metadata));
  }
  const std::string wanted =
      pruning_text({skipping.kept, skipping.group, skipping.of_weights ? 0.5 : 0});
  const bool are_known = has_trained_weights(result.graph) || result.model.options.sparsity;
  return fmt::format("the NPU skips no weights, since {}; --sparsity {} shows what pruning gives",
                     !are_known           ? "the model has no real ones"
                     : skipping.group > 0 ? "none of its layers has the pattern " + wanted
                                          : "none of its layers has enough zeros to pay for a mask",
                     wanted);
}

std::string decoder_notice(const study::Result& result, const EngineSpec& engine) {
  const EncodingTotals totals = encoding_totals(result.graph, [&engine](const Encoding& encoding) {
    return encoding.size < encoding.decoded && encoding.steps.contains(engine.name);
  });
  const bool is_stated = engine.npu()->decoder.codec == WeightDecoder::Codec::stated;
  if (totals.tensors == 0) {
    return is_stated || has_trained_weights(result.graph)
               ? "the NPU's decoder is idle, since none of the weights that it could read shrink"
               : "the NPU's decoder is idle, since the model has no real weights on which to "
                 "measure its codec; give it a 'ratio' instead";
  }
  return fmt::format(
      "the NPU decodes {} of weights from {} to {}, {}", counted(totals.tensors, "tensor"),
      to_string(totals.stored), to_string(totals.decoded),
      is_stated             ? "by the ratio that the platform states"
      : totals.is_converted ? "as measured after --dtype, which may round to fewer levels than a "
                              "converter does, and so compress better"
                            : "as measured on their values");
}

Names notices_of_npu(const study::Result& result, const EngineSpec& engine) {
  const NpuSpec& npu = *engine.npu();
  Names notices;
  if (npu.sparsity.of_activations && !result.model.options.activation_sparsity) {
    notices.emplace_back(
        "the NPU skips no activations, since their zeros depend on the input; "
        "--activation-sparsity states their share");
  }
  if (planner::has_weight_format(engine) && result.platform.runtime.arena) {
    notices.push_back(
        fmt::format("{} stores the weights in its own way, so the NPU skips and decodes none",
                    result.platform.runtime.name));
    return notices;
  }
  if (npu.sparsity.group > 0 || npu.sparsity.of_weights) {
    notices.push_back(zeros_notice(result, engine));
  }
  if (npu.decoder.exists()) {
    notices.push_back(decoder_notice(result, engine));
  }
  return notices;
}

}  // namespace

Names sparsity_notices(const study::Result& result) {
  Names notices;
  bool skips_weights = false;
  bool skips_activations = false;
  for (const EngineSpec& engine : result.platform.engines) {
    if (const NpuSpec* npu = engine.npu()) {
      skips_weights = skips_weights || npu->sparsity.group > 0 || npu->sparsity.of_weights;
      skips_activations = skips_activations || npu->sparsity.of_activations;
      // Copies of an NPU have the same to say.
      for (std::string& notice : notices_of_npu(result, engine)) {
        if (!contains(notices, notice)) {
          notices.push_back(std::move(notice));
        }
      }
    }
  }
  if (result.model.options.sparsity.value_or(Pruning{}) != Pruning{} && !skips_weights) {
    notices.emplace_back(
        "no engine skips the zeros of --sparsity; an NPU needs 'sparsity' or 'skips_zeros'");
  }
  if (result.model.options.activation_sparsity && !skips_activations) {
    notices.emplace_back(
        "no engine skips the zeros of --activation-sparsity; an NPU needs 'skips_zeros'");
  }
  return notices;
}

Json encoded_weights_json(const Graph& graph) {
  const EncodingTotals totals = encoding_totals(graph, [](const Encoding&) { return true; });
  if (totals.tensors == 0) {
    return {};
  }
  return {{"tensors", totals.tensors},
          {"plain_bytes", totals.plain.count},
          {"stored_bytes", totals.stored.count},
          {"metadata_bytes", totals.metadata.count}};
}

}  // namespace spillway::run
