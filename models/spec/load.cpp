#include "models/spec/load.h"

#include <functional>

#include "models/spec/loading/code/code_parts.h"
#include "models/spec/loading/document.h"
#include "models/spec/loading/flash_clock.h"
#include "models/spec/loading/memory_map.h"
#include "models/spec/loading/part_kinds.h"
#include "models/spec/loading/rtl/rtl_source.h"
#include "models/spec/silicon/silicon.h"
#include "support/digest.h"
#include "support/files/files.h"

namespace spillway::inline hw {
namespace {

// This limit was chosen by hand, to bound the work that a hostile file can cause.
constexpr int max_parts = 256;

class Reader {
 public:
  Reader(PlatformDocument document, const PlatformOptions& options, std::string name)
      : document_{std::move(document.keys)},
        runtime_{runtime_node(document_.at("runtime"), document_, options.files)},
        engines_when_timed_{std::move(document.engines_when_timed)},
        options_{options},
        platform_{.name = std::move(name), .notices = std::move(document.notices)} {
    YamlNode usual = runtime_node(document.usual_runtime, document_, options.files);
    check_runtime_entries(document_, {runtime_.name, usual.name});
    std::vector<Parameter> not_in_use;
    settle_parameters(usual, "", not_in_use);
    platform_.usual_runtime = read_runtime(usual, options.known_planners, options.known_arenas);
  }

  Platform read() {
    if (const YamlNode* supply = document_.find("supply")) {
      YamlNode node = *supply;
      settle_parameters(node, "supply", platform_.parameters);
      platform_.supply = read_supply(node);
    }
    silicon_ = read_silicon(document_, platform_.supply, options_.files);
    if (const std::string fingerprint = silicon_.fingerprint(); !fingerprint.empty()) {
      platform_.fingerprints["technology"] = fingerprint;
    }
    read_engines();
    for (const YamlNode& node : parts("buses")) {
      read_bus(settled(node, "buses"));
    }
    for (const YamlNode& node : parts("memories")) {
      read_memory(node);
    }
    read_caches();
    place_traffic();
    if (options_.overheads_of) {
      platform_.overheads = options_.overheads_of(platform_);
    }
    lay_out_memory(platform_, document_, options_);
    silicon_.system_clock = system_clock_;
    price_parts(platform_, std::move(silicon_));
    if (const YamlNode* imports = document_.find("imports")) {
      YamlNode node = *imports;
      settle_parameters(node, "imports", platform_.parameters);
      platform_.fingerprints["imports"] = content_digest(to_yaml_line(node));
      if (options_.check_imports) {
        options_.check_imports(node);
      }
      platform_.imports = std::move(node);
    }
    if (platform_.runtime.arena) {
      run_from_one_arena();
    }
    for (const YamlNode& node : document_.section("calibration")) {
      platform_.calibrations.push_back(read_calibrated(node));
    }
    if (const YamlNode* omissions = document_.find("not_modelled")) {
      platform_.omissions = omissions->texts();
    }
    const MemorySpec& weights = platform_.memories[platform_.pool(PoolKind::weights).memory];
    if (platform_.model_store) {
      platform_.notices.push_back(fmt::format(
          "{0} copies the weights to {1} when it loads the model, which is not timed; --set "
          "runtimes.{0}.copies_weights=false leaves them in flash",
          runtime_.name, weights.name));
    } else if (!platform_.imports) {
      note_weights_in_ram();
    }
    return std::move(platform_);
  }

 private:
  void note_weights_in_ram() {
    for (const PoolKind pool : platform_.pools_for_weights()) {
      if (const MemorySpec& memory = platform_.memories[platform_.pool(pool).memory];
          memory.is_writable && memory.kind != "mram") {
        platform_.notices.push_back(fmt::format(
            "{} in {}; storing them and copying them there at boot is not counted",
            platform_.splits_weights() ? "some weights may be" : "the weights are", memory.name));
      }
    }
  }

  // A microcontroller's runtime on an application processor takes its arena from main memory.
  void run_from_one_arena() {
    if (std::exchange(platform_.imports, {})) {
      platform_.notices.push_back(
          fmt::format("{} imports no buffers through a driver", runtime_.name));
    }
    for (int engine = 0; engine < size_of(platform_.engines); ++engine) {
      if (platform_.runs_directly(engine)) {
        platform_.pools[PoolKind::fast] = std::exchange(platform_.pools[PoolKind::slow], {});
        platform_.notices.push_back(
            fmt::format("{} works from the slow pool, so that is taken as the arena",
                        platform_.engines[engine].name));
      }
    }
  }

