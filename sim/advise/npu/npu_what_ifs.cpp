#include "sim/advise/npu/npu_what_ifs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "models/spec/loading/document.h"
#include "models/spec/loading/engine_copies.h"
#include "planner/cost/command_cost.h"
#include "planner/cost/encoding/encode_weights.h"
#include "planner/plan/jobs.h"
#include "sim/advise/npu/npu_use.h"
#include "workloads/graph/analyses/sparsity.h"

namespace spillway::advise {
namespace {

// These shares of the run's time were chosen by hand. Smaller ones would try more levers in vain.
constexpr double worthwhile_saving = 0.02;
constexpr double large_share = 0.2;

using NpuChange = std::function<void(NpuSpec&)>;

// The levers of one NPU of the platform's file. They change all the copies that its `count` makes.
class NpuLevers {
 public:
  NpuLevers(const study::Request& request, const study::Result& result, std::vector<int> copies,
            std::vector<WhatIf>& what_ifs)
      : request_{request},
        result_{result},
        copies_{std::move(copies)},
        engine_{result.platform.engines[copies_.front()]},
        npu_{*engine_.npu()},
        what_ifs_{what_ifs} {
    for (const CommandId id :
         result.simulation ? deciding_commands(result) : std::vector<CommandId>{}) {
      if (contains(copies_, result.plan().commands[id].engine)) {
        commands_.push_back(id);
        busy_ += result.simulation->record.commands[id].busy;
      }
    }
    seconds_as_asked_ = estimated_seconds(result.platform);
  }

  void add_all() {
    // A named accelerator has the shape that its compiler knows.
    if (result_.simulation && npu_.accelerator.empty() && npu_.dataflow != Dataflow::streaming) {
      add_depthwise_lanes();
      add_shapes();
      add_dataflows();
      add_feeders();
    }
    if (result_.simulation) {
      add_port_and_decoder();
    }
    // A real runtime drives one NPU, and stores the weights in its own way.
    if (!result_.platform.runtime.arena) {
      add_copy();
      add_weight_formats();
      add_pruning();
    }
  }

 private:
  void add(const std::string& name, const Names& keys) {
    Names& settings = what_ifs_.emplace_back(WhatIf{name, Change::hardware, request_})
                          .request.platform_options.settings;
    for (const std::string& key : keys) {
      settings.push_back(fmt::format("engines.{}.{}", engine_.name, key));
    }
  }

  [[nodiscard]] double estimated_seconds(const Platform& platform) const {
    double seconds = 0;
    CacheGuess caches{platform};
    for (const CommandId id : commands_) {
      const Command& command = result_.plan().commands[id];
      const Job job = job_of(result_.graph, platform, result_.plan(), command);
      seconds += planner::estimate_job(platform, command.engine, job, caches).seconds;
    }
    return seconds;
  }

  [[nodiscard]] Platform changed_by(const NpuChange& change) const {
    Platform platform = result_.platform;
    for (const int copy : copies_) {
      change(std::get<NpuSpec>(platform.engines[copy].model));
    }
    return platform;
  }

  // Prices the commands that the user waits for again, as they are, on the changed chip.
  [[nodiscard]] bool would_save_time(const Platform& changed) const {
    return seconds_as_asked_ - estimated_seconds(changed) >=
           worthwhile_saving * to_seconds(deciding_time(result_));
  }

  void add_if_quicker(const std::string& name, const Names& keys, const NpuChange& change) {
    if (would_save_time(changed_by(change))) {
      add(name, keys);
    }
  }

  [[nodiscard]] bool is_busy() const {
    return result_.simulation && ratio(busy_, deciding_time(result_)) >= large_share;
  }

  [[nodiscard]] bool waits_for_weights() const {
    if (!result_.simulation) {
      return result_.fails_by(planner::FailureKind::flash);
    }
    const Platform& platform = result_.platform;
    return std::ranges::any_of(platform.pools_for_weights(), [&](PoolKind pool) {
      const Duration busy = result_.simulation->record.memories[platform.pool(pool).memory].busy;
      return ratio(busy, result_.simulation->latency) >= large_share;
    });
  }

