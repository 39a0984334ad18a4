// Proves that a program is in a loop that it can never leave.
#pragma once

#include <cstdint>
#include <vector>

#include "models/iss/core/core.h"

namespace spillway::iss {

// Now and then it has the core run one instruction at a time. If two rounds of a loop have the same
// registers at every step, they store the same values, so memory is the same after each. Then the
// third round must equal the second, and so on, unless something outside the core steps in.
class LoopWatch {
 public:
  // The next slice must end by this cycle.
  [[nodiscard]] Cycle next_look(Cycle now) const { return steps_.empty() ? next_look_ : now + 1; }

  // Call it after each slice. `is_alone` tells that no interrupt can come, that no device is at
  // work, and that the slice read no timer. Returns whether the loop is endless.
  bool is_endless(const Core& core, bool is_alone);

 private:
  void rest(Cycle now);

  Cycle next_look_ = 1024;
  std::vector<uint64_t> steps_;  // A digest of the registers after each instruction.
  size_t period_ = 0;
};

}  // namespace spillway::iss