  // Returns the parts of one section. Reports name a part without its section, so every name must
  // be unique in the platform.
  std::vector<YamlNode> parts(std::string_view section) {
    std::vector<YamlNode> nodes = document_.section(section);
    for (const YamlNode& node : nodes) {
      if (node.name == runtime_.name || node.name == "imports") {
        node.complain("a part cannot be named as the runtime is, or 'imports'");
      }
      if (contains(taken_names_, node.name) || size_of(taken_names_) >= max_parts) {
        node.complain(
            fmt::format("another part has this name, or there are more than {}", max_parts));
      }
      taken_names_.push_back(node.name);
    }
    return nodes;
  }

  // Returns the positions in `known` of the named parts. A part that a later layer removed is
  // skipped.
  std::vector<int> named(const YamlNode& names, const Names& known,
                         std::string_view section) const {
    std::vector<int> found;
    const YamlNode* described = document_.find(section);
    for (const std::string& name : names.texts()) {
      if (const auto part = std::find(known.begin(), known.end(), name); part != known.end()) {
        found.push_back(static_cast<int>(part - known.begin()));
      } else if (described == nullptr || index_named(described->entries(), name) < 0) {
        names.complain(
            fmt::format("'{}' is not among the {}{}", name, section, suggestion(name, known)));
      }
    }
    return found;
  }

  // Replaces a part's parameters with their values, and records the digests of the result.
  YamlNode settled(YamlNode node, std::string_view section) {
    settle_parameters(node, fmt::format("{}.{}", section, node.name), platform_.parameters);
    platform_.digests[node.name] = digest_of(node);
    platform_.fingerprints[node.name] = content_digest(to_yaml_line(node));
    silicon_.keys[node.name] = node;
    return node;
  }

  // Chooses a core's kernel library. The `kernels` that the platform gives the core take
  // precedence, then the runtime's, and then those of the core's part.
  [[nodiscard]] YamlNode with_kernels(YamlNode core, const YamlNode& own) const {
    if (const YamlNode* library =
            own.find("kernels") == nullptr ? kernels_for(runtime_, core) : nullptr) {
      core.erase("kernels");
      core.children.push_back(*library);
      core.children.back().name = "kernels";
    }
    return core;
  }

  [[nodiscard]] bool has_one_core() const {
    return runtime_.find("arena") != nullptr && runtime_.at("arena").text() == firmware_runtime;
  }

  void note_unused_cycles(const YamlNode& own, const YamlNode& engine) {
    if (own.find("cycles") != nullptr && engine.find("cycle_table") != nullptr && has_one_core()) {
      platform_.notices.push_back(
          fmt::format("{0} times most of its kernels by the 'cycle_table' of {1}, and not by its "
                      "'cycles'; --set engines.{1}.cycle_table=null uses those",
                      runtime_.name, engine.name));
    }
  }

  // Returns the engines that the runtime can use, each merged with the keys of its part.
  std::vector<YamlNode> usable_engines() {
    std::vector<YamlNode> engines;
    bool has_npu = false;
    bool has_core = false;
    for (const YamlNode& own : parts("engines")) {
      const auto [whole, part_kind] = with_part(own, engine_kinds(), options_.files);
      const std::string_view kind = part_kind.name;
      const bool is_idle = kind == "npu" && !drives(runtime_, whole);
      const YamlNode node = settled(kind == "mcu" ? with_kernels(whole, own) : whole, "engines");
      if (kind == "traffic") {
        traffic_.push_back(node);
        continue;
      }
      if (kind != "dma" && node.find("clock") != nullptr) {
        system_clock_.hertz =
            std::max(system_clock_.hertz, node.at("clock").parsed(parse_frequency).hertz);
      }
      if (kind == "mcu" && own.find("kernels") != nullptr && runtime_.find("kernels") != nullptr) {
        platform_.notices.push_back(
            fmt::format("{} has 'kernels' of its own, so it does not use those of {}", node.name,
                        runtime_.name));
      }
      note_unused_cycles(own, node);
      if (kind == "mcu" && std::exchange(has_core, true) && has_one_core()) {
        platform_.notices.push_back(
            fmt::format("{} runs on one core, so {} is left out", runtime_.name, node.name));
        undriven_.push_back(node);
      } else if (is_idle) {
        platform_.notices.push_back(
            fmt::format("{} does not drive {}, which is left out", runtime_.name, node.name));
        undriven_.push_back(node);
      } else {
        has_npu = has_npu || kind == "npu";
        engines.push_back(node);
      }
    }
    if (!has_npu) {
      refuse_runtime_of_npu();
    }
    return engines;
  }

