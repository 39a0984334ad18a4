// The description of a set-associative cache, and its tag array, which decides what hits and what
// is evicted. Replacement is by least recent use or at random.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "models/timing/access.h"
#include "models/timing/energy.h"
#include "models/timing/keys.h"

namespace spillway::inline hw {

// Every cache is write-back and write-allocate.
struct CacheSpec {
  // Only the instruction-set simulator tells a core's fetches from its loads and stores.
  enum class Holds { data, code, both, unstated };

  std::string name;
  Bytes size;
  Bytes line;
  int ways = 1;
  // The bytes that a hit delivers in a cycle. If it is zero, only the requester's port limits them.
  Bytes width;
  bool replaces_at_random = false;  // Otherwise the least recently used line goes.
  Frequency clock;
  Duration miss_time;  // Each fetched line takes this on top of the memory's time.
  // A core goes on once its word is there, while the rest of the line arrives and another leaves.
  bool restarts_early = false;
  bool chains = false;  // On a bus that chains, a line can share the frame of the line before it.
  EnergySpec energy;
  std::vector<int> memories;  // The cache stands in front of these memories.
  std::vector<int> engines;   // The accesses of these engines pass through the cache.
  // Lines come from this cache, and go back to it, for the memories that it too stands in front of.
  std::optional<int> next;
  Holds holds = Holds::unstated;
  bool prefetches = false;  // A fetch from one line makes it read the next into a buffer.

  // The time in which the cache serves bursts that all hit, for a port of this width.
  [[nodiscard]] Duration hit_time(const Bursts& bursts, Bytes port) const {
    return clock.time_of(Cycles{bursts.beats(width > Bytes{0} ? std::min(width, port) : port)});
  }

  // The fill of a typical line in the middle of a sequential read.
  [[nodiscard]] Bursts one_line() const {
    return {.address = line.count,
            .bytes = line,
            .burst = line,
            .may_chain = chains,
            .continues_frame = true};
  }
  // Lines take `streaming` to arrive. Returns the part of that which a core need not wait for.
  [[nodiscard]] Duration after_first_word(Duration streaming) const {
    return restarts_early ? streaming - streaming / std::max<int64_t>(line.count / 4, 1)
                          : Duration{};
  }
};

CacheSpec read_cache(const Keys& keys);

// Returns the cache that lies between cache `index` and a memory, if there is one.
std::optional<int> cache_behind(const std::vector<CacheSpec>& caches, int index, int memory);
// Returns the cache that is nearest to the memory on the way from cache `index`, which may be that
// one.
int last_level(const std::vector<CacheSpec>& caches, int index, int memory);

// A line is named by its address.
class CacheTags {
 public:
  struct Way {
    Address line = -1;  // It is -1 in an empty way.
    bool dirty = false;
  };
  struct Lookup {
    bool hit = false;
    Way victim;  // What a miss has evicted.
  };

  explicit CacheTags(const CacheSpec& spec);

  Lookup access(Address line, Direction direction);

  // On a hit, this does what `access` does. On a miss, it changes nothing and returns false.
  bool access_if_hit(Address address, Direction direction) {
    Tag* const set = set_of(address);
    const int way = way_holding(set, address);
    if (way == ways_) {
      return false;
    }
    const Tag found = set[way];
    if (way == 1) {
      set[1] = set[0];
    } else if (way > 1) {
      std::copy_backward(set, set + way, set + way + 1);
    }
    *set = found | (direction == Direction::write ? 1 : 0);
    return true;
  }

  [[nodiscard]] bool holds(Address address) {
    return way_holding(set_of(address), address) < ways_;
  }

  // Marks the lines of a range as clean, or with `drop` as absent. Returns the lines that were
  // dirty, sorted.
  std::vector<Address> clean(Address begin, Address end, bool drop);

 private:
  // A way is kept as one word, the line's number times two plus its dirty bit, since a large model
  // makes hundreds of millions of look-ups.
  using Tag = int64_t;
  static constexpr Tag empty = -2;

  [[nodiscard]] Tag* set_of(Address line) {
    return &all_ways_[(line >> line_shift_ & (sets_ - 1)) * ways_];
  }
  // Returns the number of ways if none holds the address.
  [[nodiscard]] int way_holding(const Tag* set, Address address) const {
    const Tag number = address >> line_shift_;
    int way = 0;
    while (way < ways_ && set[way] >> 1 != number) {
      ++way;
    }
    return way;
  }
  [[nodiscard]] Way way_of(Tag tag) const;

  int line_shift_;
  int ways_;
  int64_t sets_;
  bool replaces_at_random_;
  std::uint32_t random_state_ = 1;
  // The sets follow each other, each with its most recently used way first.
  std::vector<Tag> all_ways_;
};

}  // namespace spillway::inline hw
