// What a request must be like for its plan to become firmware, and for that firmware to be run.
#pragma once

#include <string_view>

#include "sim/study/request.h"

namespace spillway::study {

// Gives the request our own runtime, and rejects any other. `doing` starts that error, as "compile
// writes" does.
Request for_our_runtime(Request request, std::string_view doing);

// The same for --iss, which also rejects a core that the simulator lacks.
Request for_the_simulator(Request request);

}  // namespace spillway::study