  // A runtime that needs an NPU is refused on a chip with none. The platform's usual runtime is the
  // exception: if the user removes the NPU, it falls back on the core.
  void refuse_runtime_of_npu() const {
    if (const YamlNode* family = runtime_.find("drives");
        family != nullptr && family->text() != "any" &&
        runtime_.name != platform_.usual_runtime.name) {
      reject("the runtime {} needs an NPU of the family {}, and {} has none", runtime_.name,
             family->text(), platform_.name);
    }
  }

  void settle_runtime(const std::vector<YamlNode>& engines) {
    const auto core = std::find_if(engines.begin(), engines.end(), [](const YamlNode& engine) {
      return to_lower(engine.at("kind").text()) == "mcu";
    });
    if (core != engines.end()) {
      adopt_library_scale(runtime_, core->at("kernels"), options_.files);
    }
    runtime_ = settled(runtime_, "runtimes");
    platform_.runtime = read_runtime(runtime_, options_.known_planners, options_.known_arenas);
  }

  void note_idle_keys(const YamlNode& node, const NpuSpec& npu) {
    for (const char* key : {"patch_width", "step_group", "weights_per_cycle", "vector_lanes",
                            "special_lanes", "depthwise_lanes", "pooling_lanes", "vector_ops"}) {
      if (npu.dataflow == Dataflow::streaming && node.find(key) != nullptr) {
        platform_.notices.push_back(
            fmt::format("'{}' has no effect on {}, whose dataflow is 'streaming'", key, node.name));
      }
    }
  }

  EngineSpec read_engine(const YamlNode& node) {
    const Keys keys{node,
                    {"kind", "part", "clock", "port_width", "burst", "outstanding", "bus_cycles",
                     "pools", "direct", "energy", "area", "rtl"},
                    system_clock_};
    EngineSpec engine{.name = node.name, .is_direct = keys.optional_flag("direct")};
    if (const std::string kind = to_lower(node.at("kind").text()); kind == "mcu") {
      engine.model = read_mcu(keys, runtime_, options_.known_operators, options_.files);
    } else if (kind == "npu") {
      engine.model = read_npu(keys, options_.known_operators);
      note_idle_keys(node, *engine.npu());
    } else {
      engine.model = read_dma(keys);
    }
    engine.clock = keys.clock();
    engine.port = read_port(keys);
    engine.rtl = read_rtl_source(node, options_.files);
    for (const YamlNode& pool : node.at("pools").items()) {
      engine.pools.push_back(static_cast<PoolKind>(pool.choice(platform_pool_names())));
    }
    if (engine.is_direct && (engine.mcu() == nullptr || engine.pools.size() < main_pools.size())) {
      node.at("direct").complain("is only for a core whose 'pools' are fast, slow and weights");
    }
    return engine;
  }

  void read_engines() {
    const std::vector<YamlNode> engines = usable_engines();
    settle_runtime(engines);
    for (const YamlNode& node : engines) {
      platform_.engines.push_back(read_engine(node));
    }
    for (const YamlNode& node : undriven_) {
      silicon_.undriven.push_back(read_engine(node));
    }
    if (std::all_of(platform_.engines.begin(), platform_.engines.end(),
                    [](const EngineSpec& engine) { return engine.dma() != nullptr; })) {
      document_.at("engines").complain("the platform needs an engine of kind mcu or npu");
    }
  }

  void place_traffic() {
    for (const YamlNode& node : traffic_) {
      TrafficSpec& traffic = platform_.traffic.emplace_back(read_traffic(
          Keys{node,
               {"kind", "part", "clock", "port_width", "burst", "outstanding", "bus_cycles"},
               system_clock_}));
      traffic.memory = node.at("memory").choice(names_of(platform_.memories));
      if (traffic.direction == Direction::write &&
          !platform_.memories[traffic.memory].is_writable) {
        node.at("memory").complain("it is read-only");
      }
    }
  }

