#include "planner/strategies/fused/fitting.h"

#include "planner/schedule/layout/layout.h"
#include "planner/strategies/fused/refinements.h"

namespace spillway::planner::fused {
namespace {

constexpr Bytes unlimited{int64_t{1} << 60};

// With no limits and no fusion there is always a schedule: each operator in its smallest tiles.
ScheduleCandidate smallest_unfused(const Order& order, CostModel& costs) {
  return search_min_peak(order, costs, {unlimited, unlimited, 1}, Bytes{0}).value();
}

// The search rounds every size up, though the last buffer in a pool needs no padding. The pool's
// size is rounded up to match.
Bytes aligned(const Platform& platform, PoolKind pool, Bytes size) {
  return platform.has_pool(pool) ? round_up(size, platform.pool(pool).alignment) : size;
}

Bytes room_for_spills(const Platform& platform) {
  Bytes room = platform.pool_size(PoolKind::slow);
  for (const PoolKind pool : middle_pools) {
    room += platform.pool_size(pool);
  }
  return aligned(platform, PoolKind::slow, room);
}

// Where packing needs more than a pool has, this searches again with that much less. The number of
// attempts was chosen by hand; each one costs a whole search.
template <class SearchWithin>
std::optional<PackedCandidate> search_until_packed(const CostModel& costs, SearchLimits limits,
                                                   Bytes fast, const SearchWithin& search_within) {
  constexpr int max_attempts = 5;
  const Platform& platform = costs.platform();
  const Bytes slow = platform.pool_size(PoolKind::slow);
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    std::optional<ScheduleCandidate> candidate = search_within(limits);
    if (!candidate) {
      return std::nullopt;
    }
    use_middle_pools(costs.graph(), platform, candidate->schedule);
    const ByPool<Bytes> peaks = lay_out(costs.graph(), platform, candidate->schedule).peaks;
    if (peaks[PoolKind::fast] <= fast && peaks[PoolKind::slow] <= slow) {
      return PackedCandidate{std::move(*candidate), peaks[PoolKind::fast]};
    }
    if (peaks[PoolKind::fast] > fast) {
      limits.fast = std::ranges::max(candidate->live) - (peaks[PoolKind::fast] - fast);
    }
    if (peaks[PoolKind::slow] > slow) {
      limits.slow = std::min(aligned(platform, PoolKind::slow, slow),
                             limits.slow - (peaks[PoolKind::slow] - slow));
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<PackedCandidate> fit_into(Bytes fast, const Order& order, CostModel& costs,
                                        int max_group_size) {
  const Platform& platform = costs.platform();
  return search_until_packed(
      costs, {aligned(platform, PoolKind::fast, fast), room_for_spills(platform), max_group_size},
      fast, [&](const SearchLimits& limits) { return search_min_cost(order, costs, limits); });
}

std::optional<PackedCandidate> fit_branches_into(Bytes fast, const Order& order, CostModel& costs,
                                                 const BranchLimits& branches) {
  const Platform& platform = costs.platform();
  return search_until_packed(
      costs,
      {.fast = aligned(platform, PoolKind::fast, fast),
       .slow = room_for_spills(platform),
       .branches = &branches},
      fast, [&](const SearchLimits& limits) { return search_min_cost(order, costs, limits); });
}

std::optional<PackedCandidate> min_memory_fit(const std::vector<Order>& orders, CostModel& costs) {
  const Platform& platform = costs.platform();
  ScheduleCandidate unfused = smallest_unfused(orders.front(), costs);
  use_middle_pools(costs.graph(), platform, unfused.schedule);
  std::optional<PackedCandidate> min_memory;
  if (const Layout layout = lay_out(costs.graph(), platform, unfused.schedule);
      layout.fits(platform, PoolKind::slow)) {
    min_memory = PackedCandidate{std::move(unfused), layout.peaks[PoolKind::fast]};
  }
  // If every tensor can be spilled, fusing operators would only add their needs up.
  if (min_memory && platform.has_pool(PoolKind::slow)) {
    return min_memory;
  }
  Bytes enough_for_all{1};
  for (const Tensor& tensor : costs.graph().tensors) {
    enough_for_all += aligned(platform, PoolKind::fast, tensor.bytes());
  }
  // A small budget rules most groups out at once, so the budgets go from small to large. Their
  // start and their growth were chosen by hand. `refuted` is the last budget that was tried.
  for (Bytes budget{1024}, refuted; refuted < (min_memory ? min_memory->peak : enough_for_all);
       refuted = std::exchange(budget, budget * 3 / 2)) {
    for (const Order& order : orders) {
      std::optional<PackedCandidate> found = search_until_packed(
          costs, {budget, room_for_spills(platform)}, unlimited, [&](const SearchLimits& limits) {
            return search_min_peak(order, costs, limits, refuted);
          });
      if (found && (!min_memory || found->peak < min_memory->peak)) {
        min_memory = std::move(found);
      }
    }
  }
  return min_memory;
}

Schedule overflowing_slow_pool(const Order& order, CostModel& costs) {
  const auto peaks_of = [&costs](const Schedule& schedule) {
    return lay_out(costs.graph(), costs.platform(), schedule).peaks;
  };
  Schedule best = smallest_unfused(order, costs).schedule;
  const Bytes fast =
      std::max(costs.platform().pool_size(PoolKind::fast), peaks_of(best)[PoolKind::fast]);
  Bytes too_little = costs.platform().pool_size(PoolKind::slow);
  // This bisects to within about 3%, since the figure is only for a message.
  for (Bytes enough = peaks_of(best)[PoolKind::slow];
       enough - too_little > std::max(enough / 32, Bytes{16});) {
    const Bytes slow = (too_little + enough) / 2;
    const std::optional<ScheduleCandidate> candidate =
        search_min_peak(order, costs, {fast, slow}, fast);
    if (const ByPool<Bytes> peaks = candidate ? peaks_of(candidate->schedule) : ByPool<Bytes>{};
        candidate && peaks[PoolKind::fast] <= fast && peaks[PoolKind::slow] < enough) {
      best = candidate->schedule;
      enough = peaks[PoolKind::slow];
    } else {
      too_little = slow;
    }
  }
  return best;
}

}  // namespace spillway::planner::fused
