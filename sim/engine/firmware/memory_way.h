// The way that one kind of the core's accesses takes to one memory, and what each has to wait.
//
// A cycle table prices instructions for a memory that gives a word in each cycle. So the core
// stalls only for what an access takes beyond that. The table also says how the core's own accesses
// follow each other, so they do not queue behind each other here, unless they miss in a cache.
#pragma once

#include <cstdint>
#include <optional>

#include <tlm_utils/simple_initiator_socket.h>

#include "models/iss/core/port.h"
#include "models/memory/cache.h"
#include "models/spec/platform.h"
#include "sim/engine/firmware/core_clock.h"

namespace spillway::sim {

// A socket through which the core sends timing-only transactions. Unlike an InitiatorPort, it can
// send them ahead of the kernel's time.
class CoreSocket : public sc_core::sc_module {
 public:
  struct Answer {
    Duration done;
    Duration overlapped;  // The core could go on this much earlier.
  };

  CoreSocket(const sc_core::sc_module_name& name, const PortSpec& port, int initiator,
             TargetModule& target);

  Answer send(const Bursts& bursts, Duration time);

 private:
  tlm_utils::simple_initiator_socket<CoreSocket> socket_{"socket"};
  tlm::tlm_generic_payload payload_;
  BurstExtension* extension_ = new BurstExtension;  // The payload deletes it.
  unsigned char filler_ = 0;
};

// What all the ways to one memory share.
struct MemoryUse {
  int rivals = 0;     // These are its traffic engines, and the queued copies that touch it.
  Duration own_done;  // The core's last access that went past the caches ended then.
};

// What all the ways through one cache share.
struct CacheUse {
  // After an early restart, the rest of the line arrives over `tail`, from the word at `wanted`.
  Address wanted = 0;
  Duration restarted;
  Duration tail;
  iss::Cycle settled = 0;  // The whole line is there from this cycle.

  Address prefetched = -1;
  Duration prefetch_done;
};

class MemoryWay {
 public:
  struct Route {
    iss::Access access = iss::Access::read;
    const EngineSpec* core = nullptr;
    int initiator = 0;
    const MemorySpec* memory = nullptr;
    MemoryUse* memory_use = nullptr;
    Address offset = 0;  // It turns the core's address into the chip's.
    CoreSocket* socket = nullptr;
    Cache* cache = nullptr;  // It is null if there is none on the way.
    CacheUse* cache_use = nullptr;
  };
  struct Counts {
    int64_t accesses = 0;
    int64_t misses = 0;
    int64_t stalls = 0;
    Bytes unseen;  // These bytes took no transaction, so the cache or memory has not counted them.
    int64_t unseen_accesses = 0;  // These two are only for a way with no cache.
    Duration unseen_busy;
  };

  MemoryWay(const Route& route, CoreClock& clock);

  [[nodiscard]] const Counts& counts() const { return counts_; }
  // The bytes of an access, or of a fetch, which takes a line of the cache or a beat of the port.
  [[nodiscard]] uint32_t widest_access() const;
  // The wait, in parts of a cycle, of an access that takes this long.
  [[nodiscard]] int64_t wait_of(Duration taken, unsigned size) const;

  // Says that each access keeps the memory busy, and waits, this long while it has no rivals.
  void set_constant_time(Duration busy, uint32_t wait);

  uint32_t stall(uint32_t address, unsigned size, iss::Cycle cycle) {
    ++counts_.accesses;
    // A rival's copy can drop this memory's lines, but it leaves all others as they are.
    if (tags_ != nullptr && cycle >= route_.cache_use->settled &&
        (!is_writable_ || route_.memory_use->rivals == 0 || cycle < clock_.quiet_until()) &&
        tags_->access_if_hit(address, direction_)) {
      return hit(size);
    }
    if (constant_wait_ && route_.memory_use->rivals == 0) {
      count_unseen(size, constant_busy_);
      counts_.stalls += *constant_wait_;
      return *constant_wait_;
    }
    return stall_in_order(address + route_.offset, size, cycle);
  }

 private:
  uint32_t hit(unsigned size) {
    counts_.unseen.count += size;
    return hits_wait_ ? spend(hit_wait(size)) : 0;
  }
  void count_unseen(unsigned size, Duration busy) {
    counts_.unseen.count += size;
    ++counts_.unseen_accesses;
    counts_.unseen_busy.count += busy.count;
  }
  uint32_t spend(int64_t parts) {
    const uint32_t cycles = clock_.whole_cycles(parts);
    counts_.stalls += cycles;
    return cycles;
  }

  uint32_t stall_in_order(Address address, unsigned size, iss::Cycle cycle);
  // These return parts of a cycle.
  [[nodiscard]] int64_t hit_wait(unsigned size) const;
  [[nodiscard]] int64_t wait_for_word(Address address, unsigned size, Duration time) const;
  int64_t wait_past_caches(Address address, unsigned size, Duration time);
  int64_t wait_for_miss(Address address, unsigned size, iss::Cycle cycle);
  void prefetch_after(Address line);
  CoreSocket::Answer send(Address address, unsigned size, Duration time);

  Route route_;
  CoreClock& clock_;
  Direction direction_;
  bool is_writable_;
  CacheTags* tags_ = nullptr;  // It is null if even a hit must be a transaction.
  bool hits_wait_ = false;
  std::optional<uint32_t> constant_wait_;
  Duration constant_busy_;
  Counts counts_;
};

}  // namespace spillway::sim
