// The sentences that the reports of a scenario share, and that `advise` uses too.
#pragma once

#include "sim/scenario/study.h"

namespace spillway::run {

// The name of the scenario's file.
std::string name_of(const scenario::Result& result);

// Where the worst latency of a task likely lies on a board. It is as far from our figure, in
// proportion, as that of the task alone.
std::optional<study::LatencyRange> range_of(const scenario::Result& result, int task);

// These three are as for one model. Each sentence that is not true of every task names its tasks.
Names caveats_of(const scenario::Result& result);
Names notices_of(const scenario::Result& result);
Names omissions_of(const scenario::Result& result);

// The verdict's line, without PASS or FAIL, and then a line for each failure.
std::string verdict_text(const scenario::Result& result);

}  // namespace spillway::run
