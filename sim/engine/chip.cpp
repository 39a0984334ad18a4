#include "sim/engine/chip.h"

#include <algorithm>
#include <set>

#include "models/engines/dma.h"
#include "models/engines/mcu.h"
#include "models/engines/npu.h"

namespace spillway::sim {
namespace {

// Users' names may hold characters that SystemC's cannot.
const char* module_name(const char* kind) {
  return sc_core::sc_gen_unique_name(kind);
}

// Counts a cache and those behind it.
int levels_from(const Platform& platform, int index) {
  int levels = 0;
  for (std::optional<int> cache = index; cache; cache = platform.caches[*cache].next) {
    ++levels;
  }
  return levels;
}

// Adds the caches that a core's fetches reach from a code cache. No socket may be left unbound, so
// a cache is used only if something leads to it.
void add_way_of_code(const Platform& platform, int index, std::set<int>& used) {
  const CacheSpec& first = platform.caches[index];
  const auto core = std::ranges::find_if(
      platform.engines, [](const EngineSpec& engine) { return engine.mcu() != nullptr; });
  if (!contains(first.engines, static_cast<int>(core - platform.engines.begin()))) {
    return;
  }
  for (const int memory : first.memories) {
    for (std::optional<int> cache = index; cache;
         cache = cache_behind(platform.caches, *cache, memory)) {
      used.insert(*cache);
    }
  }
}

}  // namespace

Chip::Chip(const sc_core::sc_module_name& name, const Platform& platform,
           const Coalescer& coalescer, const rtl::RtlBlocks* rtl)
    : sc_module{name},
      platform_{platform},
      rtl_{rtl},
      buses_(platform.buses.size()),
      caches_(platform.caches.size()) {
  for (const MemorySpec& memory : platform.memories) {
    memories_.push_back(rtl != nullptr && rtl->has(memory.name)
                            ? rtl->make_memory(module_name("memory"), size_of(memories_))
                            : std::make_unique<Memory>(module_name("memory"), memory));
  }
  for (int index = 0; index < size_of(buses_); ++index) {
    add_bus(index);
  }
  add_caches();
  for (int index = 0; index < size_of(platform.engines); ++index) {
    add_engine(index, coalescer);
  }
  for (const TrafficSpec& spec : platform.traffic) {
    Router& router = add_router();
    route_past_caches(router, spec.memory);
    traffic_.push_back(std::make_unique<TrafficSource>(
        module_name("traffic"), spec, platform.memories[spec.memory].base,
        size_of(engines_) + size_of(traffic_), TransactionKind::timing_only));
    traffic_.back()->socket().bind(router.socket);
  }
}

Router& Chip::add_router() {
  return *routers_.emplace_back(std::make_unique<Router>(module_name("router")));
}

Router& Chip::router_past_caches() {
  if (router_past_caches_ == nullptr) {
    router_past_caches_ = &add_router();
    for (int memory = 0; memory < size_of(memories_); ++memory) {
      route_past_caches(*router_past_caches_, memory);
    }
  }
  return *router_past_caches_;
}

void Chip::add_bus(int index) {
  Router* devices = nullptr;
  for (int memory = 0; memory < size_of(memories_); ++memory) {
    const MemorySpec& spec = platform_.memories[memory];
    if (spec.bus != index) {
      continue;
    }
    if (devices == nullptr) {
      devices = &add_router();
      buses_[index] = std::make_unique<Bus>(module_name("bus"), platform_.buses[index]);
      buses_[index]->devices.bind(devices->socket);
    }
    devices->map({spec.base, spec.size}, memories_[memory]->socket);
  }
}

void Chip::route_past_caches(Router& router, int memory, std::function<void(const Bursts&)> snoop) {
  const MemorySpec& spec = platform_.memories[memory];
  if (spec.bus) {
    router.map({spec.base, spec.size, spec.base, std::move(snoop)}, buses_[*spec.bus]->socket);
  } else {
    router.map({spec.base, spec.size, 0, std::move(snoop)}, memories_[memory]->socket);
  }
}

void Chip::add_caches() {
  std::set<int> used;
  for (int engine = 0; engine < size_of(platform_.engines); ++engine) {
    for (int memory = 0; memory < size_of(memories_); ++memory) {
      const std::vector<int> on_way = platform_.caches_on_way(engine, memory);
      used.insert(on_way.begin(), on_way.end());
    }
  }
  for (int index = 0; index < size_of(caches_); ++index) {
    if (platform_.caches[index].holds == CacheSpec::Holds::code) {
      add_way_of_code(platform_, index, used);
    }
  }
  for (const int index : used) {
    caches_[index] = std::make_unique<Cache>(module_name("cache"), platform_.caches[index]);
  }
  nearest_first_.assign(used.begin(), used.end());
  std::ranges::stable_sort(nearest_first_, std::greater{},
                           [this](int index) { return levels_from(platform_, index); });
  for (const int index : nearest_first_) {
    connect_cache(index);
  }
}

void Chip::connect_cache(int index) {
  Router& router = add_router();
  caches_[index]->memory_socket().bind(router.socket);
  for (const int memory : platform_.caches[index].memories) {
    const MemorySpec& spec = platform_.memories[memory];
    const std::optional<int> behind = cache_behind(platform_.caches, index, memory);
    if (behind && caches_[*behind]) {
      router.map({spec.base, spec.size, spec.base}, caches_[*behind]->socket);
    } else {
      route_past_caches(router, memory);
    }
  }
}

void Chip::add_engine(int index, const Coalescer& coalescer) {
  Router& router = add_router();
  engine_routers_.push_back(&router);
  for (int memory = 0; memory < size_of(memories_); ++memory) {
    const MemorySpec& spec = platform_.memories[memory];
    const std::vector<int> own = platform_.caches_on_way(index, memory);
    // Other caches in front of this memory must be kept coherent with the engine's accesses.
    std::vector<Cache*> others;
    for (const int cache : nearest_first_) {
      if (!contains(own, cache) && spec.is_writable &&
          platform_.caches[cache].holds != CacheSpec::Holds::code &&
          contains(platform_.caches[cache].memories, memory)) {
        others.push_back(caches_[cache].get());
      }
    }
    std::function<void(const Bursts&)> snoop;
    if (!others.empty()) {
      snoop = [others, index](const Bursts& bursts) {
        for (Cache* cache : others) {
          cache->prepare_for(bursts, index);
        }
      };
    }
    if (!own.empty()) {
      router.map({spec.base, spec.size, spec.base, snoop}, caches_[own.front()]->socket);
    } else {
      route_past_caches(router, memory, snoop);
    }
  }

  const EngineSpec& spec = platform_.engines[index];
  if (rtl_ != nullptr && rtl_->has(spec.name)) {
    engines_.push_back(rtl_->make_engine(module_name("rtl"), index, &coalescer));
  } else if (spec.mcu() != nullptr) {
    engines_.push_back(std::make_unique<Mcu>(module_name("mcu"), spec, index, &coalescer));
  } else if (spec.npu() != nullptr) {
    engines_.push_back(std::make_unique<Npu>(module_name("npu"), spec, index, &coalescer));
  } else {
    engines_.push_back(std::make_unique<Dma>(module_name("dma"), spec, index, &coalescer));
  }
  engines_.back()->socket().bind(router.socket);
}

void Chip::write_back(Address address, Bytes size) {
  for (const int cache : nearest_first_) {
    if (size > Bytes{0}) {
      caches_[cache]->prepare_for({.address = address, .bytes = size});
    }
  }
}

void Chip::empty_caches() {
  for (const int cache : nearest_first_) {
    caches_[cache]->tags().clean(0, Address{1} << 32, true);
  }
}

void Chip::copy_counters(RunRecord& record) const {
  const auto take = [&record](const RtlAccount& account) {
    record.rtl_cycles.push_back(account.cycles);
    if (record.rtl_fault.empty()) {
      record.rtl_fault = account.fault;
    }
  };
  for (const std::unique_ptr<Engine>& engine : engines_) {
    take(engine->rtl_account());
  }
  for (const std::unique_ptr<Memory>& memory : memories_) {
    record.memories.push_back(memory->counters());
    take(memory->rtl_account());
  }
  for (const std::unique_ptr<Cache>& cache : caches_) {
    record.caches.push_back(cache ? cache->counters() : CacheCounters{});
  }
  for (const std::unique_ptr<Bus>& bus : buses_) {
    record.buses.push_back(bus ? bus->busy() : Duration{});
  }
}

}  // namespace spillway::sim
