// Simulates a plan, and works out from the record where the time went: by engine, by stage, and
// along the critical path.
#pragma once

#include <map>
#include <optional>

#include "models/tlm/functional_model.h"
#include "planner/cost/lower_bound.h"
#include "rtl/host/design.h"
#include "sim/engine/energy.h"
#include "sim/engine/frames/steady_state.h"
#include "sim/engine/record.h"

namespace spillway::sim {

// The time for which each engine, memory or bus, by name, held something up.
using StallBreakdown = std::map<std::string, Duration>;

// Names what an engine's command was waiting for.
std::string name_of(const Platform& platform, int engine, const StallCause& stall_cause);

// Returns the name with the most time, or an empty one.
std::string largest_of(const StallBreakdown& stalls);

struct EngineTimes {
  Duration busy;   // The engine's commands would take this long with ideal memory.
  Duration stall;  // This is the rest of the time in which the engine had a command.
  double multiplies = 0;
};

struct StageTimes {
  // A stage starts where those before it end, so that the stages add up to the latency. But one
  // whose operators run beside an earlier stage's keeps its own times, and the sum is then larger.
  Duration start;
  Duration end;
  int row = 0;  // Stages that overlap get different rows, for drawing.
  StallBreakdown critical_path;

  [[nodiscard]] Duration time() const { return end - start; }
};

// Works out when each stage starts and ends, and leaves its critical path empty.
std::vector<StageTimes> stage_times(const Plan& plan, const RunRecord& record);

struct Simulation {
  bool exact = false;
  Duration latency;
  planner::LowerBound lower_bound;
  StallBreakdown critical_path;              // It adds up to the latency.
  std::vector<CommandId> critical_commands;  // These make up that path, the last of them first.
  std::vector<StallBreakdown> commands;      // Each adds up to its command's time.
  std::vector<EngineTimes> engines;
  std::vector<StageTimes> stages;
  RunRecord record;
  Energy energy;
  std::optional<SteadyState> steady;  // Only a run for throughput has one.

  // The rate of inferences that run back to back. Of several, the first is left out, since it finds
  // the caches cold. In a run for throughput, it is the steady state's.
  [[nodiscard]] double frames_per_second() const;
};

struct SimulationOptions {
  bool exact = false;  // Every bus burst is a transaction. A run with RTL is always exact.
  int frames = 1;      // This many inferences run back to back.
  const rtl::RtlBlocks* rtl = nullptr;          // These blocks take the place of their models.
  FunctionalModel* functional_model = nullptr;  // With one, the commands move real bytes.
  // The run measures a steady state, as it always does if the plan spans frames. If `frames` is 1,
  // it runs as many as that takes.
  bool is_for_throughput = false;
};

// Simulates a checked plan. Of several inferences, every figure is that of the first, except for
// the frame rate, the steady state and the traffic's deadlines.
Simulation simulate(const Graph& graph, const Platform& platform, const Plan& plan,
                    const SimulationOptions& options = {});

}  // namespace spillway::sim
