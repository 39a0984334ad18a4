#include "sim/scenario/memory/totals.h"

namespace spillway::scenario {

std::optional<MemoryTotals> totals_of(const Sharing& sharing) {
  if (!std::ranges::all_of(sharing.shared, &study::Result::has_footprint)) {
    return std::nullopt;
  }
  MemoryTotals totals;
  Claims arenas;
  Claims planned;
  for (int task = 0; task < size_of(sharing.shared); ++task) {
    const study::Result& result = sharing.shared[task];
    const planner::MemoryUse& use = result.analysis.value().footprint.value();
    Claim arena = *std::ranges::find_if(sharing.claims, [task](const Claim& claim) {
      return claim.task == task && claim.pool == PoolKind::fast;
    });
    arena.passing = use.arena - arena.lasting;
    arenas.push_back(arena);
    arena.lasting = {};
    arena.passing = use.planned;
    planned.push_back(arena);
    totals.persistent += total_of(use.persistent);
    totals.is_flash_estimated |= use.is_flash_estimated;
    if (sharing.weights_owners[task] == task) {
      totals.flash += total_of(use.flash);
      totals.weights_copy += result.platform.weights_copy();
    }
  }
  totals.arena = room_for(arenas);
  totals.planned = room_for(planned);
  Claims claims = sharing.claims;
  std::erase_if(claims, [](const Claim& claim) { return claim.is_spare; });
  for (int memory = 0; memory < size_of(sharing.shared.front().platform.memories); ++memory) {
    totals.floor += room_for(at_their_least(claims_on(claims, memory, PoolKind::fast)));
    for (const PoolKind pool : all_pools) {
      totals.peaks[pool] += room_for(claims_on(claims, memory, pool));
    }
  }
  return totals;
}

}  // namespace spillway::scenario
