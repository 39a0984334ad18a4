// Reads from a simulated run what its NPUs spent their time on.
#pragma once

#include <vector>

#include "sim/study/result.h"

namespace spillway::advise {

// The commands whose times add up to what the user waits for: those on the critical path, or all of
// them if frames overlap. The result must have been simulated.
std::vector<CommandId> deciding_commands(const study::Result& result);

// The latency, or the time between frames if throughput was asked for.
Duration deciding_time(const study::Result& result);

// What depthwise layers take of the run, where no unit of their own runs them.
struct DepthwiseUse {
  double share_on_array = 0;
  double utilisation = 0;  // Of the array, while it computes them.
  double share_on_cores = 0;
};

DepthwiseUse depthwise_use(const study::Result& result, int npu);

// Sentences that say what holds the NPUs back. A run that was not simulated has none.
Names npu_findings(const study::Result& result);

}  // namespace spillway::advise
