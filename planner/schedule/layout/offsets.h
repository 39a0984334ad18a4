// Assigns offsets to blocks with known lifetimes, which is the problem of offline dynamic storage
// allocation.
#pragma once

#include <utility>
#include <vector>

#include "support/units.h"

namespace spillway::planner {

// Something that needs room from the moment `first` to the moment `last`, both included.
struct Block {
  int first = 0;
  int last = 0;
  Bytes size;
};

// Each pair has two positions in a list of blocks. The first block ends before the second starts.
using BlockPairs = std::vector<std::pair<int, int>>;

struct Packing {
  std::vector<Bytes> offsets;
  Bytes peak;  // The end of the highest block.
};

// Gives disjoint, aligned ranges to blocks that are live together, with as low a peak as it finds.
// The pairs in `apart` get disjoint ranges too.
Packing pack(const std::vector<Block>& blocks, Bytes alignment, const BlockPairs& apart = {});

// The most bytes that are live at once, which no packing can beat.
Bytes max_live_bytes(const std::vector<Block>& blocks);

}  // namespace spillway::planner
