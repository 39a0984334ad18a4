#include "sim/advise/what_ifs.h"

#include "models/spec/loading/document.h"
#include "sim/advise/npu/npu_what_ifs.h"
#include "sim/run/larger_pools.h"
#include "workloads/graph/analyses/precision.h"

namespace spillway::advise {
namespace {

class WhatIfList {
 public:
  WhatIfList(const study::Request& request, const study::Result& result)
      : request_{request}, result_{result}, platform_{result.platform} {}

  std::vector<WhatIf> list() {
    // No pool and no plan gives a runtime an operator that it lacks.
    if (result_.fails_by(planner::FailureKind::unsupported)) {
      add_runtimes();
      add_firmware();
      add_int8(true);
      return std::move(what_ifs_);
    }
    if (platform_.imports) {
      what_ifs_ = import_what_ifs(request_, result_);
    } else {
      add_weight_placements();
      add_split_weights();
      add_arena_placements();
      const std::vector<WhatIf> of_npus = npu_what_ifs(request_, result_);
      what_ifs_.insert(what_ifs_.end(), of_npus.begin(), of_npus.end());
    }
    add_runtimes();
    // Unless a runtime is named, the lever of the fused planner brings ours with it.
    if (!request_.platform_options.runtime.empty()) {
      add_firmware();
    }
    // No plan and no clock changes what the driver refuses online.
    if (!is_refused_online()) {
      add_planning();
      add_pool_sizes();
      add_faster_memories();
    }
    if (!platform_.has_pool(PoolKind::slow)) {
      add_slow_pool();
    }
    add_int8(false);
    add_int4();
    add_resolutions();
    return std::move(what_ifs_);
  }

 private:
  WhatIf& add(std::string name, Change change = Change::software) {
    return what_ifs_.emplace_back(WhatIf{std::move(name), change, request_});
  }

  [[nodiscard]] bool is_refused_online() const {
    return result_.imports && result_.imports->path == imports::DelegatePath::online &&
           !result_.imports->passes;
  }

  void add_model_change(std::string name, LoadOptions options, imports::BoardChange on_board) {
    WhatIf& what_if = add(std::move(name), Change::model);
    what_if.request.model_options = std::move(options);
    if (platform_.imports) {
      what_if.on_board = std::move(on_board);
    }
  }

  // Tries the runtimes that were measured on this chip, since those are known to run on it.
  void add_runtimes() {
    for (const std::string& name : names_of(platform_.calibrations)) {
      if (name != platform_.runtime.name && contains(built_in_runtimes(), name) &&
          platform_.runtime.arena) {
        study::Request& request = add("the runtime " + name, Change::system).request;
        request.platform_options.runtime = name;
        request.plan_source = study::BuiltInPlanner{};
      }
    }
  }

  // Our own firmware runs on any core, but would leave an NPU idle.
  void add_firmware() {
    const auto is_npu = [](const EngineSpec& engine) { return engine.npu() != nullptr; };
    const std::string name = fmt::format("the runtime {}", firmware_runtime);
    if (platform_.runtime.arena && !platform_.runtime.is_firmware() &&
        std::ranges::none_of(platform_.engines, is_npu) && index_named(what_ifs_, name) < 0) {
      study::Request& request = add(name, Change::system).request;
      request.platform_options.runtime = firmware_runtime;
      request.plan_source = study::BuiltInPlanner{};
    }
  }

