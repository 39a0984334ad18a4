// What compiled firmware loses in an SRAM that does not answer in one cycle.
#pragma once

#include "models/spec/platform.h"
#include "planner/plan/firmware/counted_call.h"

namespace spillway::inline plan {

// Whether a core waits for a word at this offset of the fast pool, with no cache to hide it.
bool waits_for_fast_pool(const Platform& platform, int core, Bytes offset);

// Makes each of a kernel's loads and stores there an access of its own, as on the instruction-set
// simulator. Those that its operands' streams leave out are taken to go to the stack.
void wait_for_each_access(const Platform& platform, const CountedCall& call, Bytes stack_offset,
                          Job& job);

}  // namespace spillway::inline plan