  void add_depthwise_lanes() {
    const auto multipliers = static_cast<double>(npu_.rows * npu_.cols * npu_.depth);
    const double lanes = npu_.depthwise_lanes > 0 ? std::min(2 * npu_.depthwise_lanes, multipliers)
                                                  : std::max(std::floor(multipliers / 4), 1.0);
    // Layers that the plan has given to a core may come back.
    if (depthwise_use(result_, copies_.front()).share_on_cores >= worthwhile_saving ||
        would_save_time(changed_by([lanes](NpuSpec& npu) { npu.depthwise_lanes = lanes; }))) {
      add(fmt::format("{} with {:g} depthwise lanes", engine_.name, lanes),
          {fmt::format("depthwise_lanes={}", lanes)});
    }
  }

  // These are twice the array each way, and then the same multipliers in another shape.
  void add_shapes() {
    const int64_t rows = npu_.rows;
    const int64_t cols = npu_.cols;
    std::vector<std::pair<int64_t, int64_t>> shapes{{2 * rows, cols}, {rows, 2 * cols}};
    if (cols % 2 == 0) {
      shapes.emplace_back(2 * rows, cols / 2);
    }
    if (rows % (2 * npu_.patch_width) == 0) {
      shapes.emplace_back(rows / 2, 2 * cols);
    }
    for (const std::pair<int64_t, int64_t>& shape : shapes) {
      add_if_quicker(fmt::format("{} as a {}x{} array", engine_.name, shape.first, shape.second),
                     {fmt::format("rows={}", shape.first), fmt::format("cols={}", shape.second)},
                     [&shape](NpuSpec& npu) {
                       npu.rows = shape.first;
                       npu.cols = shape.second;
                     });
    }
  }

  void add_dataflows() {
    // They are in the order of `Dataflow`.
    constexpr std::array systolic{"output", "weight", "input"};
    for (std::size_t i = 0; i < systolic.size() && npu_.dataflow != Dataflow::broadcast; ++i) {
      add_if_quicker(fmt::format("{} {}-stationary", engine_.name, systolic.at(i)),
                     {fmt::format("dataflow={}_stationary", systolic.at(i))},
                     [i](NpuSpec& npu) { npu.dataflow = static_cast<Dataflow>(i); });
    }
  }

  void add_feeders() {
    const Bytes buffer = npu_.local_buffer * 2;
    add_if_quicker(fmt::format("{} with a local buffer of {}", engine_.name, to_string(buffer)),
                   {fmt::format("local_buffer={}", buffer.count)},
                   [buffer](NpuSpec& npu) { npu.local_buffer = buffer; });
    const double lanes = 2 * npu_.vector_lanes;
    add_if_quicker(fmt::format("{} with {:g} vector lanes", engine_.name, lanes),
                   {fmt::format("vector_lanes={}", lanes)}, [lanes](NpuSpec& npu) {
                     // The lanes of the other units follow these unless they are given.
                     for (double* other : {&npu.pooling_lanes, &npu.special_lanes}) {
                       *other = *other == npu.vector_lanes ? lanes : *other;
                     }
                     npu.vector_lanes = lanes;
                   });
  }

  void add_port_and_decoder() {
    Platform wider = result_.platform;
    const Bytes width = engine_.port.width * 2;
    for (const int copy : copies_) {
      wider.engines[copy].port.width = width;
    }
    if (width <= engine_.port.burst && would_save_time(wider)) {
      add(fmt::format("{} with a port of {} bytes", engine_.name, width.count),
          {fmt::format("port_width={}", width.count)});
    }
    if (const double rate = 2 * npu_.decoder.bytes_per_cycle; npu_.decoder.exists()) {
      add_if_quicker(fmt::format("{} with a decoder of {:g} bytes a cycle", engine_.name, rate),
                     {fmt::format("weight_decoder.bytes_per_cycle={}", rate)},
                     [rate](NpuSpec& npu) { npu.decoder.bytes_per_cycle = rate; });
    }
  }

  void add_copy() {
    const int count = size_of(copies_) + 1;
    if (is_busy() && study::planner_for(request_, result_.platform).searches &&
        index_named(result_.platform.engines, name_of_copy(engine_.name, count)) < 0) {
      add(count == 2 ? "a second " + engine_.name
                     : fmt::format("{} copies of {}", count, engine_.name),
          {fmt::format("count={}", count)});
    }
  }

