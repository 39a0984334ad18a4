// Turns the blocks of a move into calls.
#pragma once

#include <vector>

#include "planner/firmware/calls/tile_calls.h"

namespace spillway::firmware {

// Each call is `common`, with the fields and places of a part of the block filled in.
void add_block_calls(const Block& block, const View& output, const View& input, const Call& common,
                     std::vector<Call>& calls);

}  // namespace spillway::firmware
