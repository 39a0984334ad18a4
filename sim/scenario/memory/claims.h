// Counts the memory that the tasks of a scenario take together. What a task keeps between its runs
// always adds up. What it needs only while it runs is shared with the tasks of the same arena,
// which never run at the same time as it does.
#pragma once

#include "models/spec/load.h"
#include "sim/study/result.h"

namespace spillway::scenario {

// What one task takes of one pool.
struct Claim {
  int task = 0;
  // Claims with the same number share their `passing` room. A task whose runtime keeps arenas apart
  // has a negative number of its own.
  int arena = 0;
  int memory = 0;
  std::optional<PoolKind> pool;  // Scratch beside a pool, and a thread's stack, have none.
  Bytes alignment{1};
  Bytes lasting;        // The task keeps this from one run to the next.
  Bytes passing;        // It needs this only while it runs.
  Bytes least_passing;  // The task's planner could make do with this much, if that is known.
  // The pool lies in a later memory, and the runtime moves what it can of it to this quicker one.
  bool is_spare = false;

  [[nodiscard]] bool is_for_weights() const { return pool && holds_weights(*pool); }
};

using Claims = std::vector<Claim>;

// The claims of a task that has a plan, or at least a footprint. The task shares the pools of its
// `arena`, except for those that its runtime keeps apart.
Claims claims_of(const study::Result& result, int task, int arena);

// Returns the claims on one pool of one memory.
Claims claims_on(Claims claims, int memory, std::optional<PoolKind> pool);
// Returns the same claims, as they would be if every planner made do with the least.
Claims at_their_least(Claims claims);

// The room that claims on one pool take together.
Bytes room_for(const Claims& claims);

// Returns what `others` leave unavailable to a task of this arena.
std::vector<TakenRoom> room_taken_by(const Claims& others, int arena, const Platform& platform);

}  // namespace spillway::scenario
