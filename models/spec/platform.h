// The description of a chip that planners and the simulator share: its memories, buses, caches,
// engines, pools and runtime.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/spec/fit_record.h"
#include "models/spec/parameter.h"
#include "models/spec/runtime.h"
#include "models/spec/supply.h"
#include "models/timing/bus.h"
#include "models/timing/energy.h"
#include "models/timing/engine/dma.h"
#include "models/timing/engine/mcu.h"
#include "models/timing/engine/npu.h"
#include "models/timing/engine/traffic.h"
#include "models/timing/memory/cache.h"
#include "models/timing/memory/timing.h"
#include "models/work/overheads.h"
#include "support/files/inputs.h"
#include "support/formats/yaml.h"

namespace spillway::inline hw {

struct Silicon;

// The key that sets a memory's speed, with its present value. `advise` uses it to try a faster
// memory.
struct Speed {
  std::string key;
  std::string unit;
  double value = 0;
  double max = 0;  // This is the highest value that the memory's part allows.
};

// A user's own Verilog module, which --rtl simulates in place of a part.
struct RtlSource {
  std::string module;
  Names files;
  Names include_paths;
  // Each value is Verilog text. A define may have none.
  std::map<std::string, std::string> parameters;
  std::map<std::string, std::string> defines;
  // The whole `rtl` key, with its files and lines. Only rtl/host knows what a block's ports and
  // registers may be, so it reads those keys from here.
  YamlNode written;
  InputFiles read_through;  // The files are read in the same way as the platform that names them.
};

struct MemorySpec {
  std::string name;
  std::string kind;
  std::string place;  // Errors quote this file and line.
  Address base = 0;
  Bytes size;
  bool is_writable = true;
  bool is_on_chip = false;
  bool grows = false;  // The memory grows to hold whatever pools are asked of it.
  std::optional<int> bus;
  std::optional<Speed> speed;  // This is empty if the memory follows the system's clock.
  std::shared_ptr<const MemoryTiming> timing;
  EnergySpec energy;
  RtlSource rtl;
  // The top of the memory is kept for code, stack and --reserve, and no pool may use it.
  std::vector<Portion> kept;
  // A program on the instruction-set simulator sees the memory here too, past every cache.
  std::optional<Address> uncached_base;

  [[nodiscard]] Address end() const { return base + size.count; }
};

// The middle pools take spills that would otherwise go to the slow pool. Weights that are split
// over several memories have a pool in each. In both series the fastest comes first.
enum class PoolKind {
  fast,
  slow,
  weights,
  middle,
  middle2,
  middle3,
  middle4,
  weights2,
  weights3,
  weights4
};

inline constexpr std::array main_pools{PoolKind::fast, PoolKind::slow, PoolKind::weights};
inline constexpr std::array middle_pools{PoolKind::middle, PoolKind::middle2, PoolKind::middle3,
                                         PoolKind::middle4};
inline constexpr std::array weights_pools{PoolKind::weights, PoolKind::weights2, PoolKind::weights3,
                                          PoolKind::weights4};
inline constexpr std::array all_pools{PoolKind::fast,    PoolKind::slow,     PoolKind::weights,
                                      PoolKind::middle,  PoolKind::middle2,  PoolKind::middle3,
                                      PoolKind::middle4, PoolKind::weights2, PoolKind::weights3,
                                      PoolKind::weights4};

// Whether the pool stores weights. Such a pool is full from the start, and is never written.
constexpr bool holds_weights(PoolKind pool) {
  return pool == PoolKind::weights || pool >= PoolKind::weights2;
}

template <class Value>
class ByPool {
 public:
  Value& operator[](PoolKind pool) { return values_.at(static_cast<std::size_t>(pool)); }
  const Value& operator[](PoolKind pool) const {
    return values_.at(static_cast<std::size_t>(pool));
  }

 private:
  std::array<Value, all_pools.size()> values_{};
};

const Names& pool_names();
// A platform's file calls all the weights pools `weights`, so it knows only these names.
const Names& platform_pool_names();
inline const std::string& to_string(PoolKind pool) {
  return pool_names()[static_cast<std::size_t>(pool)];
}

struct Pool {
  int memory = 0;
  Address base = 0;
  Bytes size;
  Bytes alignment;
  // This much is free after the pool's end. Scratch may extend into it, but tensors may not.
  Bytes spare;
};

struct EngineSpec {
  std::string name;
  Frequency clock;
  PortSpec port;
  std::vector<PoolKind> pools;  // The engine can compute from these pools.
  // A direct engine computes straight from the slow pool, rather than from tiles in the fast pool.
  bool is_direct = false;
  std::variant<McuSpec, NpuSpec, DmaSpec> model;
  EnergySpec energy;
  RtlSource rtl;

  [[nodiscard]] const McuSpec* mcu() const { return std::get_if<McuSpec>(&model); }
  [[nodiscard]] const NpuSpec* npu() const { return std::get_if<NpuSpec>(&model); }
  [[nodiscard]] const DmaSpec* dma() const { return std::get_if<DmaSpec>(&model); }

