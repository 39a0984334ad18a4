// Finds the mistakes in a sweep's file before any point runs.
#pragma once

#include <set>

#include "sim/sweep/space/space.h"
#include "support/files/inputs.h"

namespace spillway::sweep {

struct Preflight {
  std::set<std::string> parts;  // These are the names of the parts that any checked point has.
  std::set<std::string> memories;
  std::set<std::pair<std::string, std::string>> blocks;  // Each is a part and one of its blocks.
  std::set<std::string> tasks;  // These are the names of the tasks of any scenario.
  Digests files;                // The points read these files, as far as is known before they run.
};

// Rejects a workload, platform or value that no point can take, such as one of a misspelt key.
Preflight check_before_running(const Space& space, const InputFiles& files);

}  // namespace spillway::sweep