  void read_bus(const YamlNode& node) {
    const Keys keys{node, {}, system_clock_};
    keys.allow({"width", "clock", "address_cycles", "arbitration", "priority",
                "read_latency_cycles", "chain", "area"});
    BusSpec bus{node.name, keys.power_of_two("width"), keys.clock(),
                keys.optional_cycles("address_cycles")};
    bus.read_latency_cycles = keys.optional_cycles("read_latency_cycles");
    bus.chain = keys.has("chain") ? keys.power_of_two("chain") : Bytes{};
    const bool by_priority = keys.has("arbitration")
                                 ? node.at("arbitration").choice({"round_robin", "priority"}) == 1
                                 : keys.has("priority");
    if (by_priority) {
      Names initiators = names_of(platform_.engines);
      for (const YamlNode& traffic : traffic_) {
        initiators.push_back(traffic.name);
      }
      bus.priority = named(node.at("priority"), initiators, "engines");
    } else if (keys.has("priority")) {
      node.at("priority").complain("has no effect unless 'arbitration' is 'priority'");
    }
    platform_.buses.push_back(std::move(bus));
  }

  // Writing an MRAM is slow and wears it out, so it is treated as a flash unless the platform puts
  // activations or traffic in it by name.
  [[nodiscard]] bool is_written(const std::string& memory) const {
    const auto writes_it = [&memory](const YamlNode& user) {
      const YamlNode* names = user.find("memory");
      return user.name != "weights" && names != nullptr && contains(names->texts(), memory);
    };
    return std::ranges::any_of(document_.section("pools"), writes_it) ||
           std::ranges::any_of(traffic_, writes_it);
  }

  void read_memory(const YamlNode& own) {
    const auto [whole, kind] = with_part(own, memory_kinds(), options_.files);
    YamlNode node = settled(whole, "memories");
    const Frequency clock = is_on_chip_flash(node)
                                ? keep_access_time(node, engines_when_timed_[node.name],
                                                   document_.section("engines"), options_.files)
                                      .value_or(system_clock_)
                                : system_clock_;
    const Keys keys{node,
                    {"kind", "part", "base", "size", "grows", "bus", "max_clock", "energy", "area",
                     "on_chip", "rtl", "holds", "uncached_base"},
                    clock};
    std::shared_ptr<const MemoryTiming> timing = kind.read(keys);
    MemorySpec memory{
        .name = node.name,
        .kind = std::string{kind.name},
        .place = node.place(),
        .base = node.at("base").parsed(parse_size).count,
        .size = keys.size("size"),
        .is_writable = kind.is_writable && (kind.name != "mram" || is_written(node.name)),
        .is_on_chip = is_on_chip(node),
        .grows = keys.optional_flag("grows"),
        .speed = speed_of(keys),
        .timing = std::move(timing)};
    memory.rtl = read_rtl_source(node, options_.files);
    if (keys.has("bus")) {
      static_cast<void>(node.at("bus").text());  // This rejects a list of buses.
      for (const int bus : named(node.at("bus"), names_of(platform_.buses), "buses")) {
        memory.bus = bus;
      }
    }
    if (keys.has("max_clock") &&
        keys.clock().hertz > node.at("max_clock").parsed(parse_frequency).hertz) {
      platform_.notices.push_back(fmt::format("{} runs at {}, above the {} that its part allows",
                                              memory.name, to_string(keys.clock()),
                                              node.at("max_clock").text()));
    }
    memory.uncached_base = read_uncached_base(node);
    if (keys.has("holds")) {
      static_cast<void>(node.at("holds").choice({"code"}));
    }
    (holds_only_code(node) ? platform_.code_memories : platform_.memories)
        .push_back(std::move(memory));
  }

  // Parts that hold only code are numbered after the others, and are then set aside.
  void read_caches() {
    const int data_memories = size_of(platform_.memories);
    platform_.memories.insert(platform_.memories.end(), platform_.code_memories.begin(),
                              platform_.code_memories.end());
    std::vector<YamlNode> nodes = parts("caches");
    std::stable_partition(nodes.begin(), nodes.end(), std::not_fn(holds_only_code));
    for (const YamlNode& node : nodes) {
      add_cache(settled(node, "caches"));
    }
    link_caches();
    set_code_parts_aside(platform_, nodes, data_memories);
  }

