#include "sim/scenario/memory/shortage.h"

namespace spillway::scenario {
namespace {

// Whether a claim on this pool of this memory competes for the room that the failure lacks.
bool competes(const Platform& platform, PoolKind short_pool, std::optional<PoolKind> pool,
              int memory) {
  if (short_pool != PoolKind::weights) {
    return pool == short_pool && memory == platform.pool(short_pool).memory;
  }
  const auto is_there = [&](PoolKind kind) { return platform.pool(kind).memory == memory; };
  return pool && holds_weights(*pool) &&
         (platform.model_store ? platform.model_store->memory == memory
                               : std::ranges::any_of(platform.pools_for_weights(), is_there));
}

std::string shares_of(const std::vector<Task>& tasks, const Claims& claims) {
  Names shares;
  for (int task = 0; task < size_of(tasks); ++task) {
    Bytes size;
    for (const Claim& claim : claims) {
      size += claim.task == task ? claim.lasting + claim.passing : Bytes{};
    }
    if (size > Bytes{0}) {
      shares.push_back(fmt::format("{} {}", tasks[task].name, to_string(size)));
    }
  }
  return join(shares);
}

std::string hint_on_sharing(Claims claims) {
  const Bytes apart = room_for(claims);
  for (Claim& claim : claims) {
    claim.arena = std::min(claim.arena, 0);
  }
  return room_for(claims) == apart
             ? ""
             : fmt::format(
                   "; a task that can interrupt another needs room of its own, and with "
                   "'preemption: inferences' they would need {}",
                   to_exact_string(room_for(claims)));
}

planner::Failure shortage_of(const std::vector<Task>& tasks, const Sharing& sharing, int task,
                             const std::vector<TakenRoom>& taken, planner::Failure failure) {
  const Platform& platform = sharing.shared[task].platform;
  const PoolKind pool = failure.pool.value();
  Claims claims = pool == PoolKind::fast ? at_their_least(sharing.claims) : sharing.claims;
  std::erase_if(claims,
                [&](const Claim& one) { return !competes(platform, pool, one.pool, one.memory); });
  Bytes others;
  for (const TakenRoom& room : taken) {
    const int memory = index_named(platform.memories, room.memory);
    others += competes(platform, pool, room.pool, memory) ? room.size : Bytes{};
  }
  const Bytes available = failure.available.value() + others;
  const Bytes needed =
      room_for(claims) > available ? room_for(claims) : failure.needed.value() + others;
  std::string message =
      fmt::format("the tasks need {} of the {} pool, which has {}: {}{}", to_exact_string(needed),
                  to_string(pool), to_exact_string(available), shares_of(tasks, claims),
                  hint_on_sharing(claims));
  if (!sharing.unshared[task].passes() || room_for(claims) <= available) {
    message += fmt::format(". In {}{}, {}", tasks[task].name, taken.empty() ? " alone" : "'s share",
                           failure.message);
  }
  failure.message = std::move(message);
  failure.needed = needed;
  failure.available = available;
  return failure;
}

}  // namespace

void add_failures(const std::vector<Task>& tasks, int task, const std::vector<TakenRoom>& taken,
                  Sharing& sharing) {
  for (planner::Failure failure : sharing.shared[task].failures) {
    const bool is_shortage = tasks.size() > 1 && failure.pool && failure.needed &&
                             failure.available && failure.kind != planner::FailureKind::reservation;
    const auto is_same = [&failure](const TaskFailure& known) {
      return known.failure.pool == failure.pool;
    };
    if (!is_shortage) {
      failure.message = fmt::format("in {}, {}", tasks[task].name, failure.message);
      sharing.failures.push_back(TaskFailure{task, std::move(failure)});
    } else if (std::ranges::none_of(sharing.failures, is_same)) {
      planner::Failure shortage = shortage_of(tasks, sharing, task, taken, std::move(failure));
      sharing.failures.push_back(TaskFailure{task, std::move(shortage)});
    }
  }
}

}  // namespace spillway::scenario
