// One network's commands as the hardware sees them, with no graph behind them.
#pragma once

#include <functional>
#include <optional>

#include "models/tlm/functional_model.h"
#include "planner/plan/plan.h"

namespace spillway::sim {

struct Program {
  struct Step {
    int engine = 0;
    std::vector<CommandId> waits_for;
    std::vector<CommandId> waits_for_previous;  // These are commands of the frame before.
    bool is_left_out = false;                   // It does not run, and nothing waits for it.
    // One command may follow the start of a copy, without waiting for its end.
    std::optional<CommandId> next_after_start;
    bool waits_for_start = false;
    std::optional<CommandId> behind;  // Once started, this copy queues behind that one.
  };

  struct Output {
    int memory = 0;
    Address address = 0;
    Bytes size;
  };

  std::vector<Step> steps;  // There is one for each command.
  std::function<Job(CommandId)> job_of;
  std::vector<Output> outputs;  // The last command is not done until these have left the caches.
  int frames = 1;               // `execute` runs the program this often.
  // If it is set, this core runs a job of `start_of` before a DMA engine can begin a command.
  std::optional<int> starter;
  std::function<Job(CommandId)> start_of;
  int frames_in_flight = 1;  // After the first frame, it keeps this many going.
  // If the frames after the first differ from it, they take these programs in turn.
  std::vector<Program> later_frames;
  FunctionalModel* functional_model = nullptr;  // It is null in a run that only takes times.

  [[nodiscard]] const Program& of_frame(int frame) const {
    return frame == 0 || later_frames.empty() ? *this : later_frames[frame % later_frames.size()];
  }
};

// The plan must have passed the checker. The program refers to all three arguments.
Program program_of(const Graph& graph, const Platform& platform, const Plan& plan);

}  // namespace spillway::sim