  void add_cache(const YamlNode& node) {
    CacheSpec cache =
        read_cache(Keys{node, {"memories", "engines", "next", "area"}, system_clock_});
    cache.memories = named(node.at("memories"), names_of(platform_.memories), "memories");
    if (node.find("engines") == nullptr) {
      platform_.caches.push_back(std::move(cache));
      return;
    }
    cache.engines = named(node.at("engines"), names_of(platform_.engines), "engines");
    for (const YamlNode& traffic : traffic_) {
      if (contains(node.at("engines").texts(), traffic.name)) {
        node.at("engines").complain(
            fmt::format("'{}' is traffic, which goes past any cache", traffic.name));
      }
    }
    for (const int engine : cache.engines) {
      for (const int memory : cache.memories) {
        if (const std::optional<int> other = rival_cache(platform_, cache, engine, memory)) {
          node.complain(
              fmt::format("cache '{}' stands between '{}' and '{}' already; for a second level, "
                          "name it as the first one's 'next' and leave that engine out",
                          platform_.caches[*other].name, platform_.engines[engine].name,
                          platform_.memories[memory].name));
        }
      }
    }
    platform_.caches.push_back(std::move(cache));
  }

  // Each link is checked as it is made, so those before it hold no circle.
  void link_caches() {
    std::vector<CacheSpec>& caches = platform_.caches;
    for (const YamlNode& node : document_.section("caches")) {
      const YamlNode* next = node.find("next");
      if (next == nullptr) {
        continue;
      }
      static_cast<void>(next->text());  // This rejects a list of caches.
      const int index = index_named(caches, node.name);
      for (const int behind : named(*next, names_of(caches), "caches")) {
        for (std::optional<int> level = behind; level; level = caches[*level].next) {
          if (*level == index) {
            next->complain("the caches stand behind each other in a circle");
          }
        }
        caches[index].next = behind;
      }
    }
    for (const YamlNode& node : document_.section("caches")) {
      const int index = index_named(caches, node.name);
      if (node.find("engines") == nullptr &&
          std::ranges::find(caches, std::optional{index}, &CacheSpec::next) == caches.end()) {
        node.complain("a cache needs 'engines', unless it is another cache's 'next'");
      }
    }
  }

  YamlNode document_;
  YamlNode runtime_;
  std::map<std::string, std::vector<YamlNode>> engines_when_timed_;
  const PlatformOptions& options_;
  Platform platform_;
  Frequency system_clock_;
  Names taken_names_;
  std::vector<YamlNode> traffic_;
  std::vector<YamlNode> undriven_;  // These are the NPUs and cores that the runtime cannot use.
  Silicon silicon_;
};

// Whether this is a real chip with no NPU, whose own runtime could not execute a fused plan.
bool needs_firmware(const YamlNode& document, const InputFiles& files) {
  const auto is_npu = [&files](const YamlNode& engine) {
    return with_part(engine, engine_kinds(), files).second.name == "npu";
  };
  const auto grows = [](const YamlNode& memory) {
    return Keys{memory, {}, {}}.optional_flag("grows");
  };
  const YamlNode usual = runtime_node(document.at("runtime"), document, files);
  return to_lower(usual.at("planner").text()) != "fused" && document.find("imports") == nullptr &&
         std::ranges::none_of(document.section("engines"), is_npu) &&
         std::ranges::none_of(document.section("memories"), grows);
}

}  // namespace

Platform load_platform(const std::string& name_or_path, const PlatformOptions& options) {
  PlatformDocument document =
      platform_document(name_or_path, options.settings, options.runtime, options.files);
  if (options.prefers_firmware && options.runtime.empty() &&
      layer_of(options.settings).find("runtime") == nullptr &&
      needs_firmware(document.keys, options.files)) {
    document = platform_document(name_or_path, options.settings, std::string{firmware_runtime},
                                 options.files);
    document.notices.push_back(
        fmt::format("--planner fused selects the runtime {}, which is what 'spillway compile' "
                    "writes; --runtime names another",
                    firmware_runtime));
  }
  return Reader{std::move(document), options, printable(platform_name_of(name_or_path))}.read();
}

}  // namespace spillway::inline hw
