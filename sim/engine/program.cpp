#include "sim/engine/program.h"

#include <memory>

#include "planner/plan/firmware/dispatch.h"
#include "planner/plan/frames/frames.h"
#include "planner/plan/jobs.h"
#include "sim/engine/issue/firmware_order.h"

namespace spillway::sim {
namespace {

Program frame_program(const Graph& graph, const Platform& platform, const Plan& plan) {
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
  if (const std::optional<CopyStart> start = copy_start_of(platform)) {
    program.starter = start->core;
    program.start_of = [cycles = start->cycles](CommandId /*copy*/) {
      return Job{.setup = cycles};
    };
  }
  for (const Command& command : plan.commands) {
    program.steps.push_back({command.engine, command.waits_for, command.waits_for_previous});
  }
  for (const BufferId id : plan.outputs) {
    const Buffer& buffer = plan.buffers[id];
    const Pool& pool = platform.pool(buffer.pool);
    program.outputs.push_back({pool.memory, pool.base + buffer.offset.count, buffer.size});
  }
  if (platform.runtime.is_firmware() && !spans_frames(plan)) {
    follow_firmware(graph, platform, plan, program);
  }
  return program;
}

}  // namespace

Program program_of(const Graph& graph, const Platform& platform, const Plan& plan) {
  Program program = frame_program(graph, platform, plan);
  program.frames_in_flight = plan.frames_in_flight;
  for (int room = 0; room < plan.frames_in_flight && spans_frames(plan); ++room) {
    const auto moved = std::make_shared<const Plan>(later_frame(plan, room));
    Program& later = program.later_frames.emplace_back(frame_program(graph, platform, *moved));
    // The function owns the plan that it refers to.
    later.job_of = [moved, job_at = std::move(later.job_of)](CommandId id) { return job_at(id); };
    for (CommandId id = 0; id < size_of(plan.commands); ++id) {
      if (plan.commands[id].runs_once) {
        later.steps[id].waits_for.clear();
        later.steps[id].is_left_out = true;
      }
    }
  }
  return program;
}

}  // namespace spillway::sim
