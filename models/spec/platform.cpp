#include "models/spec/platform.h"

namespace spillway::inline hw {

const Names& pool_names() {
  static const Names names{"fast",    "slow",    "weights",  "middle",   "middle2",
                           "middle3", "middle4", "weights2", "weights3", "weights4"};
  return names;
}

const Names& platform_pool_names() {
  static const Names names{pool_names().begin(),
                           pool_names().begin() + static_cast<int>(PoolKind::weights2)};
  return names;
}

Job EngineSpec::job_for(const KernelCall& call) const {
  return std::visit([&call](const auto& engine) { return engine.job_for(call); }, model);
}

double EngineSpec::peak_macs_per_second(DataType type) const {
  if (dma() != nullptr) {
    return 0;
  }
  return clock.hertz *
         (npu() != nullptr ? npu()->peak_macs_per_cycle(type) : mcu()->peak_macs_per_cycle(type));
}

std::optional<std::string> EngineSpec::unsupported_reason(
    const std::string& operator_type, const std::vector<DataType>& types) const {
  if (dma() != nullptr) {
    return fmt::format("{} only copies", name);
  }
  if (npu() == nullptr) {
    return std::nullopt;
  }
  const auto supports = [this](DataType type) { return npu()->cycles_per_mac.contains(type); };
  // An NPU can run a cast if it supports either type, since that is how other types enter and leave
  // it.
  const bool converts =
      operator_type == "cast" && std::any_of(types.begin(), types.end(), supports);
  for (const DataType type : types) {
    if (!supports(type) && !converts) {
      return fmt::format("{} has no {} arithmetic", name, to_string(type));
    }
  }
  if (!contains(npu()->operators, operator_type)) {
    return fmt::format("{} has no {} operator", name, operator_type);
  }
  return std::nullopt;
}

std::string EngineSpec::kind() const {
  return mcu() != nullptr ? "mcu" : npu() != nullptr ? "npu" : "dma";
}

std::string EngineSpec::description() const {
  const std::string what = mcu() != nullptr   ? fmt::format("{} kernels", mcu()->library)
                           : npu() != nullptr ? npu()->description()
                                              : counted(dma()->channels, "channel");
  return fmt::format("{} at {}", what, to_string(clock));
}

std::vector<PoolKind> Platform::pools_for_weights() const {
  std::vector<PoolKind> kinds;
  for (const PoolKind kind : weights_pools) {
    if (has_pool(kind)) {
      kinds.push_back(kind);
    }
  }
  return kinds;
}

Bytes Platform::room_for_weights() const {
  Bytes room;
  for (const PoolKind kind : weights_pools) {
    room += pool_size(kind);
  }
  return room;
}

Bytes Platform::room_for_tensors(PoolKind kind) const {
  if (kind != PoolKind::fast || overheads.all_scratch + overheads.records == Bytes{0}) {
    return pool_size(kind);
  }
  const Pool& fast = pool(kind);
  const Bytes beside = runtime.arena ? Bytes{} : fast.spare;
  const Bytes left = fast.size + beside - overheads.all_scratch - overheads.records;
  return std::clamp(left - Bytes{left.count % fast.alignment.count}, Bytes{}, fast.size);
}

Bytes Platform::fast_pool_for(Bytes tensors) const {
  const Bytes extra = overheads.all_scratch + overheads.records;
  return runtime.arena && extra > Bytes{0}
             ? round_up(tensors, pool(PoolKind::fast).alignment) + extra
             : tensors;
}

Duration Platform::occupancy(int memory, Bursts bursts) const {
  const MemorySpec& spec = memories[memory];
  bursts.address = std::max<Address>(bursts.address - spec.base, 0);
  if (!spec.bus) {
    return spec.timing->typical_time(bursts);
  }
  const BusSpec& bus = buses[*spec.bus];
  bursts.chain = bursts.may_chain ? bus.chain : Bytes{};
  return std::max(spec.timing->typical_time(bursts), bus.time_of(bursts));
}

Duration Platform::latency_of(int memory, Direction direction) const {
  const MemorySpec& spec = memories[memory];
  return spec.timing->latency() + (spec.bus ? buses[*spec.bus].latency(direction) : Duration{});
}

double Platform::static_watts() const {
  double watts = 0;
  const auto add = [&watts](const auto& parts) {
    for (const auto& part : parts) {
      watts += part.energy[EnergyUse::leak];
    }
  };
  add(memories);
  add(caches);
  add(engines);
  return watts;
}

std::optional<int> Platform::external_ram() const {
  for (int index = 0; index < size_of(memories); ++index) {
    if (memories[index].is_writable && memories[index].kind != "sram") {
      return index;
    }
  }
  return std::nullopt;
}

std::vector<int> Platform::caches_on_way(int engine, int memory) const {
  std::vector<int> on_way;
  for (std::optional<int> cache = cache_between(engine, memory); cache;
       cache = cache_behind(caches, *cache, memory)) {
    on_way.push_back(*cache);
  }
  return on_way;
}

std::optional<int> Platform::cache_between(int engine, int memory) const {
  for (int index = 0; index < size_of(caches); ++index) {
    if (caches[index].holds != CacheSpec::Holds::code && contains(caches[index].engines, engine) &&
        contains(caches[index].memories, memory)) {
      return index;
    }
  }
  return std::nullopt;
}

}  // namespace spillway::inline hw
