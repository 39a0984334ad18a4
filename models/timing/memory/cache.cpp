#include "models/timing/memory/cache.h"

#include <bit>
#include <span>

namespace spillway::inline hw {

CacheSpec read_cache(const Keys& keys) {
  keys.allow({"size", "line", "ways", "width", "replacement", "clock", "miss_cycles",
              "early_restart", "chains", "holds", "prefetch", "energy"});
  CacheSpec cache{
      .name = keys.node().name,
      .size = keys.size("size"),
      .line = keys.power_of_two("line"),
      .ways = static_cast<int>(keys.count("ways", 1024)),
      .width = keys.has("width") ? keys.power_of_two("width") : Bytes{},
      .replaces_at_random =
          keys.has("replacement") && keys.node().at("replacement").choice({"lru", "random"}) == 1,
      .clock = keys.clock(),
      .miss_time = from_seconds(keys.optional_number("miss_cycles") / keys.clock().hertz),
      .restarts_early = keys.optional_flag("early_restart"),
      .chains = keys.optional_flag("chains"),
      .energy = read_energy(keys.node(), {"read", "write"})};
  if (keys.has("holds")) {
    cache.holds =
        static_cast<CacheSpec::Holds>(keys.node().at("holds").choice({"data", "code", "both"}));
  }
  cache.prefetches = keys.optional_flag("prefetch");
  if (cache.prefetches && cache.holds != CacheSpec::Holds::code) {
    keys.node().at("prefetch").complain("is only for a cache with 'holds: code'");
  }
  const int64_t set_bytes = cache.line.count * cache.ways;
  constexpr int64_t max_lines = 1 << 22;
  if (cache.size.count % set_bytes != 0 || !is_power_of_two(cache.size.count / set_bytes) ||
      cache.size.count / cache.line.count > max_lines) {
    keys.node().at("size").complain(
        fmt::format("must be line x ways ({} bytes) times a power of two, and at most {} lines",
                    set_bytes, with_commas(max_lines)));
  }
  return cache;
}

std::optional<int> cache_behind(const std::vector<CacheSpec>& caches, int index, int memory) {
  const std::optional<int> next = caches[index].next;
  return next && contains(caches[*next].memories, memory) ? next : std::nullopt;
}

int last_level(const std::vector<CacheSpec>& caches, int index, int memory) {
  while (const std::optional<int> behind = cache_behind(caches, index, memory)) {
    index = *behind;
  }
  return index;
}

CacheTags::CacheTags(const CacheSpec& spec)
    : line_shift_{std::countr_zero(static_cast<std::uint64_t>(spec.line.count))},
      ways_{spec.ways},
      sets_{spec.size.count / spec.line.count / spec.ways},
      replaces_at_random_{spec.replaces_at_random},
      all_ways_(sets_ * ways_, empty) {}

CacheTags::Way CacheTags::way_of(Tag tag) const {
  return tag == empty ? Way{} : Way{tag >> 1 << line_shift_, (tag & 1) != 0};
}

CacheTags::Lookup CacheTags::access(Address line, Direction direction) {
  Tag* const set = set_of(line);
  const Tag clean_tag = line >> line_shift_ << 1;
  const Tag written = direction == Direction::write ? 1 : 0;
  // The search moves each way that it passes one place back, which frees the first for this line.
  Tag moved = clean_tag | written;
  for (int way = 0; way < ways_; ++way) {
    std::swap(moved, set[way]);
    if ((moved & ~Tag{1}) == clean_tag) {
      *set |= moved;
      return {.hit = true};
    }
  }
  // The least recently used way has dropped out. It comes back if another is to go instead.
  if (replaces_at_random_ && moved != empty) {
    // A linear congruential generator with a fixed seed makes runs repeatable.
    random_state_ = random_state_ * 1664525 + 1013904223;
    Tag* const victim = set + 1 + (random_state_ >> 16) % ways_;
    if (victim != set + ways_) {
      std::rotate(victim, victim + 1, set + ways_);
      std::swap(moved, set[ways_ - 1]);
    }
  }
  return {.victim = way_of(moved)};
}

std::vector<Address> CacheTags::clean(Address begin, Address end, bool drop) {
  begin = begin >> line_shift_ << line_shift_;
  std::vector<Address> dirty;
  const int64_t lines = ((end - 1 - begin) >> line_shift_) + 1;
  for (int64_t i = 0; i < std::min(lines, sets_); ++i) {
    const std::span set{set_of(begin + (i << line_shift_)), static_cast<std::size_t>(ways_)};
    for (Tag& tag : set) {
      if (const Way way = way_of(tag); way.line >= begin && way.line < end) {
        if (way.dirty) {
          dirty.push_back(way.line);
        }
        tag = drop ? empty : tag & ~Tag{1};
      }
    }
    // Empty ways go last, so that they are filled before any line is evicted.
    std::fill(std::remove(set.begin(), set.end(), empty), set.end(), empty);
  }
  std::sort(dirty.begin(), dirty.end());
  return dirty;
}

}  // namespace spillway::inline hw
