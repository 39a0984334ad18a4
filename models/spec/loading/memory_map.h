// Lays out a platform's memory map. It chooses a memory for each pool, sets aside the room for
// code, stack and frame buffers, and gives each pool its address and size.
#pragma once

#include "models/spec/load.h"

namespace spillway::inline hw {

// Places the pools that `document` describes in their memories, and grows those that may grow.
// Rejects overlapping and misaligned parts.
void lay_out_memory(Platform& platform, const YamlNode& document, const PlatformOptions& options);

// Returns the time of a typical transfer, by which memories are ranked.
Duration sample_time(const Platform& platform, int memory);

// Enlarges a memory, and moves it if it would then overlap another.
void grow_memory(Platform& platform, int index, Bytes needed);

}  // namespace spillway::inline hw
