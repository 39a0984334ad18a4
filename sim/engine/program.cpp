#include "sim/engine/program.h"

#include "planner/plan/jobs.h"

namespace spillway::sim {

Program program_of(const Graph& graph, const Platform& platform, const Plan& plan) {
  // The runtime's own time goes with the last operator, where no transfer can hide it.
  CommandId last_step = size_of(plan.commands) - 1;
  while (last_step > 0 && plan.commands[last_step].is_transfer()) {
    --last_step;
  }
  const auto job_at = [&, last_step](CommandId id) {
    const Command& command = plan.commands[id];
    Job job = job_of(graph, platform, plan, command);
    if (id == last_step) {
      job.setup +=
          platform.engines[command.engine].clock.cycles_covering(platform.runtime.invoke_time);
    }
    return job;
  };
  Program program{.job_of = job_at};
  for (const Command& command : plan.commands) {
    program.steps.push_back({command.engine, command.waits_for});
  }
  for (const BufferId id : plan.outputs) {
    const Buffer& buffer = plan.buffers[id];
    const Pool& pool = platform.pool(buffer.pool);
    program.outputs.push_back({pool.memory, pool.base + buffer.offset.count, buffer.size});
  }
  return program;
}

}  // namespace spillway::sim
