// Each task is first planned alone, which shows how much it would like and how little would do.
// Then the tasks are planned again in turn, the most urgent first. Each finds the room of the
// earlier ones taken, and some RAM set aside for the later ones. So the urgent tasks get the first
// memory of a pool's list, and a planner that tiles cannot take all of the fast pool.
#include "sim/scenario/memory/sharing.h"

#include <numeric>

#include "sim/options/table.h"
#include "sim/scenario/memory/shortage.h"

namespace spillway::scenario {
namespace {

std::vector<int> by_urgency(const std::vector<Task>& tasks) {
  std::vector<int> order(tasks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&tasks](int task) {
    return std::pair{-tasks[task].priority, tasks[task].release.period.value()};
  });
  return order;
}

// Shrinks the claims on each pool evenly towards their least, until they fit it together. If even
// that is too much, some task must move to another memory or fail, so nothing is set aside.
Claims fair_shares(const Claims& wanted, const std::vector<study::Result>& unshared) {
  Claims shares = wanted;
  for (Claim& claim : shares) {
    const Platform& platform = unshared[claim.task].platform;
    if (!claim.pool || claim.is_for_weights()) {
      continue;
    }
    Claims rivals = claims_on(wanted, claim.memory, claim.pool);
    std::erase_if(rivals, [](const Claim& rival) { return rival.is_spare; });
    const Bytes least = room_for(at_their_least(rivals));
    const Bytes most = room_for(rivals);
    const Bytes size = platform.pool_size(*claim.pool);
    if (least > size || claim.is_spare) {
      claim.passing = claim.least_passing = {};
    } else if (most > size) {
      const Bytes spare{share((claim.passing - claim.least_passing).count, (size - least).count,
                              (most - least).count)};
      claim.passing = claim.least_passing + spare - Bytes{spare.count % claim.alignment.count};
    }
  }
  return shares;
}

class Sharer {
 public:
  Sharer(const Scenario& scenario, Preemption preemption, study::ProposalMemo& memo)
      : tasks_{scenario.tasks}, memo_{memo}, order_{by_urgency(tasks_)} {
    for (const Task& task : tasks_) {
      const auto is_its_equal = [&](int other) {
        return preemption == Preemption::inferences || tasks_[other].priority == task.priority;
      };
      const auto has_its_model = [&](int other) {
        return tasks_[other].request.model == task.request.model &&
               options::flags_of(tasks_[other].request) == options::flags_of(task.request);
      };
      sharing_.arenas.push_back(*std::ranges::find_if(order_, is_its_equal));
      sharing_.weights_owners.push_back(*std::ranges::find_if(order_, has_its_model));
    }
  }

  Sharing run() {
    if (plan_each_alone()) {
      plan_in_turn();
      const Claims stacks = further_stacks();
      sharing_.claims.insert(sharing_.claims.end(), stacks.begin(), stacks.end());
    }
    return std::move(sharing_);
  }

 private:
  study::Result study(int task, const study::Request& request) {
    return at_place(tasks_[task].place, [&] { return study::run_study(request, &memo_); });
  }

  [[nodiscard]] Claims claims_for(int task, const study::Result& result) const {
    Claims claims = claims_of(result, task, sharing_.arenas[task]);
    if (sharing_.weights_owners[task] != task) {
      std::erase_if(claims, [](const Claim& claim) { return claim.is_for_weights(); });
    }
    return claims;
  }

  // Each further arena is a further thread, and the platform keeps room for only one's stack.
  [[nodiscard]] Claims further_stacks() const {
    Claims stacks;
    for (const int task : std::span{order_}.subspan(1)) {
      const Platform& platform = sharing_.unshared[task].platform;
      const int memory = platform.pool(PoolKind::fast).memory;
      if (sharing_.arenas[task] == task && platform.memories[memory].kind == "sram" &&
          !platform.memories[memory].grows) {
        stacks.push_back({.task = task, .memory = memory, .lasting = platform.runtime.stack});
      }
    }
    return stacks;
  }

