// Builds the SystemC modules of a platform, and binds them together:
//   engine -> router -> [cache -> router]... -> [bus -> router] -> memory
// Every module is spillway's own, so the engines send timing-only transactions.
#pragma once

#include <memory>
#include <vector>

#include "models/bus/bus.h"
#include "models/bus/router.h"
#include "models/engines/traffic_source.h"
#include "models/memory/cache.h"
#include "models/memory/memory.h"
#include "models/tlm/engine.h"
#include "rtl/host/blocks.h"
#include "sim/engine/record.h"

namespace spillway::sim {

class Chip : public sc_core::sc_module {
 public:
  // `rtl` may be null. The platform and the coalescer must outlive the chip.
  Chip(const sc_core::sc_module_name& name, const Platform& platform, const Coalescer& coalescer,
       const rtl::RtlBlocks* rtl);

  [[nodiscard]] Engine& engine(int index) { return *engines_[index]; }
  [[nodiscard]] Memory& memory(int index) { return *memories_[index]; }
  [[nodiscard]] Cache& cache(int index) { return *caches_[index]; }

  // The instruction-set simulator binds its own sockets to these two, during elaboration.
  [[nodiscard]] Router& router_of(int engine) { return *engine_routers_[engine]; }
  Router& router_past_caches();

  [[nodiscard]] const std::vector<std::unique_ptr<TrafficSource>>& traffic() const {
    return traffic_;
  }

  // Returns when no cache holds a newer copy of these bytes than memory does.
  void write_back(Address address, Bytes size);

  // Drops every line at once. That loses nothing, since the caches keep no bytes of their own here.
  void empty_caches();

  void copy_counters(RunRecord& record) const;

 private:
  Router& add_router();
  void add_bus(int index);
  void add_caches();
  void connect_cache(int index);
  void add_engine(int index, const Coalescer& coalescer);
  void route_past_caches(Router& router, int memory, std::function<void(const Bursts&)> snoop = {});

  const Platform& platform_;
  const rtl::RtlBlocks* rtl_;  // It is null if every part is a model.
  std::vector<std::unique_ptr<Memory>> memories_;
  std::vector<std::unique_ptr<Bus>> buses_;     // A bus with no memory on it is null.
  std::vector<std::unique_ptr<Cache>> caches_;  // A cache that nothing uses is null.
  std::vector<int> nearest_first_;  // The caches in use. Each comes before the one behind it.
  std::vector<std::unique_ptr<Engine>> engines_;
  std::vector<std::unique_ptr<TrafficSource>> traffic_;
  std::vector<std::unique_ptr<Router>> routers_;
  std::vector<Router*> engine_routers_;
  Router* router_past_caches_ = nullptr;
};

}  // namespace spillway::sim
