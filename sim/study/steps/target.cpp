#include "sim/study/steps/target.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "planner/cost/encoding/encode_weights.h"
#include "planner/runtimes/runtimes.h"
#include "planner/schedule/fusions.h"
#include "sim/imports/dumps/state.h"
#include "workloads/graph/analyses/precision.h"
#include "workloads/ops/registry.h"
#include "workloads/readers/load.h"
#include "workloads/readers/tflite/subgraphs/tflite_subgraphs.h"

namespace spillway::study {
namespace {

// An NPU whose part names no Ethos-U model counts as the model with as many multipliers.
std::string accelerator_of(const NpuSpec& npu) {
  if (!npu.accelerator.empty()) {
    return npu.accelerator;
  }
  const auto multipliers =
      std::bit_floor(static_cast<std::uint64_t>(npu.rows * npu.cols * npu.depth));
  return multipliers > 256 ? "ethos-u65-512"
                           : fmt::format("ethos-u55-{}", std::max<std::uint64_t>(multipliers, 32));
}

RuntimeTarget runtime_target_of(const Platform& platform) {
  RuntimeTarget target{.fuses = platform.runtime.fuses, .release = platform.runtime.release};
  // The first core runs the runtime, and the first NPU is the one that it drives.
  for (auto engine = platform.engines.rbegin(); engine != platform.engines.rend(); ++engine) {
    if (const McuSpec* core = engine->mcu()) {
      target.kernels = core->family;
      target.pointer = core->pointer;
    } else if (const NpuSpec* npu = engine->npu()) {
      target.accelerator = accelerator_of(*npu);
    }
  }
  return target;
}

void add_scratch(const Graph& graph, const Platform& platform, Bytes min, Overheads& overheads) {
  int cores = 0;
  overheads.scratch = min;
  for (const EngineSpec& engine : platform.engines) {
    // A core that works from the slow pool keeps its scratch there, unless the runtime has an
    // arena.
    if (engine.mcu() == nullptr || (engine.is_direct && !platform.runtime.arena)) {
      continue;
    }
    ++cores;
    for (const Operator& op : graph.operators) {
      overheads.scratch = std::max(overheads.scratch,
                                   engine.mcu()->scratch_for(op.type, arithmetic_type(graph, op),
                                                             op.rules.work(graph.whole_output(op)),
                                                             has_4_bit_weights(graph, op)));
    }
  }
  overheads.all_scratch = round_up(overheads.scratch, Overheads::scratch_alignment) * cores;
}

std::vector<Bytes> sizes_of_weights(const Graph& graph, Bytes scale_bytes) {
  const std::vector<int64_t> counts = channel_scales(graph);
  std::vector<Bytes> sizes{scale_bytes * std::reduce(counts.begin(), counts.end())};
  for (const Tensor& tensor : graph.tensors) {
    if (tensor.is_constant()) {
      sizes.push_back(tensor.bytes());
    }
  }
  sizes.push_back(readers::idle_weights(graph));
  return sizes;
}

Overheads overheads_of(const Graph& graph, const ModelFacts& model, const Platform& platform,
                       const std::optional<runtimes::Deployment>& deployment, bool is_own_plan) {
  Overheads overheads;
  const bool places_tensors = !platform.runtime.own_planner().empty();
  // Our own firmware's scratch is placed with the tensors, and its scales are parameters.
  const bool is_firmware = platform.runtime.is_firmware();
  if (!is_firmware) {
    add_scratch(graph, platform, deployment && !places_tensors ? deployment->planned : Bytes{},
                overheads);
  }
  if (deployment) {
    overheads.persistent = deployment->persistent;
    overheads.records = std::max(total_of(deployment->persistent) - model.state_bytes, Bytes{});
    overheads.scale_bytes = deployment->scale_bytes;
    overheads.keeps_scales_in_arena = deployment->keeps_scales_in_arena;
    overheads.flash = deployment->flash;
    overheads.is_flash_estimated = deployment->is_flash_estimated;
    if (places_tensors) {
      overheads.own_arena = {deployment->planned, deployment->arena};
    }
  } else if (model.state_bytes > Bytes{0}) {
    overheads.persistent = {{"state", model.state_bytes}};
  }
  if (!is_firmware && (!is_own_plan || !deployment || deployment->encoded_sizes.empty())) {
    overheads.weight_sizes = sizes_of_weights(graph, overheads.scale_bytes);
  }
  return overheads;
}

struct Deployed {
  Platform platform;
  std::optional<runtimes::Deployment> deployment;
  std::optional<Graph> encoded;  // There is one only if an NPU has a form for weights.
};

// The runtime's layout depends on the engines, and the pools depend on that layout, so the
// platform's loader calls back in between.
Deployed load_and_deploy(const Graph& graph, const ModelFacts& model, const Request& request) {
  PlatformOptions options = request.platform_options;
  std::optional<runtimes::Deployment> deployment;
  std::optional<Graph> encoded;
  options.known_operators = ops::operator_types();
  options.check_imports = imports::read_imports;
  options.known_planners = names_of(planner::planners());
  options.known_planners.emplace_back(cascades_planner);
  options.known_arenas = runtimes::arena_models();
  options.prefers_firmware = to_lower(request.chosen_planner()) == "fused";
  options.activation_bytes = model.naive_peak_bytes;
  options.overheads_of = [&](const Platform& platform) {
    // The graph is empty if a command wants a platform for no model in particular.
    if (platform.runtime.arena && !graph.tensors.empty()) {
      deployment = at_place(request.model, [&] {
        return runtimes::deploy(*platform.runtime.arena, graph, runtime_target_of(platform));
      });
    }
    encoded = at_place(request.model, [&] { return planner::encode_weights(graph, platform); });
    return overheads_of(encoded ? *encoded : graph, model, platform, deployment,
                        plans_as_runtime(request, platform.runtime));
  };
  Platform platform = load_platform(request.platform, options);
  return {std::move(platform), std::move(deployment), std::move(encoded)};
}

void check_encoding(const Graph& encoded, const Platform& platform, const Request& request) {
  if (platform.imports) {
    reject(
        "an NPU's sparse or compressed weights do not work on a platform with 'imports', as {} is",
        platform.name);
  }
  if (request.planner_options.compress &&
      std::ranges::any_of(encoded.tensors,
                          [](const Tensor& one) { return one.encoding != nullptr; })) {
    reject("-c lz4: the NPU of {} reads the weights in a sparse or compressed form of its own",
           platform.name);
  }
}

// The graph with its operators in the runtime's order, and marked with its choice of engines.
Graph deployed_graph(const Graph& loaded, const runtimes::Deployment& deployment,
                     const Platform& platform) {
  Graph graph = deployment.prepared ? *deployment.prepared : loaded;
  for (std::size_t position = 0; position < deployment.order.size(); ++position) {
    graph.operators[position] = loaded.operators[deployment.order[position]];
  }
  const bool has_npu =
      std::any_of(platform.engines.begin(), platform.engines.end(),
                  [](const EngineSpec& engine) { return engine.npu() != nullptr; });
  if (has_npu && deployment.compiles_for_npu) {
    for (OperatorId id = 0; id < size_of(graph.operators); ++id) {
      const auto reason = deployment.host_reasons.find(id);
      graph.operators[id].is_for_npu = reason == deployment.host_reasons.end();
      graph.operators[id].host_reason = graph.operators[id].is_for_npu ? "" : reason->second;
      graph.operators[id].input_has_offset = !deployment.without_offset.contains(id);
    }
  }
  return graph;
}

void mark_rounding(Graph& graph, const RuntimeSpec& runtime, const Request& request) {
  const bool follows_tflm =
      request.verify && request.verify->rounding
          ? *request.verify->rounding == Rounding::tflm
          : runtime.arena && (runtime.arena->is_tflm || runtime.arena->is_firmware);
  for (Operator& op : graph.operators) {
    op.numerics.follows_tflm = follows_tflm;
  }
}

}  // namespace

Target target_for(const Model& model, const Request& request) {
  auto [platform, deployment, encoded] = load_and_deploy(model.graph, model.facts, request);
  if (encoded) {
    check_encoding(*encoded, platform, request);
  }
  if (model.graph.is_precompiled &&
      !platform.runtime.arena.value_or(ArenaModel{}).loads_precompiled) {
    reject("{}: {}, or ask the runtime vela for its memory alone", request.model,
           readers::precompiled_reason("Ethos-U NPU by Vela"));
  }
  Graph graph = deployment ? deployed_graph(model.graph, *deployment, platform)
                : encoded  ? *encoded
                           : model.graph;
  planner::mark_fusions(graph, platform, deployment);
  mark_rounding(graph, platform.runtime, request);
  std::optional<imports::ImportSpec> import_spec = import_spec_for(request, platform);
  return {std::move(graph), std::move(platform), std::move(deployment),
          request.platform_options.stays_in_first_memory, std::move(import_spec)};
}

Platform platform_for(const Model& model, const Request& request) {
  return load_and_deploy(model.graph, model.facts, request).platform;
}

Platform platform_for(const Graph& graph, const std::string& name_or_path,
                      PlatformOptions options) {
  const Request request{.platform = name_or_path, .platform_options = std::move(options)};
  return load_and_deploy(graph, facts_of(graph), request).platform;
}

std::optional<imports::ImportSpec> import_spec_for(const Request& request,
                                                   const Platform& platform) {
  const planner::PlannerOptions& options = request.planner_options;
  if ((options.stream_input || (options.fast_io && platform.has_pool(PoolKind::slow))) &&
      std::any_of(platform.engines.begin(), platform.engines.end(),
                  [](const EngineSpec& engine) { return engine.is_direct; })) {
    reject("{}: {} has a core that needs its inputs whole, in the slow pool",
           options.stream_input ? "--stream-input" : "--fast-io", platform.name);
  }
  if (!platform.imports) {
    if (!request.imports.is_empty()) {
      reject(
          "--path, --state, --trials, --with and --reloads need a platform with 'imports', such as "
          "genio-720; {} has none",
          platform.name);
    }
    return std::nullopt;
  }
  if (request.verify || options.compress || options.stream_input) {
    reject("--verify, --stream-input and -c lz4 do not work on a platform with 'imports', as {} is",
           platform.name);
  }
  if (options.fast_io) {
    reject("--fast-io: {} imports its inputs and outputs from the slow pool", platform.name);
  }
  if (!platform.has_pool(PoolKind::slow)) {
    reject("{} imports its buffers from the slow pool, so -m needs two sizes, such as 896K+1G",
           platform.name);
  }
  imports::ImportSpec spec = imports::read_imports(*platform.imports);
  imports::apply_state(request.imports.state_files, request.files(), spec);
  return spec;
}

runtimes::Deployment deployment_in_pool(const Graph& graph, const Platform& platform,
                                        runtimes::Deployment smallest) {
  RuntimeTarget target = runtime_target_of(platform);
  target.arena = platform.pool_size(PoolKind::fast);
  if (!smallest.min_planned || smallest.arena >= *target.arena) {
    return smallest;
  }
  runtimes::Deployment roomy = runtimes::deploy(*platform.runtime.arena, graph, target);
  return roomy.arena <= *target.arena ? roomy : smallest;
}

}  // namespace spillway::study
