// Finds the loops in a list of calls. The lowering has spelt out every tile, and the table must be
// small, so repeats whose addresses move by even steps are folded up again.
#pragma once

#include <vector>

#include "planner/firmware/calls/call.h"

namespace spillway::firmware {

inline constexpr int max_loop_depth = 7;

// A call, or a loop over other items.
struct Item {
  // All the calls inside it, as they are in the first turn of every loop.
  std::vector<Call> calls;

  // The rest are a loop's. Its body keeps only the structure, and has no `calls` of its own.
  int64_t count = 1;
  std::vector<Item> body;
  std::vector<Call::Fields> steps;  // What each turn adds to each of the calls.

  [[nodiscard]] bool is_loop() const { return !body.empty(); }
};

std::vector<Item> fold_loops(const std::vector<Call>& calls);

}  // namespace spillway::firmware
