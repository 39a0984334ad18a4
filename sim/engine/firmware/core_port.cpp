#include "sim/engine/firmware/core_port.h"

#include <algorithm>
#include <cstring>

#include "models/iss/core/core.h"

namespace spillway::sim {
namespace {

using iss::Access;

constexpr std::array all_accesses{Access::read, Access::write, Access::fetch};
constexpr Address core_page = iss::page_bytes;
static_assert(core_page == SparseStorage::page_size);

constexpr std::size_t lane_of(Access access) {
  return static_cast<std::size_t>(access);
}

int64_t& stalls_of(CoreStalls& stalls, Access access) {
  return access == Access::fetch  ? stalls.fetch
         : access == Access::read ? stalls.load
                                  : stalls.store;
}

}  // namespace

CorePort::CorePort(const Platform& platform, int core, Chip& chip, CoreClock& clock,
                   iss::Device& devices)
    : platform_{platform},
      core_index_{core},
      chip_{chip},
      clock_{clock},
      devices_{devices},
      windows_{memory_windows(platform)},
      memory_uses_(platform.memories.size()),
      cache_uses_(platform.caches.size()),
      has_bytes_(std::size_t{1} << (32 - iss::page_bits)) {
  for (const MemoryWindow& window : windows_) {
    add_ways(window);
  }
  for (const TrafficSpec& traffic : platform.traffic) {
    add_rivals(traffic.memory, 1);
  }
}

CoreSocket& CorePort::socket_to(TargetModule& target) {
  for (const auto& [bound, socket] : sockets_) {
    if (bound == &target) {
      return *socket;
    }
  }
  sockets_.emplace_back(&target, std::make_unique<CoreSocket>(sc_core::sc_gen_unique_name("core"),
                                                              platform_.engines[core_index_].port,
                                                              core_index_, target));
  return *sockets_.back().second;
}

void CorePort::add_ways(const MemoryWindow& window) {
  const MemorySpec& memory = platform_.memories[window.memory];
  Ways& added = ways_.emplace_back();
  added.window = window;
  for (const Access access : all_accesses) {
    const bool fetches = access == Access::fetch;
    std::optional<int>& cache = added.caches[lane_of(access)];
    if (!window.is_uncached) {
      cache = fetches ? cache_for_fetches(platform_, core_index_, window.memory)
                      : platform_.cache_between(core_index_, window.memory);
    }
    MemoryWay::Route route{.access = access,
                           .core = &platform_.engines[core_index_],
                           .initiator = core_index_,
                           .memory = &memory,
                           .memory_use = &memory_uses_[window.memory],
                           .offset = memory.base - window.base};
    if (cache) {
      route.cache = &chip_.cache(*cache);
      route.cache_use = &cache_uses_[*cache];
    }
    route.socket = !fetches && !window.is_uncached ? &socket_to(chip_.router_of(core_index_))
                   : cache                         ? &socket_to(*route.cache)
                                                   : &socket_to(chip_.router_past_caches());
    added.ways.emplace_back(route, clock_);
  }
  if (const std::optional<Duration> busy =
          constant_time(added, Access::fetch, window.base, window.end)) {
    added.ways[lane_of(Access::fetch)].set_constant_time(
        *busy, constant_wait(added, Access::fetch, *busy));
  }
}

CorePort::Ways* CorePort::ways_to(uint32_t address, unsigned size) {
  for (Ways& ways : ways_) {
    if (ways.window.holds(address, size)) {
      return &ways;
    }
  }
  return nullptr;
}

// Returns how long any access to the range keeps an idle memory busy, if that is a constant and
// leaves the core a whole number of cycles to wait.
std::optional<Duration> CorePort::constant_time(const Ways& ways, Access access, Address begin,
                                                Address end) const {
  const MemorySpec& memory = platform_.memories[ways.window.memory];
  const MemoryWay& way = ways.ways[lane_of(access)];
  if (clock_.is_exact() || memory.kind != "sram" || memory.bus || ways.caches[lane_of(access)]) {
    return std::nullopt;
  }
  const Bytes widest{way.widest_access()};
  const auto time_at = [&](Address address, Bytes size) {
    return memory.timing->typical_time({address - ways.window.base, size, size});
  };
  const Duration busy = time_at(begin, widest);
  const bool is_constant = busy == time_at(end - widest.count, widest) &&
                           (access == Access::fetch || busy == time_at(begin, Bytes{1}));
  const int64_t wait = way.wait_of(busy + memory.timing->latency(), way.widest_access());
  return is_constant && wait % CoreClock::parts_per_cycle == 0 ? std::optional{busy} : std::nullopt;
}

uint32_t CorePort::constant_wait(const Ways& ways, Access access, Duration busy) const {
  const MemoryWay& way = ways.ways[lane_of(access)];
  const Duration latency = platform_.memories[ways.window.memory].timing->latency();
  return static_cast<uint32_t>(way.wait_of(busy + latency, way.widest_access()) /
                               CoreClock::parts_per_cycle);
}

// The core pays for a block's free fetches in advance, but a copy may start within the block. So
// fetches always come to the port.
void CorePort::update(TimedBank& timed) const {
  for (const Access access : all_accesses) {
    timed.bank[access].free =
        access != Access::fetch && timed.busy && memory_uses_[timed.memory].rivals == 0;
  }
}

iss::Bank& CorePort::bank_for(const Ways& ways, Address begin, Address end) {
  TimedBank wanted{.memory = ways.window.memory,
                   .busy = constant_time(ways, Access::read, begin, end)};
  for (iss::Lane& lane : wanted.bank.lanes) {
    lane.wait = wanted.busy ? constant_wait(ways, Access::read, *wanted.busy) : 0;
  }
  update(wanted);
  for (TimedBank& known : banks_) {
    if (known.memory == wanted.memory && known.busy == wanted.busy) {
      return known.bank;
    }
  }
  return banks_.emplace_back(wanted).bank;
}

void CorePort::map_page(const Ways& ways, Address address, bool with_bytes) {
  const MemoryWindow& window = ways.window;
  const Address start = address / core_page * core_page;
  const Address begin = std::max(start, window.base);
  const Address end = std::min(start + core_page, window.end);
  iss::Page page{.bank = &bank_for(ways, begin, end),
                 .fetch_unit = ways.ways[lane_of(Access::fetch)].widest_access()};
  const std::span<char> bytes =
      with_bytes ? chip_.memory(window.memory).bytes_from(begin - window.base) : std::span<char>{};
  if (!bytes.empty()) {
    page.bytes = reinterpret_cast<uint8_t*>(bytes.data());
    page.readable = {static_cast<uint32_t>(begin - start),
                     static_cast<uint32_t>(std::min(end, begin + std::ssize(bytes)) - start)};
    page.writable = platform_.memories[window.memory].is_writable ? page.readable : iss::Extent{};
  }
  core_->map(static_cast<uint32_t>(start), page);
}

// A page gets its bytes when it is first touched. If two memories share it, the first to be touched
// has it, and the other's accesses all come to `read` and `write`.
void CorePort::map_bytes(const Ways& ways, uint32_t address) {
  if (core_ != nullptr && !has_bytes_[address >> iss::page_bits]) {
    has_bytes_[address >> iss::page_bits] = true;
    map_page(ways, address, true);
  }
}

void CorePort::attach(iss::Core& core) {
  core_ = &core;
  for (const Ways& ways : ways_) {
    for (Address page = ways.window.base / core_page * core_page; page < ways.window.end;
         page += core_page) {
      map_page(ways, page, false);
    }
  }
}

uint32_t CorePort::stall(Access access, uint32_t address, unsigned size, iss::Cycle cycle) {
  for (Ways& ways : ways_) {
    if (address < ways.window.end && Address{address} + size > ways.window.base) {
      return ways.ways[lane_of(access)].stall(address, size, cycle);
    }
  }
  return 0;
}

iss::Reply CorePort::read(uint32_t address, unsigned size, iss::Cycle cycle) {
  Ways* ways = ways_to(address, size);
  if (ways == nullptr) {
    return devices_.read(address, size, cycle);
  }
  iss::Reply reply{.stall = ways->ways[lane_of(Access::read)].stall(address, size, cycle)};
  move_bytes(address, {reinterpret_cast<char*>(&reply.value), size}, Direction::read);
  map_bytes(*ways, address);
  return reply;
}

iss::Reply CorePort::write(uint32_t address, unsigned size, uint32_t value, iss::Cycle cycle) {
  Ways* ways = ways_to(address, size);
  if (ways == nullptr) {
    return devices_.write(address, size, value, cycle);
  }
  if (!platform_.memories[ways->window.memory].is_writable) {
    return {.ok = false};
  }
  const iss::Reply reply{.stall = ways->ways[lane_of(Access::write)].stall(address, size, cycle)};
  move_bytes(address, {reinterpret_cast<char*>(&value), size}, Direction::write);
  map_bytes(*ways, address);
  return reply;
}

std::optional<uint8_t> CorePort::peek(uint32_t address) {
  char byte = 0;
  if (!move_bytes(address, {&byte, 1}, Direction::read)) {
    return std::nullopt;
  }
  map_bytes(*ways_to(address, 1), address);
  return static_cast<uint8_t>(byte);
}

bool CorePort::poke(uint32_t address, uint8_t value) {
  auto byte = static_cast<char>(value);
  if (!move_bytes(address, {&byte, 1}, Direction::write)) {
    return false;
  }
  map_bytes(*ways_to(address, 1), address);
  return true;
}

bool CorePort::move_bytes(Address address, std::span<char> bytes, Direction direction) {
  const MemoryWindow* window = window_holding(windows_, address, std::ssize(bytes));
  if (window == nullptr) {
    return false;
  }
  chip_.memory(window->memory).move_bytes(address - window->base, bytes, direction);
  if (direction == Direction::write) {
    forget_code(window->memory, address - window->base, Bytes{std::ssize(bytes)});
  }
  return true;
}

void CorePort::forget_code(int memory, Address offset, Bytes size) {
  for (const MemoryWindow& window : windows_) {
    if (window.memory == memory && window.holds(window.base + offset, size.count)) {
      core_->forget_code(static_cast<uint32_t>(window.base + offset),
                         static_cast<uint32_t>(size.count));
    }
  }
}

void CorePort::add_rivals(int memory, int count) {
  memory_uses_[memory].rivals += count;
  for (TimedBank& timed : banks_) {
    update(timed);
  }
}

void CorePort::add_counts(ChipCounters& counters) const {
  counters.stalls.resize(platform_.memories.size());
  counters.lookups.resize(platform_.caches.size());
  for (const Access access : all_accesses) {
    const bool writes = access == Access::write;
    const bool fetches = access == Access::fetch;
    const auto add_unseen = [&](int index, int64_t count, Bytes bytes, Duration busy) {
      MemoryCounters& memory = counters.memories[index];
      (writes ? memory.written : memory.read) += bytes;
      memory.busy += busy;
      memory.transactions += count;
    };
    for (const Ways& ways : ways_) {
      const MemoryWay::Counts& counts = ways.ways[lane_of(access)].counts();
      stalls_of(counters.stalls[ways.window.memory], access) += counts.stalls;
      if (const std::optional<int> cache = ways.caches[lane_of(access)]) {
        CacheLookups& lookups = counters.lookups[*cache];
        (fetches ? lookups.fetches : lookups.data) += counts.accesses;
        (fetches ? lookups.fetch_misses : lookups.data_misses) += counts.misses;
        (writes ? counters.caches[*cache].written : counters.caches[*cache].read) += counts.unseen;
      } else {
        add_unseen(ways.window.memory, counts.unseen_accesses, counts.unseen, counts.unseen_busy);
      }
    }
    for (const TimedBank& timed : banks_) {
      const iss::Lane& lane = timed.bank[access];
      const auto count = static_cast<int64_t>(lane.count);
      stalls_of(counters.stalls[timed.memory], access) += count * lane.wait;
      add_unseen(timed.memory, count, Bytes{static_cast<int64_t>(lane.bytes)},
                 timed.busy.value_or(Duration{}) /
                     platform_.memories[timed.memory].timing->parallelism() * count);
    }
  }
}

Names CorePort::notices() const {
  Names notices;
  for (const Ways& ways : ways_) {
    const MemorySpec& memory = platform_.memories[ways.window.memory];
    const std::optional<int> cache = ways.caches[lane_of(Access::fetch)];
    if (ways.window.is_uncached || ways.ways[lane_of(Access::fetch)].counts().accesses == 0) {
      continue;
    }
    if (cache && platform_.caches[*cache].holds == CacheSpec::Holds::unstated) {
      notices.push_back(fmt::format(
          "code in {0} shares the cache {1} with data, since {1} has no 'holds' key that says "
          "otherwise",
          memory.name, platform_.caches[*cache].name));
    } else if (!cache && (memory.kind != "sram" || memory.bus)) {
      notices.push_back(fmt::format(
          "every fetch goes to {}, since no cache in front of it has 'holds: code' or 'both'",
          memory.name));
    }
  }
  return notices;
}

}  // namespace spillway::sim
