#include "sim/run/larger_pools.h"

#include <bit>

namespace spillway::run {

bool resize_pool(PlatformOptions& options, const Platform& platform, PoolKind kind, Bytes size) {
  size = round_up(size, Bytes{size < Bytes{4096} ? 16 : 1024});
  for (const PoolKind pool : {PoolKind::fast, PoolKind::slow}) {
    if (kind != PoolKind::weights && !options.pool_sizes[pool]) {
      options.pool_sizes[pool] = {platform.pool_size(pool), "-m"};
    }
  }
  options.pool_sizes[kind] = {size, kind == PoolKind::weights ? "-f" : "-m"};

  const int index =
      (kind == PoolKind::weights ? platform.flash_pool() : platform.pool(kind)).memory;
  const MemorySpec& memory = platform.memories[index];
  const bool has_scratch_beside = kind == PoolKind::fast && !platform.runtime.arena;
  Bytes needed = size + total_of(memory.kept) +
                 (has_scratch_beside ? platform.overheads.all_scratch : Bytes{});
  for (const PoolKind other : all_pools) {
    const bool is_here = platform.has_pool(other) && platform.pool(other).memory == index;
    // The size of split weights covers their pools in the other memories too.
    if (holds_weights(kind) && holds_weights(other)) {
      needed -= !is_here && platform.splits_weights() ? platform.pool_size(other) : Bytes{};
    } else if (other != kind && is_here) {
      needed += platform.pool_size(other);
    }
  }
  if (!memory.grows && needed > memory.size) {
    const Bytes usual{
        static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(needed.count)))};
    options.settings.push_back(fmt::format("memories.{}.size={}", memory.name, to_flag(usual)));
  }
  return memory.grows || needed > memory.size;
}

std::optional<std::pair<PoolKind, Bytes>> pool_that_would_do(const study::Result& result,
                                                             const planner::Failure& failure) {
  if (failure.pool == PoolKind::weights || failure.pool == PoolKind::slow) {
    return std::pair{*failure.pool, *failure.needed};
  }
  if (result.min_sram() && failure.pool == PoolKind::fast) {
    return std::pair{PoolKind::fast, *result.min_sram()};
  }
  return std::nullopt;
}

std::optional<LargerPools> enlarge_pools(study::Request request, const study::Result& result) {
  bool has_enlarged = false;
  bool is_other_chip = false;
  for (const planner::Failure& failure : result.failures) {
    if (const auto wanted = failure.needed ? pool_that_would_do(result, failure) : std::nullopt) {
      has_enlarged = true;
      is_other_chip |=
          resize_pool(request.platform_options, result.platform, wanted->first, wanted->second);
    }
  }
  return has_enlarged ? std::optional{LargerPools{std::move(request), is_other_chip}}
                      : std::nullopt;
}

}  // namespace spillway::run