  void add_planning() {
    Names names = names_of(planner::planners());
    if (platform_.runtime.own_planner() == cascades_planner) {
      names.emplace_back(cascades_planner);
    }
    for (const std::string& name : names) {
      if (name != study::planner_name(request_, platform_.runtime)) {
        study::Request& request = add(fmt::format("the {} planner", name)).request;
        request.plan_source = study::BuiltInPlanner{name};
        // A runtime that only --planner fused has selected must not change with the planner.
        if (platform_.runtime.is_firmware() && !platform_.usual_runtime.is_firmware() &&
            request.platform_options.runtime.empty() &&
            layer_of(request.platform_options.settings).find("runtime") == nullptr) {
          request.platform_options.runtime = firmware_runtime;
        }
      }
    }
    // A plan for throughput is never worse at that than the plan for latency.
    if (const planner::Objective objective = request_.planner_options.objective;
        objective != planner::Objective::latency && objective != planner::Objective::throughput) {
      add("the latency objective").request.planner_options.objective = planner::Objective::latency;
    }
    if (request_.planner_options.max_recompute) {
      add("no cap on recomputing").request.planner_options.max_recompute.reset();
    }
    if (!request_.planner_options.stream_input && !platform_.imports) {
      add("a streamed input").request.planner_options.stream_input = true;
    }
  }

  void add_weight_placements() {
    const planner::PlannerOptions& now = request_.planner_options;
    planner::PlannerOptions& in_place =
        add(now.xip ? "weights copied ahead" : "weights read in place (XIP)")
            .request.planner_options;
    in_place.xip = !now.xip;
    in_place.compress = false;
    planner::PlannerOptions& packed =
        add(now.compress ? "weights uncompressed" : "weights in LZ4").request.planner_options;
    packed.compress = !now.compress;
    packed.xip = false;
    if (platform_.model_store) {
      add("weights left in flash")
          .request.platform_options.settings.push_back(
              fmt::format("runtimes.{}.copies_weights=false", platform_.runtime.name));
    }

    const Bytes weights = facts_of(result_.graph).weight_bytes;
    for (int index = 0; index < size_of(platform_.memories); ++index) {
      const MemorySpec& memory = platform_.memories[index];
      const Bytes spare = memory.size - (platform_.pool(PoolKind::fast).memory == index
                                             ? platform_.pool_size(PoolKind::fast)
                                             : Bytes{});
      // Weights that are copied to RAM must still be stored in the flash, so this does not cure a
      // full flash.
      if (memory.is_writable && index != platform_.pool(PoolKind::weights).memory &&
          weights <= spare && weights <= platform_.room_for_weights()) {
        const bool is_more_sram = memory.grows && index == platform_.pool(PoolKind::fast).memory;
        PlatformOptions& options =
            add("weights in " + memory.name, is_more_sram ? Change::hardware : Change::software)
                .request.platform_options;
        options.settings.push_back("pools.weights.memory=" + memory.name);
        options.pool_sizes[PoolKind::weights].reset();
      }
    }
  }

  // A quicker read-only memory that is too small for all the weights could still hold some.
  void add_split_weights() {
    const int store = platform_.pool(PoolKind::weights).memory;
    const auto rate_of = [this](int memory) {
      return platform_.memories[memory].timing->peak_rate(Direction::read).bytes_per_second;
    };
    if (platform_.splits_weights() || platform_.runtime.arena || platform_.imports) {
      return;
    }
    for (int index = 0; index < size_of(platform_.memories); ++index) {
      const std::string& name = platform_.memories[index].name;
      if (!platform_.memories[index].is_writable && rate_of(index) > rate_of(store)) {
        const std::string& present = platform_.memories[store].name;
        Names& settings = add(fmt::format("weights split over {} and {}", name, present))
                              .request.platform_options.settings;
        settings.push_back(fmt::format("pools.weights.memory=[{},{}]", name, present));
        settings.emplace_back("pools.weights.split=true");
      }
    }
  }

  void add_arena_placements() {
    const MemorySpec& present = platform_.memories[platform_.pool(PoolKind::fast).memory];
    for (const MemorySpec& memory : platform_.memories) {
      if (memory.is_writable && !memory.grows && memory.size > present.size &&
          !platform_.has_pool(PoolKind::slow)) {
        PlatformOptions& options =
            add("the whole arena in " + memory.name).request.platform_options;
        options.settings.push_back("pools.fast.memory=" + memory.name);
        options.pool_sizes[PoolKind::fast] = {memory.size, "-m"};
        options.pool_sizes[PoolKind::slow] = {Bytes{}, "-m"};
      }
    }
  }

