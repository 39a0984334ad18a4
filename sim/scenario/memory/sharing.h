// Plans each task of a scenario in the memory that the others leave it.
#pragma once

#include "sim/scenario/memory/claims.h"
#include "sim/scenario/scenario.h"
#include "sim/study/study.h"

namespace spillway::scenario {

struct TaskFailure {
  int task = 0;  // The failure showed while this task was planned or run.
  planner::Failure failure;
};

// Each list but the last two is in the order of the scenario's tasks.
struct Sharing {
  std::vector<int> arenas;              // Tasks of one arena never run at the same time.
  std::vector<int> weights_owners;      // A task whose model an earlier task has too uses its copy.
  std::vector<study::Result> unshared;  // Each task is planned as if it had the chip to itself.
  // Each is planned in its share, and then simulated alone if the request is for a run. The list
  // is of use only if there are no failures.
  std::vector<study::Result> shared;
  Claims claims;
  std::vector<TaskFailure> failures;
};

Sharing share_memory(const Scenario& scenario, Preemption preemption, study::ProposalMemo& memo);

}  // namespace spillway::scenario
