// Makes a plan's program run as its firmware does.
#pragma once

#include "sim/engine/program.h"

namespace spillway::sim {

// The core then takes the commands in the order of its table, and waits only where the table says.
// A DMA engine makes the copies in that order too, one at a time.
// Each job gets the calls that its tile really takes, and the fetches of its code.
void follow_firmware(const Graph& graph, const Platform& platform, const Plan& plan,
                     Program& program);

}  // namespace spillway::sim