  void add_pool_size(PoolKind pool, Bytes size) {
    WhatIf& what_if = add("");
    if (run::resize_pool(what_if.request.platform_options, platform_, pool, size)) {
      what_if.change = Change::hardware;
    }
    what_if.name = fmt::format("a {} pool of {}", to_string(pool),
                               to_string(what_if.request.platform_options.pool_sizes[pool]->size));
  }

  void add_pool_sizes() {
    const Bytes twice = std::max(platform_.pool_size(PoolKind::fast) * 2, Bytes{1024});
    for (const planner::Failure& failure : result_.failures) {
      if (const auto wanted = run::pool_that_would_do(result_, failure)) {
        add_pool_size(wanted->first, wanted->second);
      }
    }
    if (result_.min_sram().value_or(Bytes{}) < twice) {
      add_pool_size(PoolKind::fast, twice);
    }
  }

  // Tries the platform's own slow pool, if -m has only switched it off. Otherwise it adds a PSRAM.
  void add_slow_pool() {
    PlatformOptions options = request_.platform_options;
    options.pool_sizes[PoolKind::fast] = {platform_.pool_size(PoolKind::fast), "-m"};
    options.pool_sizes[PoolKind::slow].reset();
    Platform full = study::platform_for(result_.model.graph, request_.platform, options);
    if (!full.has_pool(PoolKind::slow)) {
      // A platform may declare a slow pool of size 0, which exists only if a size is asked for.
      constexpr Bytes plenty{int64_t{1} << 30};
      options.pool_sizes[PoolKind::slow] = {plenty, "-m", true};
      full = study::platform_for(result_.model.graph, request_.platform, options);
    }
    Bytes size = full.pool_size(PoolKind::slow);
    if (size == Bytes{0}) {
      // 8 MiB is the size of a common PSRAM chip.
      size = Bytes{8 << 20};
      Address base = 0;
      for (const MemorySpec& memory : platform_.memories) {
        base = std::max(base, round_up(memory.end(), 1 << 28));
      }
      options.settings.push_back(
          fmt::format("memories.added_psram={{kind: psram, base: {:#x}}}", base));
      options.settings.emplace_back("pools.slow.memory=added_psram");
    }
    options.pool_sizes[PoolKind::slow] = {size, "-m"};
    const bool is_on_chip =
        full.has_pool(PoolKind::slow) && !full.memories[full.pool(PoolKind::slow).memory].grows;
    WhatIf& what_if =
        add("a slow pool of " + to_string(size), is_on_chip ? Change::software : Change::hardware);
    what_if.request.platform_options = options;
    if (!study::planner_for(request_, platform_).tiles ||
        study::plans_as_runtime(request_, platform_.runtime)) {
      what_if.name += ", and the fused planner to use it";
      what_if.request.plan_source = study::BuiltInPlanner{"fused"};
    }
  }

  void add_faster_memories() {
    for (int index = 0; index < size_of(platform_.memories); ++index) {
      const MemorySpec& memory = platform_.memories[index];
      const auto holds = [&](PoolKind pool) {
        return platform_.has_pool(pool) && platform_.pool(pool).memory == index;
      };
      if (const std::optional<Speed>& speed = memory.speed;
          speed && speed->value < speed->max &&
          (holds(PoolKind::slow) || std::ranges::any_of(weights_pools, holds))) {
        const double mega = std::min(2 * speed->value, speed->max) / 1e6;
        add(fmt::format("{} at {:g} M{}", memory.name, mega, speed->unit), Change::hardware)
            .request.platform_options.settings.push_back(
                fmt::format("memories.{}.{}={:g}M{}", memory.name, speed->key, mega, speed->unit));
      }
    }
  }

