// The checker's passes, in the order in which they run. Each throws a `Fault`, and relies on the
// ones before it.
#pragma once

#include "planner/checker/history.h"

namespace spillway::checker {

// Each buffer and reservation makes sense alone, and the model's inputs and outputs have theirs.
void check_buffers(const Subject& subject);

// Each command makes sense alone, suits its engine, and has buffers that hold its regions.
void check_commands(const Subject& subject);

// For `check_commands`: a command that uses statistics can do so, and has them for its own rows.
void check_online_command(const Subject& subject, CommandId id);

// Each read finds what it needs, each output is produced, and sums and state are updated in order.
void check_data_flow(const Subject& subject, const Histories& histories);

// An online softmax and its product take turns, so that each block rescales the sums once.
void check_online_turns(const Subject& subject, const Histories& histories);

// Nothing is overwritten while it is still needed.
void check_reuse(const Subject& subject, const Histories& histories);

// In a real runtime's own layout, no reservation takes the room of a buffer that is in use.
void check_reservations(const Subject& subject, const Histories& histories);

// In compiled firmware, each kernel has enough scratch, which overlaps nothing that is live.
void check_scratch(const Subject& subject, const Histories& histories);

// Frames in flight spoil nothing of each other's, and weights that are loaded once stay intact.
void check_frames(const Subject& subject, const Histories& histories);

// For `check_reuse` on such a layout, this lists the commands that may go on reading `from`
// although they are already writing `to` over it.
std::vector<CommandId> safe_overwriters(const Subject& subject, const Histories& histories,
                                        BufferId from, BufferId to);

}  // namespace spillway::checker
