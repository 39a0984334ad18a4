#include "planner/schedule/lowering/lowering.h"

#include "planner/schedule/lowering/plan_builder.h"

namespace spillway::planner {
namespace {

// Runs each step whole. A tensor that lives outside the fast pool is loaded for its first use, or
// stored as soon as it is made.
void lower_whole(const Stage& stage, const Layout& layout, const Layout::OfStage& placed,
                 PlanBuilder& builder) {
  const Graph& graph = builder.graph();
  std::map<TensorId, BufferId> staged;
  const auto buffer_of = [&](TensorId id, bool is_input) {
    const TensorId owner = graph.tensors[id].is_constant() ? id : layout.owners[id];
    if (!placed.slots.contains(owner)) {
      return builder.whole_buffer(id);
    }
    if (!staged.contains(owner)) {
      const Box all = whole(graph.tensors[owner].shape);
      staged[owner] = builder.add_buffer(placed.slots.at(owner), owner, all);
      if (is_input) {
        builder.load(staged[owner], all);
      }
    }
    return staged[owner];
  };
  for (const Step& step : stage.steps) {
    const Operator& op = graph.operators[step.op];
    Command command{.kind = step.is_alias ? CommandKind::view : CommandKind::compute,
                    .region = graph.whole_output(op)};
    for (const TensorId id : op.inputs) {
      command.reads.push_back(!step.is_alias                    ? buffer_of(id, true)
                              : graph.tensors[id].is_constant() ? builder.whole_buffer(id)
                                                                : no_buffer);
    }
    for (const TensorId id : op.outputs) {
      command.writes.push_back(step.is_alias ? no_buffer : buffer_of(id, false));
    }
    builder.add_step(step, command);
    for (const TensorId id : op.outputs) {
      if (!step.is_alias && staged.contains(id)) {
        builder.store(staged[id], whole(graph.tensors[id].shape));
      }
    }
  }
}

}  // namespace

Plan lower(const Graph& graph, const Platform& platform, const Schedule& schedule,
           const Layout& layout) {
  check_command_count(layout.tiles);
  PlanBuilder builder{graph, platform, schedule, layout};
  for (std::size_t index = 0; index < schedule.stages.size(); ++index) {
    const Stage& stage = schedule.stages[index];
    builder.relay_weights();
    stage.depth_first ? lower_depth_first(stage, layout.stages[index], builder)
                      : lower_whole(stage, layout, layout.stages[index], builder);
    builder.end_stage();
  }
  return builder.finish();
}

}  // namespace spillway::planner
