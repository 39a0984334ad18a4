// One network's commands as the hardware sees them, with no graph behind them.
#pragma once

#include <functional>

#include "models/tlm/functional_model.h"
#include "planner/plan/plan.h"

namespace spillway::sim {

struct Program {
  struct Step {
    int engine = 0;
    std::vector<CommandId> waits_for;
  };

  struct Output {
    int memory = 0;
    Address address = 0;
    Bytes size;
  };

  std::vector<Step> steps;  // There is one for each command.
  std::function<Job(CommandId)> job_of;
  std::vector<Output> outputs;  // The last command is not done until these have left the caches.
  int frames = 1;               // `execute` runs the program this often, back to back.
  FunctionalModel* functional_model = nullptr;  // It is null in a run that only takes times.
};

// The plan must have passed the checker. The program refers to all three arguments.
Program program_of(const Graph& graph, const Platform& platform, const Plan& plan);

}  // namespace spillway::sim
