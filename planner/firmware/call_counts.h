// Counts what the firmware really does for each command, which the planners only estimate.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "planner/plan/plan.h"

namespace spillway::firmware {

struct CallCount {
  // A tile that wraps round a ring, or that has many axes, takes calls that its job leaves out.
  int64_t further_calls = 0;
  int64_t calls = 0;
  int64_t pieces = 0;  // A copy goes to its hook in pieces of two dimensions.
};

// There is one for each command.
std::vector<CallCount> call_counts(const Graph& graph, const Plan& plan);

// For each operator, how often each loop that the kernel library has counted turns in one
// inference, with the operator's copies. A name is that of the code, a colon, and the loop's. The
// runtime's own are `call`, `copy` and `start`.
std::vector<std::map<std::string, double>> loop_turns(const Graph& graph, const Platform& platform,
                                                      const Plan& plan);

}  // namespace spillway::firmware
