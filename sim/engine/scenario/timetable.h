// Says when each of several programs is released, and which of them may run at the same time.
#pragma once

#include <optional>

#include "sim/engine/program.h"

namespace spillway::sim {

// Periods are exact fractions of a second, so that releases that should coincide really do.
struct Fraction {
  int64_t numerator = 1;
  int64_t denominator = 1;

  [[nodiscard]] double value() const {
    return static_cast<double>(numerator) / static_cast<double>(denominator);
  }

  // The length of this many periods.
  [[nodiscard]] Duration times(int64_t count) const {
    return Duration{share(static_cast<int64_t>(picoseconds_per_second),
                          checked_mul(numerator, count), denominator)};
  }
};

// A task is released by a timer, or by the end of a share of its leader's runs.
struct Release {
  Fraction period;  // For a task with a leader, it is the mean.
  Duration offset;
  std::optional<int> leader;
  Fraction share;
};

struct Timetable {
  struct Task {
    Program program;
    Release release;
    int priority = 0;
    int queue = 0;  // The tasks of one queue run one at a time.
  };

  std::vector<Task> tasks;
  // A round is the time after which the releases repeat, or else the whole of the simulation.
  Fraction round;
  bool repeats = true;
};

}  // namespace spillway::sim
