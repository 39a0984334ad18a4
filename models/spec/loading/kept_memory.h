// Works out the room that a chip's memories keep for the runtime's code and stack, and for the
// application.
#pragma once

#include "models/spec/load.h"

namespace spillway::inline hw {

// Returns what --reserve keeps in `memory`, supposing that the pool is placed there.
Bytes reserved_beside(const Platform& platform, PoolKind pool, int memory,
                      const PlatformOptions& options);

// Returns what --reserve, the runtime and a scenario's other tasks leave of `memory`, supposing
// that the pool is placed there. It is negative if they overflow the memory.
Bytes room_for_pool(const Platform& platform, PoolKind pool, int memory,
                    const PlatformOptions& options);

// Records the kept room in `MemorySpec::kept`, once the pool has been assigned to `memory`.
void keep_room(Platform& platform, PoolKind pool, int memory, const PlatformOptions& options);

// Returns text such as "4 KiB for the runtime's stack and 32 KiB for the application".
std::string describe_kept(const MemorySpec& memory);

// Keeps the room that a scenario's other tasks have in each memory, whichever pools lie there.
void keep_taken_room(Platform& platform, const PlatformOptions& options);

// Returns how much of a pool's stated size those tasks have, if the pool lies in this memory.
Bytes taken_from(const Platform& platform, PoolKind pool, int memory,
                 const PlatformOptions& options);

}  // namespace spillway::inline hw
