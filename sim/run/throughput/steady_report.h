// What the reports say of a run for throughput.
#pragma once

#include "sim/study/result.h"
#include "support/formats/json.h"

namespace spillway::run {

// For example: 655.2 frames a second
std::string frame_rate_text(const sim::Simulation& simulation);

// These two need a simulation with a steady state.
std::string steady_section(const study::Result& result);
Json steady_json(const study::Result& result);

// The rows of the plan's section that say what it does across frames, if anything.
std::vector<Names> frame_rows(const study::Result& result);

}  // namespace spillway::run
