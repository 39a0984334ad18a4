#include "planner/plan/cache_guess.h"

#include <numeric>

namespace spillway::inline plan {

Bytes size_in_cache(const CacheSpec& cache, const AccessPattern& pattern) {
  const Bytes way = cache.size / cache.ways;
  const Bytes spacing{
      pattern.loops.empty() ? 0 : std::gcd(pattern.loops.front().stride.count, way.count)};
  return std::max(round_up(pattern.segment, cache.line), spacing) * pattern.segments();
}

int64_t CacheGuess::passes_to_memory(int engine, const Stream& stream) {
  int64_t passes = stream.passes;
  for (const int cache : platform_.caches_on_way(engine, stream.memory)) {
    passes = passes_through(cache, stream.pattern, passes);
  }
  return passes;
}

int64_t CacheGuess::passes_through(int cache, const AccessPattern& pattern, int64_t passes) {
  if (passes == 0) {
    return 0;
  }
  std::vector<Held>& held = held_[cache];
  const Held wanted{pattern.base, size_in_cache(platform_.caches[cache], pattern)};
  const bool was_held = std::erase_if(held, [wanted](Held one) {
                          return one.base == wanted.base && one.room == wanted.room;
                        }) > 0;
  held.insert(held.begin(), wanted);
  Bytes total;
  held.erase(
      std::ranges::find_if(
          held, [&](Held one) { return (total += one.room) > platform_.caches[cache].size; }),
      held.end());
  return was_held ? 0 : held.empty() ? passes : 1;
}

bool is_crowded_out(const Platform& platform, int engine, const Job& job, const Stream& stream) {
  const std::optional<int> first = platform.cache_between(engine, stream.memory);
  if (!first || stream.passes == 1) {
    return false;
  }
  const CacheSpec& cache = platform.caches[last_level(platform.caches, *first, stream.memory)];
  Bytes room;
  for (const Stream& other : job.streams) {
    if (other.passes == stream.passes && other.memory == stream.memory) {
      room += size_in_cache(cache, other.pattern);
    }
  }
  return room > cache.size;
}

}  // namespace spillway::inline plan
