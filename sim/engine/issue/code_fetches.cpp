#include "sim/engine/issue/code_fetches.h"

#include <algorithm>
#include <cmath>

#include "models/timing/engine/core/counted_code.h"

namespace spillway::sim {
namespace {

// These two are means over the kernels and the runtime, on the instruction-set simulator.
constexpr double code_bytes_per_cycle = 2.4;
constexpr double code_bytes_per_jump = 40;

// As in the linker script of `run --iss`, the code follows the constants and a vector table, and
// starts with the runtime and the loops whose offsets the library knows.
constexpr Bytes code_alignment{256};
constexpr Bytes vector_table{128};
constexpr Bytes runtime_offset{4100};
constexpr Bytes hooks_offset{5600};
constexpr Bytes room_for_placed_code{8600};

// A kernel's innermost loop goes on while its operands sweep the cache, so its code must be
// fetched again at least as often as this many bytes of them have passed.
constexpr Bytes bytes_between_fetches{2 << 10};

}  // namespace

int code_memory(const Platform& platform) {
  const auto found = std::ranges::find(platform.memories, false, &MemorySpec::is_writable);
  return found != platform.memories.end() ? static_cast<int>(found - platform.memories.begin())
                                          : platform.pool(PoolKind::weights).memory;
}

CodeFetches::CodeFetches(const Platform& platform, int core, const firmware::FlashSizes& sizes)
    : platform_{platform}, core_{core} {
  memory_ = code_memory(platform);
  const MemorySpec& memory = platform.memories[memory_];
  const Pool& pool = platform.pool(PoolKind::weights);
  table_ = {.pattern = AccessPattern{pool.base + (sizes.total() - sizes.table).count, sizes.table},
            .memory = pool.memory};
  // The runtime reads its table a byte at a time.
  table_.longest_burst = platform.cache_between(core, pool.memory) ? Bytes{} : Bytes{1};
  const Address free = pool.memory == memory_ ? pool.base + sizes.total().count : memory.base;
  start_ = (round_up(Bytes{free}, code_alignment) + vector_table).count;
  taken_ = room_for_placed_code;
  places_ = {{runtime, runtime_offset}, {hooks, hooks_offset}};
  if (!platform.code_memories.empty()) {
    return;
  }
  for (const CacheSpec& cache : platform.code_caches) {
    if (contains(cache.memories, memory_) && contains(cache.engines, core)) {
      own_cache_ = &cache;
      tags_.emplace(cache);
    }
  }
  const std::optional<int> shared = platform.cache_between(core, memory_);
  shares_cache_ =
      own_cache_ == nullptr && shared && platform.caches[*shared].holds != CacheSpec::Holds::data;
  line_ = own_cache_ != nullptr ? own_cache_->line : std::max(memory.timing->alignment(), Bytes{4});
  const Duration fill =
      platform.occupancy(memory_, {.address = line_.count, .bytes = line_, .burst = line_}) +
      platform.latency_of(memory_, Direction::read);
  const double hertz = platform.engines[core].clock.hertz;
  if (own_cache_ == nullptr) {
    line_cycles_ = std::max(to_seconds(fill) * hertz - 1, 0.0);
    return;
  }
  line_cycles_ = to_seconds(fill + own_cache_->miss_time) * hertz;
  if (own_cache_->prefetches) {
    // The next line arrives while this one runs, so only a jump waits for all of it.
    const auto bytes = static_cast<double>(line_.count);
    const double jumps = std::min(bytes / code_bytes_per_jump, 1.0);
    line_cycles_ = jumps * line_cycles_ +
                   (1 - jumps) * std::max(line_cycles_ - bytes / code_bytes_per_cycle, 0.0);
  }
}

CodeUse CodeFetches::use_of(const std::string& name, Bytes size, Bytes looped,
                            std::optional<Bytes> offset) {
  constexpr Bytes alignment{64};
  if (!offset) {
    const auto [place, is_new] = places_.try_emplace(name, taken_);
    offset = place->second;
    // A call skips about a third of its kernel.
    taken_ += is_new ? round_up(size * 3 / 2, alignment) : Bytes{};
  }
  const Address address = start_ + offset->count;
  const Bytes room{platform_.memories[memory_].end() - address};
  size = std::max(std::min(size, room), Bytes{});
  return {address, size, std::min(looped, size)};
}

Cycles CodeFetches::stalls_for(double lines) const {
  return Cycles{std::llround(lines * line_cycles_)};
}

Cycles CodeFetches::first_pass_stalls(const CodeUse& use) {
  double misses = 0;
  for (Address at = use.address; tags_ && at < use.address + use.size.count; at += line_.count) {
    misses += tags_->access(at, Direction::read).hit ? 0 : 1;
  }
  return stalls_for(misses);
}

void CodeFetches::add_to(Job& job, const std::vector<CodeUse>& uses, int64_t entry) const {
  // A core's accesses take a part of its job's `compute`, and those of dispatch are no exception.
  job.compute += std::exchange(job.setup, {});
  const MemorySpec& memory = platform_.memories[memory_];
  const auto add_stream = [&](Address address, Bytes size, int64_t passes) {
    if (size > Bytes{0} && address + size.count <= memory.end()) {
      job.streams.push_back(
          {.pattern = AccessPattern{address, size}, .passes = passes, .memory = memory_});
    }
  };
  Bytes cached;
  for (const Stream& stream : job.streams) {
    cached += platform_.cache_between(core_, stream.memory) ? stream.bytes() : Bytes{};
  }
  const Bytes table = table_.pattern.segment;
  const Bytes read = std::min(mean_table_entry, table);
  if (read > Bytes{0}) {
    AccessPattern& pattern = job.streams.emplace_back(table_).pattern;
    pattern = {pattern.base + entry * read.count % ((table - read).count + 1), read};
  }

  if (shares_cache_) {
    job.steps = std::max(job.steps, cached.count / bytes_between_fetches.count);
    for (const CodeUse& use : uses) {
      add_stream(use.address + use.looped.count, use.size - use.looped, 1);
      // No more code is fetched than there is time to run.
      const int64_t most = job.compute.count / std::max<int64_t>(use.looped.count, 1);
      add_stream(use.address, use.looped, std::max<int64_t>(std::min(job.steps, most), 1));
    }
  } else if (own_cache_ != nullptr) {
    for (const CodeUse& use : uses) {
      const double lines = use.looped > own_cache_->size ? ratio(use.looped, line_) : 0;
      job.compute += stalls_for(lines * static_cast<double>(job.steps - 1));
    }
  } else if (line_cycles_ > 0) {
    job.compute += stalls_for(static_cast<double>(job.compute.count) * code_bytes_per_cycle /
                              static_cast<double>(line_.count));
  }
}

}  // namespace spillway::sim
