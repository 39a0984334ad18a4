#include "planner/plan/firmware/sram_waits.h"

#include <algorithm>
#include <cmath>

namespace spillway::inline plan {
namespace {

constexpr Bytes core_word{4};

Address word_at(const Platform& platform, Bytes offset) {
  const Pool& fast = platform.pool(PoolKind::fast);
  return std::min(round_up(Bytes{fast.base} + offset, core_word).count,
                  platform.memories[fast.memory].end() - core_word.count);
}

}  // namespace

bool waits_for_fast_pool(const Platform& platform, int core, Bytes offset) {
  const int memory = platform.pool(PoolKind::fast).memory;
  const Duration one_access =
      platform.occupancy(memory, {word_at(platform, offset), core_word, core_word}) +
      platform.latency_of(memory, Direction::read);
  return !platform.cache_between(core, memory) &&
         one_access > platform.engines[core].clock.time_of(Cycles{1});
}

void wait_for_each_access(const Platform& platform, const CountedCall& call, Bytes stack_offset,
                          Job& job) {
  const int memory = platform.pool(PoolKind::fast).memory;
  for (Stream& stream : job.streams) {
    if (stream.memory == memory) {
      stream.longest_burst = core_word;
    }
  }
  if (call.code == nullptr) {
    return;
  }
  for (const Direction direction : {Direction::read, Direction::write}) {
    int64_t rest = std::llround(call.code->accesses(call.trips, direction));
    for (const Stream& stream : job.streams) {
      rest -= stream.direction == direction ? ceil_div(stream.bytes(), core_word) : 0;
    }
    if (rest > 0) {
      job.streams.push_back({.pattern = AccessPattern{word_at(platform, stack_offset), core_word},
                             .direction = direction,
                             .passes = rest,
                             .memory = memory});
    }
  }
}

}  // namespace spillway::inline plan
