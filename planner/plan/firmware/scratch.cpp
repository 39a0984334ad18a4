#include "planner/plan/firmware/scratch.h"

#include <algorithm>

#include "planner/plan/jobs.h"

namespace spillway::inline plan {

Bytes scratch_needed(const Graph& graph, const Command& command) {
  if (command.is_transfer() || command.kind == CommandKind::view || volume(command.region) == 0) {
    return {};
  }
  const OperatorRules& rules = graph.operators[command.op].rules;
  return rules.scratch ? rules.scratch(work_of(graph, command)) : Bytes{};
}

const Reservation* scratch_room(const Plan& plan, OperatorId op) {
  const auto room = std::ranges::find_if(plan.reserved, [op](const Reservation& one) {
    return one.use == ReservedFor::scratch && one.pool == PoolKind::fast && one.serves(op);
  });
  return room != plan.reserved.end() ? &*room : nullptr;
}

}  // namespace spillway::inline plan
