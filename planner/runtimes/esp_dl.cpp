// Models Espressif's ESP-DL at 12c0616, with all of its tensors in one memory. It places them by
// best fit, as it meets them in running order.
#include "planner/runtimes/common/buffers.h"
#include "planner/runtimes/common/flash.h"
#include "planner/runtimes/common/fusion.h"
#include "planner/runtimes/common/subgraphs.h"
#include "planner/runtimes/common/unsupported.h"
#include "planner/runtimes/runtimes.h"
#include "workloads/graph/attribute_keys.h"

namespace spillway::runtimes {
namespace esp_dl {
namespace {

// This size is assumed, for a module and its tensors' objects on the heap.
constexpr Bytes objects_of_layer{384};
// This size is assumed, for a node in the .espdl file with its names, shapes and attributes.
constexpr Bytes record_of_layer{1024};

// The list is from operator_support_state.md and dl_module_creator.hpp. ESP-DL's quantizer,
// ESP-PPQ, turns any activation into a table, and a batch normalisation into arithmetic.
bool has_module(const LayerView& layer) {
  return layer.op.is_view || layer.is_activation() || layer.is_convolution() || layer.is_pool() ||
         layer.is(
             "conv_transpose dense matmul global_average_pool add sub mul div pow fmod floor_mod "
             "neg exp log sqrt square squared_difference rsqrt reciprocal equal greater "
             "greater_equal less less_equal quantize dequantize batch_norm layer_norm rms_norm "
             "l2_norm softmax log_softmax reduce_mean reduce_sum reduce_prod reduce_max "
             "reduce_min reduce_norm global_max_pool lstm gru resize concat split slice pad copy "
             "reshape transpose gather scatter depth_to_space space_to_depth");
}

CheckResult check_layer(const LayerView& layer) {
  if (!has_module(layer)) {
    return lacks_operator();
  }
  const bool needs_integers =
      layer.is_convolution() || layer.is(
                                    "conv_transpose dense matmul max_pool resize equal greater "
                                    "greater_equal less less_equal");
  if (is_float(layer.type) && (needs_integers || layer.type != DataType::float32)) {
    return lacks_type(layer.type, "int8");
  }
  if (has_narrow_weights(layer)) {
    return lacks_type(DataType::int4, "int8");
  }
  if (layer.is("resize") && (!layer.is_8_bit() || layer.op.attributes.get(attr::mode) == "cubic")) {
    return Unsupported{"resizes only int8, to the nearest pixel or linearly", "use one of those"};
  }
  if (CheckResult unsupported = check_plain_window(layer)) {
    return unsupported;
  }
  if (layer.is_convolution() && layer.work.products > 1) {
    return Unsupported{"has no grouped convolutions but depthwise ones",
                       "split it into one convolution for each group"};
  }
  return std::nullopt;
}

// These modules are made with MODULE_INPLACE_CHANGED_BUFFER; Mul, Sub and Div are not. Only the
// first input that is large enough is tried.
bool overwrites(const LayerView& layer, TensorId input) {
  const auto is_candidate = [&](TensorId id) {
    const Tensor& tensor = layer.graph.tensors[id];
    return !tensor.is_constant() && tensor.bytes() >= layer.output.bytes() &&
           !contains(layer.graph.outputs, id);
  };
  const auto first = std::find_if(layer.op.inputs.begin(), layer.op.inputs.end(), is_candidate);
  return first != layer.op.inputs.end() && *first == input &&
         (layer.is_activation() ||
          layer.is("add neg exp log sqrt fmod floor_mod quantize layer_norm rms_norm l2_norm"));
}

// ESP-DL's MemoryManagerGreedy, which plays the allocations through a heap once.
class Heap {
 public:
  // Takes the smallest hole that is large enough, and of those the oldest. If there is none, the
  // heap grows.
  Bytes take(Bytes size) {
    auto best = holes_.end();
    for (auto hole = holes_.begin(); hole != holes_.end(); ++hole) {
      if (hole->size >= size && (best == holes_.end() || hole->size < best->size)) {
        best = hole;
      }
    }
    if (best == holes_.end()) {
      best = std::find_if(holes_.begin(), holes_.end(),
                          [this](const Hole& hole) { return hole.end() == top_; });
    }
    if (best == holes_.end()) {
      return std::exchange(top_, top_ + size);
    }
    const Hole hole = *best;
    holes_.erase(best);
    if (hole.size > size) {
      holes_.push_back({hole.offset + size, hole.size - size});
    }
    top_ = std::max(top_, hole.offset + size);
    return hole.offset;
  }

  void give_back(Bytes offset, Bytes size) {
    Hole merged{offset, size};
    std::erase_if(holes_, [&](const Hole& hole) {
      const bool touches = hole.end() == offset || hole.offset == offset + size;
      if (touches) {
        merged = {std::min(merged.offset, hole.offset), merged.size + hole.size};
      }
      return touches;
    });
    holes_.push_back(merged);
  }

 private:
  struct Hole {
    Bytes offset;
    Bytes size;

    [[nodiscard]] Bytes end() const { return offset + size; }
  };

  std::vector<Hole> holes_;  // The oldest hole comes first.
  Bytes top_;
};

void pack(std::vector<ArenaBuffer>& buffers) {
  Heap heap;
  std::multimap<OperatorId, const ArenaBuffer*> live;  // The key is the buffer's last use.
  for (ArenaBuffer& buffer : buffers) {
    for (; !live.empty() && live.begin()->first < buffer.first; live.erase(live.begin())) {
      heap.give_back(live.begin()->second->offset, live.begin()->second->size);
    }
    if (buffer.size > Bytes{}) {
      buffer.offset = heap.take(buffer.size);
      live.emplace(buffer.last, &buffer);
    }
  }
}

}  // namespace
}  // namespace esp_dl

Deployment deploy_with_esp_dl(const Graph& graph, const RuntimeTarget& target) {
  BufferRules rules{.alignment = Bytes{16}};
  rules.overwrites = [&](const Operator& op, TensorId input) {
    return esp_dl::overwrites({graph, op}, input);
  };
  rules.result_type = [](const Operator& op) {
    return is_among(op.type, "softmax log_softmax") ? std::optional{DataType::float32}
                                                    : std::nullopt;
  };
  const ChainRule extends = [&](const OperatorGroup& chain, const Operator& /*next*/) {
    return is_listed(graph, target.fuses, chain);
  };
  ArenaBuffers arena{graph, find_chains(graph, extends), rules};
  esp_dl::pack(arena.buffers());

  Deployment deployment = arena.deployment();
  deployment.refusals = refusals_by(graph, "ESP-DL", esp_dl::check_layer);
  const int64_t layers = size_of(graph.operators);
  complete_arena(deployment, graph, {"layer objects", esp_dl::objects_of_layer * layers});
  // A whole tensor has one scale, which is a power of two.
  store_in_flash(deployment, graph,
                 {Bytes{16}, Bytes{}, {"layer records", esp_dl::record_of_layer * layers}});
  deployment.is_flash_estimated = true;
  // A layer's filter has the type of its data, so there is no 16x8 scheme.
  if (std::ranges::any_of(graph.operators, [&graph](const Operator& op) {
        const LayerView layer{graph, op};
        return layer.type == DataType::int16 && layer.weights() != nullptr &&
               bits_of(layer.weights()->type) == 8;
      })) {
    deployment.caveats.emplace_back(
        "ESP-DL's int16 layers have 16-bit weights, which take twice the bytes counted here");
  }
  judge_subgraphs(graph, {.branch_refusal = "ESP-DL has no branches"}, deployment);
  return deployment;
}

}  // namespace spillway::runtimes