  // Converting also mends types that a runtime lacks, such as uint8.
  void add_int8(bool from_any_type) {
    const std::vector<Tensor>& tensors = result_.graph.tensors;
    const auto would_change = [from_any_type](const Tensor& tensor) {
      if (tensor.is_constant()) {
        return bits_of(tensor.type) == 4;
      }
      return is_float(tensor.type) || (tensor.type == DataType::int16 && tensor.is_scaled()) ||
             (from_any_type && tensor.type == DataType::uint8);
    };
    if (std::any_of(tensors.begin(), tensors.end(), would_change) &&
        request_.model_options.dtype != DataType::int8) {
      LoadOptions options = request_.model_options;
      options.dtype = DataType::int8;
      add_model_change("int8", options, imports::on_board::int8_model());
    }
  }

  // It is tried only on a model that already has 8-bit products, since int8 comes first.
  void add_int4() {
    const Graph& graph = result_.graph;
    const auto would_change = [&graph](const Operator& op) {
      return bits_of(product_type(graph, op)) == 8 && macs_of(graph, op) > 0 &&
             graph.tensors[op.inputs[1]].is_constant();
    };
    if (!platform_.imports && request_.model_options.dtype != DataType::int4 &&
        std::ranges::any_of(graph.operators, would_change)) {
      add("4-bit weights", Change::model).request.model_options.dtype = DataType::int4;
    }
  }

  // Returns the axes of an image's height and width, in NHWC or NCHW. An input counts as an image
  // if it has few channels and sides that are not tiny; both limits are chosen by hand.
  static std::vector<int> picture_axes(const Tensor& input) {
    constexpr int64_t max_channels = 4;
    constexpr int64_t min_side = 16;
    if (input.rank() != 4 || std::min(input.shape[1], input.shape[3]) > max_channels) {
      return {};
    }
    const int height = input.shape[3] <= max_channels ? 1 : 2;
    return std::min(input.shape[height], input.shape[height + 1]) >= min_side
               ? std::vector{height, height + 1}
               : std::vector<int>{};
  }

  // Scales a side by sevenths, which takes 224 to the usual 192, 160, 128 and 96. The result stays
  // a multiple of the stride or the patch size that the network most likely has. Seven sevenths
  // gives the next smaller such side.
  static int64_t shrunk(int64_t side, int sevenths) {
    for (const int64_t unit : {32, 16, 14, 8, 4, 2}) {
      if (side % unit == 0 && side / unit >= 6) {
        return std::min((side / unit * sevenths + 3) / 7 * unit, side - unit);
      }
    }
    return std::min(side * sevenths / 7, side - 1);
  }

  void add_resolutions() {
    for (const int sevenths : {7, 6, 5, 4, 3}) {
      LoadOptions options = request_.model_options;
      options.input_shapes.erase("");
      Names sizes;
      for (const TensorId id : result_.model.graph.inputs) {
        const Tensor& input = result_.model.graph.tensors[id];
        const std::vector<int> axes = picture_axes(input);
        Shape shape = input.shape;
        for (const int axis : axes) {
          shape[axis] = shrunk(shape[axis], sevenths);
        }
        if (!axes.empty()) {
          options.input_shapes[input.name] = shape;
          sizes.push_back(to_string(Shape{shape[axes[0]], shape[axes[1]]}));
        }
      }
      if (const std::string name = "an input of " + join(sizes);
          !sizes.empty() && index_named(what_ifs_, name) < 0) {
        add_model_change(name, options, imports::on_board::smaller_input(join(sizes)));
      }
    }
  }

  const study::Request& request_;
  const study::Result& result_;
  const Platform& platform_;
  std::vector<WhatIf> what_ifs_;
};

}  // namespace

std::vector<WhatIf> what_ifs_for(const study::Request& request, const study::Result& result) {
  return WhatIfList{request, result}.list();
}

}  // namespace spillway::advise