  // An engine that can reach the slow pool can also reach the middle pools. One that can reach a
  // weights pool can reach them all.
  [[nodiscard]] bool reaches(PoolKind pool) const {
    return contains(pools, holds_weights(pool) ? PoolKind::weights : pool) ||
           (contains(middle_pools, pool) && contains(pools, PoolKind::slow));
  }
  [[nodiscard]] Job job_for(const KernelCall& call) const;
  [[nodiscard]] double peak_macs_per_second(DataType type) const;
  // Returns why the engine cannot run this operator on operands of these types, or nothing if it
  // can.
  [[nodiscard]] std::optional<std::string> unsupported_reason(
      const std::string& operator_type, const std::vector<DataType>& types) const;
  [[nodiscard]] std::string kind() const;
  [[nodiscard]] std::string description() const;
};

struct Platform {
  std::string name;
  std::vector<MemorySpec> memories;
  std::vector<BusSpec> buses;
  std::vector<CacheSpec> caches;
  // These hold only code, so the formulas and the planners know nothing of them.
  std::vector<MemorySpec> code_memories;
  std::vector<CacheSpec> code_caches;
  std::vector<EngineSpec> engines;
  std::vector<TrafficSpec> traffic;   // A bus numbers these initiators after the last of `engines`.
  ByPool<std::optional<Pool>> pools;  // The fast pool and the weights pool always exist.
  // Set if the fast pool moved to a later memory of its list, to make room for the untiled model.
  bool has_moved_fast_pool = false;
  // Set if the runtime would copy the weights to RAM, but the fast pool leaves no room for them.
  bool has_given_up_weights_copy = false;
  // If the weights pool is the runtime's copy in RAM, this is the flash that holds the stored
  // model.
  std::optional<Pool> model_store;
  // How a Linux driver imports buffers. The hardware does not depend on these keys, so they stay
  // as they were written, with their files and lines, for sim/imports to read.
  std::optional<YamlNode> imports;
  std::optional<Supply> supply;  // The energy figures of on-chip parts already allow for it.
  std::shared_ptr<const Silicon> silicon;  // The area and leakage of the parts.
  RuntimeSpec runtime;
  RuntimeSpec usual_runtime;  // This is the platform's default, even if another was chosen.
  // These are the runtime's overheads for the model that the pools were laid out for.
  Overheads overheads;
  std::vector<Parameter> parameters;
  std::vector<Calibrated> calibrations;
  // The `digest_of` each part and of the runtime, by name. It covers only the keys that affect
  // timing.
  std::map<std::string, std::string> digests;
  // A digest of all the keys of each part, of the runtime and of the imports, by name.
  std::map<std::string, std::string> fingerprints;
  Names notices;
  Names omissions;  // These are the lines of the platform's `not_modelled`.

  [[nodiscard]] bool has_pool(PoolKind kind) const { return pools[kind].has_value(); }
  [[nodiscard]] const Pool& pool(PoolKind kind) const { return pools[kind].value(); }
  [[nodiscard]] Bytes pool_size(PoolKind kind) const {
    return has_pool(kind) ? pool(kind).size : Bytes{};
  }
  [[nodiscard]] bool splits_weights() const { return has_pool(PoolKind::weights2); }
  // Returns the weights pools that exist, the fastest first.
  [[nodiscard]] std::vector<PoolKind> pools_for_weights() const;
  // Returns the size of all the weights pools together.
  [[nodiscard]] Bytes room_for_weights() const;
  // Returns the room for the stored model, which is what -f sizes.
  [[nodiscard]] Bytes flash_size() const {
    return model_store ? model_store->size : room_for_weights();
  }
  // Returns the pool that holds the stored model, or the last of several.
  [[nodiscard]] const Pool& flash_pool() const {
    return model_store ? *model_store : pool(pools_for_weights().back());
  }
  // Returns the RAM that the runtime's copy of the weights takes, or zero if it makes none.
  [[nodiscard]] Bytes weights_copy() const {
    return model_store ? overheads.copy_room(model_store->alignment) : Bytes{};
  }
  // Returns how much of a pool a planner may fill with tensors, leaving room for the runtime's
  // overheads.
  [[nodiscard]] Bytes room_for_tensors(PoolKind kind) const;
  // Returns the size of fast pool that this peak of tensors needs. Under a real runtime, that is
  // the whole arena.
  [[nodiscard]] Bytes fast_pool_for(Bytes tensors) const;
  // Returns the pool that takes the tensors for which the fast pool has no room.
  [[nodiscard]] PoolKind spill_pool() const {
    return has_pool(PoolKind::slow) ? PoolKind::slow : PoolKind::fast;
  }
  // Returns the pool in which the model's inputs start and its outputs end.
  [[nodiscard]] PoolKind io_pool(bool fast_io) const {
    return fast_io ? PoolKind::fast : spill_pool();
  }
  [[nodiscard]] bool runs_directly(int engine) const {
    return engines[engine].is_direct && has_pool(PoolKind::slow);
  }
  // Returns how long the bursts occupy a memory and its bus, if nothing competes with them.
  // Their address is the chip's, and one below the memory stands for its start.
  [[nodiscard]] Duration occupancy(int memory, Bursts bursts) const;
  // Returns the time from the end of a burst to its response.
  [[nodiscard]] Duration latency_of(int memory, Direction direction) const;
  [[nodiscard]] double static_watts() const;
  // Returns the cache that this engine's accesses to this memory pass through, if there is one.
  [[nodiscard]] std::optional<int> cache_between(int engine, int memory) const;
  // Returns that cache and those behind it, the nearest first.
  [[nodiscard]] std::vector<int> caches_on_way(int engine, int memory) const;
  // The first writable memory that is not SRAM, if there is one.
  [[nodiscard]] std::optional<int> external_ram() const;
};

}  // namespace spillway::inline hw
