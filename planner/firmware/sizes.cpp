#include "planner/firmware/sizes.h"

#include <algorithm>

#include "planner/plan/facts.h"

namespace spillway::firmware {
namespace {

constexpr Bytes flash_word{4};

Bytes stored_weights_size(const Plan& plan) {
  return round_up(peak_of(plan, PoolKind::weights), flash_word) + flash_word;
}

}  // namespace

FlashSizes flash_sizes(const Plan& plan, const Program& program) {
  return {stored_weights_size(plan), program.parameter_bytes(),
          round_up(Bytes{std::ssize(program.table)}, flash_word)};
}

Bytes pool_bytes(const Plan& plan, PoolKind pool) {
  return std::max(peak_of(plan, pool), reserved_peak(plan, pool));
}

FlashShortage flash_shortage(const Graph& graph, const Plan& plan, Bytes flash) {
  // This is about twice what a call takes if it is in no loop and has nothing in common with any
  // other. The rest is for commands that need several calls.
  constexpr Bytes ample_for_call{256};
  Bytes fixed = stored_weights_size(plan);
  for (const Operator& op : graph.operators) {
    fixed += op.parameter_bytes;
  }
  if (fixed >= flash) {
    return {fixed - flash + flash_word};
  }
  int64_t calls = 0;
  for (const Command& command : plan.commands) {
    calls += command.is_transfer() ? 1 : graph.operators[command.op].kernel_calls;
  }
  if (fixed + ample_for_call * calls <= flash) {
    return {};
  }
  const Bytes needed = flash_sizes(plan, program_of(graph, plan)).total();
  return {std::max(needed - flash, Bytes{}), needed > flash};
}

}  // namespace spillway::firmware