  // A form is offered only if the weights themselves shrink in it, so no gain is assumed.
  void add_if_smaller(const std::string& name, const std::string& key, const NpuChange& change) {
    const auto weights_of = [](const Graph& graph) { return facts_of(graph).weight_bytes; };
    const std::optional<Graph> encoded = planner::encode_weights(result_.graph, changed_by(change));
    if (encoded && ratio(weights_of(*encoded), std::max(weights_of(result_.graph), Bytes{1})) <=
                       1 - worthwhile_saving) {
      add(name, {key});
    }
  }

  void add_weight_formats() {
    const bool waits = waits_for_weights();
    if (request_.planner_options.compress) {
      return;
    }
    if (const int64_t rate = engine_.port.width.count; waits && !npu_.decoder.exists()) {
      add_if_smaller(engine_.name + " with a Huffman decoder for weights",
                     fmt::format("weight_decoder={{codec: huffman, bytes_per_cycle: {}}}", rate),
                     [rate](NpuSpec& npu) {
                       npu.decoder = {static_cast<double>(rate), WeightDecoder::Codec::huffman};
                     });
    }
    if ((waits || is_busy()) && !npu_.sparsity.exists() && npu_.dataflow != Dataflow::streaming) {
      const Pruning pruning = result_.model.options.sparsity.value_or(Pruning{});
      const Pruning pattern = pruning.group > 0 ? pruning : Pruning{.kept = 2, .group = 4};
      add_if_smaller(fmt::format("{} with {} sparsity", engine_.name, pruning_text(pattern)),
                     "sparsity=" + pruning_text(pattern), [&pattern](NpuSpec& npu) {
                       npu.sparsity = {.kept = pattern.kept, .group = pattern.group};
                     });
      add_if_smaller(engine_.name + " skipping zero weights", "skips_zeros=weights",
                     [](NpuSpec& npu) { npu.sparsity.of_weights = true; });
    }
  }

  // The NPU could use zeros that the model does not have.
  void add_pruning() {
    const ZeroSkipping& skipping = npu_.sparsity;
    const bool is_sparse = std::ranges::any_of(result_.graph.tensors, [](const Tensor& tensor) {
      return tensor.encoding && tensor.encoding->multiplied < 1;
    });
    const Pruning pruning{skipping.kept, skipping.group, skipping.of_weights ? 0.5 : 0};
    const std::string name = fmt::format("weights pruned to {} sparsity", pruning_text(pruning));
    if (pruning != Pruning{} && !is_sparse && (is_busy() || waits_for_weights()) &&
        index_named(what_ifs_, name) < 0) {
      what_ifs_.emplace_back(WhatIf{name, Change::model, request_}).request.model_options.sparsity =
          pruning;
    }
  }

  const study::Request& request_;
  const study::Result& result_;
  std::vector<int> copies_;
  const EngineSpec& engine_;
  const NpuSpec& npu_;
  std::vector<WhatIf>& what_ifs_;
  std::vector<CommandId> commands_;  // These are the copies' own, of those that decide the time.
  Duration busy_;
  double seconds_as_asked_ = 0;
};

}  // namespace

std::vector<WhatIf> npu_what_ifs(const study::Request& request, const study::Result& result) {
  const std::vector<EngineSpec>& engines = result.platform.engines;
  const PlatformOptions& options = request.platform_options;
  const std::map<std::string, int64_t> counts =
      platform_document(request.platform, options.settings, options.runtime, options.files).counts;
  std::vector<WhatIf> what_ifs;
  std::vector<bool> is_copy(engines.size());
  for (int index = 0; index < size_of(engines); ++index) {
    const std::string& name = engines[index].name;
    if (engines[index].npu() == nullptr || is_copy[index]) {
      continue;
    }
    std::vector<int> copies{index};
    for (int64_t number = 2; counts.contains(name) && number <= counts.at(name); ++number) {
      if (const int copy = index_named(engines, name_of_copy(name, number)); copy >= 0) {
        copies.push_back(copy);
        is_copy[copy] = true;
      }
    }
    NpuLevers{request, result, std::move(copies), what_ifs}.add_all();
  }
  return what_ifs;
}

}  // namespace spillway::advise
