// The simulated core's port to the memories and devices of a Chip.
//
// The bytes stay in the Memory modules, and the core moves them itself through its pages. Each
// access then takes its time in one of three ways, which give the same answer:
//  - An SRAM that nothing else is using has a constant wait, so the core only counts the access.
//  - A hit is looked up in the cache's own tags.
//  - Any other access is a timing-only transaction.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "models/iss/core/port.h"
#include "sim/engine/chip.h"
#include "sim/engine/firmware/address_map.h"
#include "sim/engine/firmware/memory_way.h"
#include "sim/engine/firmware/run_on_chip.h"

namespace spillway::sim {

class CorePort final : public iss::Port {
 public:
  // Make it during elaboration. `devices` gets the accesses that reach no memory.
  CorePort(const Platform& platform, int core, Chip& chip, CoreClock& clock, iss::Device& devices);

  void attach(iss::Core& core) override;
  uint32_t stall(iss::Access access, uint32_t address, unsigned size, iss::Cycle cycle) override;
  iss::Reply read(uint32_t address, unsigned size, iss::Cycle cycle) override;
  iss::Reply write(uint32_t address, unsigned size, uint32_t value, iss::Cycle cycle) override;
  std::optional<uint8_t> peek(uint32_t address) override;
  bool poke(uint32_t address, uint8_t value) override;

  [[nodiscard]] const std::vector<MemoryWindow>& windows() const { return windows_; }
  // Reads or writes bytes in no time. Returns false unless one memory holds them all.
  bool move_bytes(Address address, std::span<char> bytes, Direction direction);
  // Call it when something other than the core has written to a memory.
  void forget_code(int memory, Address offset, Bytes size);
  // Counts up or down the initiators that contend with the core for a memory.
  void add_rivals(int memory, int count);

  // Adds what the core has counted to what the modules have.
  void add_counts(ChipCounters& counters) const;
  // Says where the platform left the way of the fetches so far to a guess.
  [[nodiscard]] Names notices() const;

 private:
  // The three ways to one window, by Access, with the caches on them.
  struct Ways {
    MemoryWindow window;
    std::vector<MemoryWay> ways;
    std::array<std::optional<int>, 3> caches;
  };
  // The pages of one memory whose accesses take the same time when they have it to themselves.
  struct TimedBank {
    int memory = 0;
    std::optional<Duration> busy;  // Without one, the bank is never free.
    iss::Bank bank;
  };

  CoreSocket& socket_to(TargetModule& target);
  void add_ways(const MemoryWindow& window);
  [[nodiscard]] Ways* ways_to(uint32_t address, unsigned size);
  [[nodiscard]] std::optional<Duration> constant_time(const Ways& ways, iss::Access access,
                                                      Address begin, Address end) const;
  [[nodiscard]] uint32_t constant_wait(const Ways& ways, iss::Access access, Duration busy) const;
  void update(TimedBank& timed) const;
  iss::Bank& bank_for(const Ways& ways, Address begin, Address end);
  void map_page(const Ways& ways, Address address, bool with_bytes);
  void map_bytes(const Ways& ways, uint32_t address);

  const Platform& platform_;
  int core_index_;
  Chip& chip_;
  CoreClock& clock_;
  iss::Device& devices_;
  iss::Core* core_ = nullptr;
  std::vector<MemoryWindow> windows_;
  std::vector<std::pair<TargetModule*, std::unique_ptr<CoreSocket>>> sockets_;
  std::vector<MemoryUse> memory_uses_;
  std::vector<CacheUse> cache_uses_;
  std::vector<Ways> ways_;
  std::deque<TimedBank> banks_;
  std::vector<bool> has_bytes_;  // By page.
};

}  // namespace spillway::sim