  bool plan_each_alone() {
    for (int task = 0; task < size_of(tasks_); ++task) {
      study::Request request = tasks_[task].request;
      request.depth = study::Depth::analyze;
      request.verify.reset();
      const study::Result& result = sharing_.unshared.emplace_back(study(task, request));
      if (result.has_footprint()) {
        const Claims claims = claims_for(task, result);
        sharing_.claims.insert(sharing_.claims.end(), claims.begin(), claims.end());
      }
    }
    sharing_.shared = sharing_.unshared;
    for (const int task : order_) {
      add_failures(tasks_, task, {}, sharing_);
    }
    return sharing_.failures.empty();
  }

  // Returns the claims that stand in a task's way: those of the tasks that are placed, and the RAM
  // that is set aside for the rest. A task that shares another's weights must find the weights
  // pools as that one did.
  [[nodiscard]] Claims rivals_of(int task, const Claims& set_aside) const {
    const auto turn_of = [this](int one) { return std::ranges::find(order_, one); };
    Claims rivals = further_stacks();
    for (const Claim& claim : sharing_.claims) {
      if (turn_of(claim.task) <
          turn_of(claim.is_for_weights() ? sharing_.weights_owners[task] : task)) {
        rivals.push_back(claim);
      }
    }
    for (const Claim& claim : set_aside) {
      if (turn_of(claim.task) > turn_of(task) && !claim.is_for_weights()) {
        rivals.push_back(claim);
      }
    }
    return rivals;
  }

  // Tries to leave the later tasks their fair shares, then their least, and then only what they
  // keep between runs, until the task fits the memory that it had alone. Returns the room that was
  // taken from the task at its last try.
  std::vector<TakenRoom> plan_one(int task, study::Request request, const Claims& fair) {
    Claims lasting = fair;
    for (Claim& claim : lasting) {
      claim.passing = {};
    }
    const int arena = sharing_.arenas[task];
    for (const Claims& set_aside : {fair, at_their_least(fair), lasting}) {
      request.platform_options.taken =
          room_taken_by(rivals_of(task, set_aside), arena, sharing_.unshared[task].platform);
      sharing_.shared[task] = study(task, request);
      const auto fast_memory = [](const study::Result& result) {
        return result.platform.pool(PoolKind::fast).memory;
      };
      const bool has_moved =
          fast_memory(sharing_.shared[task]) != fast_memory(sharing_.unshared[task]);
      if ((sharing_.shared[task].fits() && !has_moved) || task == order_.back()) {
        break;
      }
    }
    return request.platform_options.taken;
  }

  void plan_in_turn() {
    const Claims fair = fair_shares(sharing_.claims, sharing_.unshared);
    std::vector<std::shared_ptr<const Graph>> earlier;
    for (const int task : order_) {
      study::Request request = tasks_[task].request;
      request.earlier_tasks = earlier;
      const std::vector<TakenRoom> taken = plan_one(task, std::move(request), fair);
      const study::Result& result = sharing_.shared[task];
      if (result.has_footprint()) {
        std::erase_if(sharing_.claims, [task](const Claim& claim) { return claim.task == task; });
        const Claims claims = claims_for(task, result);
        sharing_.claims.insert(sharing_.claims.end(), claims.begin(), claims.end());
      }
      if (!result.passes()) {
        add_failures(tasks_, task, taken, sharing_);
        return;
      }
      if (result.platform.imports) {
        earlier.push_back(std::make_shared<const Graph>(result.model.graph));
      }
    }
  }

  const std::vector<Task>& tasks_;
  study::ProposalMemo& memo_;
  std::vector<int> order_;
  Sharing sharing_;
};

}  // namespace

Sharing share_memory(const Scenario& scenario, Preemption preemption, study::ProposalMemo& memo) {
  return Sharer{scenario, preemption, memo}.run();
}

}  // namespace spillway::scenario
