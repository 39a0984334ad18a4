#include "sim/scenario/memory/claims.h"

#include <set>

namespace spillway::scenario {
namespace {

Bytes peak_in(const study::Result& result, PoolKind kind) {
  return result.has_plan() ? result.plan_facts().peak(kind) : Bytes{};
}

Bytes end_in(const study::Result& result, PoolKind kind) {
  return std::max(peak_in(result, kind),
                  result.has_plan() ? reserved_peak(result.plan(), kind) : Bytes{});
}

Claim claim_on(const Pool& pool, std::optional<PoolKind> kind) {
  return {.memory = pool.memory, .pool = kind, .alignment = pool.alignment};
}

Bytes state_in(const study::Result& result, PoolKind kind) {
  Bytes state;
  for (const Buffer& buffer : result.analysis.value().plan.buffers) {
    const bool is_state = result.graph.tensors[buffer.tensor].role == TensorRole::state;
    state += is_state && buffer.pool == kind ? buffer.size : Bytes{};
  }
  return state;
}

// Spills and relayed weights can give way to other tasks, but the inputs and outputs cannot.
Bytes interface_in(const study::Result& result, PoolKind kind) {
  const Plan& plan = result.analysis.value().plan;
  const auto size_of_all = [&](const std::vector<BufferId>& ids) {
    Bytes size;
    for (const BufferId id : ids) {
      if (id != no_buffer && plan.buffers[id].pool == kind) {
        size += round_up(plan.buffers[id].size, result.platform.pool(kind).alignment);
      }
    }
    return size;
  };
  return std::max(size_of_all(plan.inputs), size_of_all(plan.outputs));
}

void claim_weights(const study::Result& result, Claims& claims) {
  const Platform& platform = result.platform;
  Bytes read;
  for (const PoolKind kind : platform.pools_for_weights()) {
    claims.emplace_back(claim_on(platform.pool(kind), kind)).lasting = end_in(result, kind);
    read += end_in(result, kind);
  }
  // The stored model may have more than the weights that the plan reads.
  const Bytes stored = total_of(result.analysis.value().footprint.value().flash);
  if (platform.model_store) {
    claims.back().lasting = std::max(read, platform.weights_copy());
    claims.emplace_back(claim_on(*platform.model_store, PoolKind::weights)).lasting = stored;
  } else {
    claims.back().lasting += stored - std::min(stored, read);
  }
}

void claim_fast_pool(const study::Result& result, Claims& claims) {
  const Platform& platform = result.platform;
  const Pool& pool = platform.pool(PoolKind::fast);
  const planner::MemoryUse& footprint = result.analysis.value().footprint.value();
  const Bytes least = result.min_sram().value_or(peak_in(result, PoolKind::fast));
  const Bytes used = std::max(peak_in(result, PoolKind::fast), least);
  Claim& claim = claims.emplace_back(claim_on(pool, PoolKind::fast));
  // State that does not fit the fast pool is in the slow one.
  claim.lasting =
      std::clamp(total_of(footprint.persistent) - state_in(result, PoolKind::slow), Bytes{}, least);
  claim.passing = used - claim.lasting;
  claim.least_passing = least - claim.lasting;
  if (const auto& inner = platform.overheads.inner_part;
      inner && result.has_plan() && result.plan().is_runtime_layout) {
    claims.push_back({.memory = inner->memory,
                      .pool = PoolKind::fast,
                      .passing = inner->size,
                      .is_spare = true});
  }
}

}  // namespace

Claims claims_of(const study::Result& result, int task, int arena) {
  const Platform& platform = result.platform;
  Claims claims;
  claim_weights(result, claims);
  claim_fast_pool(result, claims);
  for (const PoolKind kind : all_pools) {
    if (holds_weights(kind) || !platform.has_pool(kind)) {
      continue;
    }
    const Bytes used = peak_in(result, kind);
    if (kind != PoolKind::fast) {
      Claim& claim = claims.emplace_back(claim_on(platform.pool(kind), kind));
      claim.lasting = std::min(state_in(result, kind), used);
      claim.passing = used - claim.lasting;
      claim.least_passing = std::min(interface_in(result, kind), claim.passing);
    }
    Claim& scratch = claims.emplace_back(claim_on(platform.pool(kind), std::nullopt));
    scratch.passing = scratch.least_passing = end_in(result, kind) - used;
  }
  for (Claim& claim : claims) {
    // A Linux driver gives each network its own buffers, but they all use the NPU's local memory.
    const bool is_local = platform.imports && claim.pool == PoolKind::fast;
    claim.task = task;
    claim.arena = platform.runtime.keeps_arenas_apart && !is_local ? -1 - task : arena;
  }
  return claims;
}

Claims claims_on(Claims claims, int memory, std::optional<PoolKind> pool) {
  std::erase_if(claims, [&](const Claim& one) { return one.memory != memory || one.pool != pool; });
  return claims;
}

Claims at_their_least(Claims claims) {
  for (Claim& claim : claims) {
    claim.passing = claim.least_passing;
  }
  return claims;
}

Bytes room_for(const Claims& claims) {
  // A lone claim has no neighbour to align, so one task takes just what its model does.
  const auto aligned = [&claims](const Claim& claim, Bytes size) {
    return claims.size() == 1 ? size : round_up(size, claim.alignment);
  };
  Bytes room;
  std::map<int, Bytes> arenas;
  for (const Claim& claim : claims) {
    room += aligned(claim, claim.lasting);
    arenas[claim.arena] = std::max(arenas[claim.arena], aligned(claim, claim.passing));
  }
  for (const auto& [arena, size] : arenas) {
    room += size;
  }
  return room;
}

std::vector<TakenRoom> room_taken_by(const Claims& others, int arena, const Platform& platform) {
  std::set<std::pair<int, std::optional<PoolKind>>> places;
  for (const Claim& claim : others) {
    places.emplace(claim.memory, claim.pool);
  }
  std::vector<TakenRoom> taken;
  for (const auto& [memory, pool] : places) {
    Claims rivals = claims_on(others, memory, pool);
    for (Claim& rival : rivals) {
      rival.passing = rival.arena == arena ? Bytes{} : round_up(rival.passing, rival.alignment);
      rival.lasting = round_up(rival.lasting, rival.alignment);
    }
    if (const Bytes size = room_for(rivals); size > Bytes{0}) {
      taken.push_back({platform.memories[memory].name, pool, size});
    }
  }
  return taken;
}

}  // namespace spillway::scenario
