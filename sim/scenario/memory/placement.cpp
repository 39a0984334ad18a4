#include "sim/scenario/memory/placement.h"

#include "models/spec/loading/memory_map.h"
#include "models/spec/silicon/silicon.h"

namespace spillway::scenario {
namespace {

// Returns the offset at which the pools may start, above the buffers of cameras and displays.
Bytes first_offset_in(const Platform& platform, int memory) {
  Bytes offset;
  for (const TrafficSpec& traffic : platform.traffic) {
    if (traffic.memory == memory) {
      offset = std::max(offset, Bytes{traffic.base} + traffic.reserved());
    }
  }
  return offset;
}

// The tasks of one arena get one start. What each keeps between runs stays at its own offset from
// there, which is true enough for the timing; only the accounts keep those bytes apart.
void place_pool(const Sharing& sharing, PoolKind kind, std::vector<Bytes>& ends,
                std::vector<Platform>& platforms) {
  const bool is_stored = holds_weights(kind);
  std::map<std::pair<int, int>, std::vector<int>> groups;  // The key is a memory and an owner.
  for (const Claim& claim : sharing.claims) {
    // The flash that stores a model which is then copied to RAM is never read, and needs no place.
    if (claim.pool == kind && platforms[claim.task].pool(kind).memory == claim.memory) {
      groups[{claim.memory, is_stored ? claim.task : claim.arena}].push_back(claim.task);
    }
  }
  for (const auto& [key, members] : groups) {
    Bytes& end = ends[key.first];
    const Bytes start = round_up(end, platforms[members.front()].pool(kind).alignment);
    for (int task = 0; task < size_of(platforms); ++task) {
      const study::Result& result = sharing.shared[task];
      if (contains(members, is_stored ? sharing.weights_owners[task] : task) &&
          result.platform.has_pool(kind)) {
        platforms[task].pools[kind].value().base = start.count;
        end = std::max({end, start + peak_of(result.plan(), kind),
                        start + reserved_peak(result.plan(), kind)});
      }
    }
  }
}

}  // namespace

Placement place_tasks(const Sharing& sharing) {
  Placement placement;
  placement.chip = sharing.unshared.front().platform;
  for (const study::Result& result : sharing.shared) {
    placement.tasks.push_back(result.platform);
  }
  if (placement.tasks.size() == 1) {
    return placement;
  }
  std::vector<MemorySpec>& memories = placement.chip.memories;
  std::vector<Bytes> ends(memories.size());
  for (int memory = 0; memory < size_of(memories); ++memory) {
    ends[memory] = first_offset_in(placement.chip, memory);
  }
  // For now, each pool's base is an offset within its memory.
  for (const PoolKind kind : all_pools) {
    place_pool(sharing, kind, ends, placement.tasks);
  }
  for (int index = 0; index < size_of(memories); ++index) {
    if (const Bytes needed = ends[index] + total_of(memories[index].kept);
        memories[index].grows && needed > memories[index].size) {
      grow_memory(placement.chip, index, needed);
      price_parts(placement.chip, *placement.chip.silicon);
    }
    ensure(ends[index] <= memories[index].size, "the tasks' pools overflow their memory");
  }
  for (Platform& platform : placement.tasks) {
    platform.memories = memories;
    for (const PoolKind kind : all_pools) {
      if (std::optional<Pool>& pool = platform.pools[kind]) {
        pool->base += memories[pool->memory].base;
      }
    }
  }
  return placement;
}

}  // namespace spillway::scenario
