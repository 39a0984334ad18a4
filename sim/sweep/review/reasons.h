// Says which point answers a sweep's question, and why no other does.
#pragma once

#include "sim/sweep/results/table.h"

namespace spillway::sweep {

struct Explanation {
  // If no point meets the requirements, the nearest is shown. If there are none, and the front has
  // several points, the most balanced is.
  enum class Kind { none, best, nearest, balanced };

  Kind kind = Kind::none;
  // These two have one point, or one for each workload in the answer for all of them.
  std::vector<int> shown;
  std::vector<int> rival;  // This is the one most worth setting beside it, if there is one.
  std::string headline;
  Names reasons;
};

Explanation explain(const SweepTable& table, const SweepAnswer& answer);

}  // namespace spillway::sweep
