// Shares the fast pool among branches that run at once. A search gives each branch all the room
// that it can use, so together they may overflow. They must then give up the overflow between them,
// and the branch that takes longest should give up the least.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "support/units.h"

namespace spillway::planner::fused {

// It has a value for each engine that runs a branch.
template <class Value>
using ByEngine = std::map<int, Value>;

// What the branches of one schedule need.
struct BranchNeeds {
  Bytes overflow;           // How far they overflow the fast pool, when they run at once.
  ByEngine<Bytes> bytes;    // The most that is live in any of a branch's stages, if it runs alone.
  ByEngine<double> scores;  // The sum of its stages' objective values.
};

// Searches with a ceiling on each branch's bytes, and returns nothing if it finds no schedule.
using SearchUnder = std::function<std::optional<BranchNeeds>(const ByEngine<Bytes>& ceilings)>;

// Calls `search` with no ceilings, and then with those that seem best in the light of its answers.
void share_out_room(const SearchUnder& search);

}  // namespace spillway::planner::fused
