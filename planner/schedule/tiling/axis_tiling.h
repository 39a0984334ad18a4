// Works out how one loop cuts each operand of a fusion group into pieces. An axis of an operand
// follows at most one loop, so each loop can be worked out alone, and a `LoopNest` multiplies the
// results.
#pragma once

#include <array>

#include "planner/schedule/schedule.h"
#include "planner/schedule/tiling/fusion_group.h"

namespace spillway::planner {

struct AxisTiling {
  // A range of an operand that one command loads or computes.
  struct Piece {
    int operand = 0;
    Range range;
    int64_t first_new = 0;  // The indices before this were in an earlier piece too.
  };

  struct Size {
    int64_t size = 0;
    int64_t count = 0;
  };

  // A summary of one operand's pieces, without the empty ones.
  struct Usage {
    int axis = no_axis;  // The operand's axis that follows the loop, if any does.
    int64_t count = 0;
    int64_t total = 0;  // The sum of their sizes.
    int64_t largest = 0;
    int64_t ring = 0;  // The length of its line buffer, or 0 if no read spans several pieces.
    std::array<Size, 2> sizes;  // The most common size, and the mean of the others.
  };

  Loop loop;
  int64_t tiles = 0;
  std::vector<Piece> pieces;  // They are in order, and each tile ends with its piece of the space.
  std::vector<Usage> usage;   // By operand.
  bool splits_bytes = false;  // A piece of a 4-bit tensor begins or ends inside a byte.
};

AxisTiling tile_axis(const FusionGroup& group, Loop loop, Halos halos);

// This leaves `pieces` empty, since the search needs only the usage.
AxisTiling summarise_axis(const FusionGroup& group, Loop loop, Halos halos);

}  // namespace spillway::planner
