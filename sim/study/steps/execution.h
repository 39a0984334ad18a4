// The last step of a study: simulating the checked plan, with real values, RTL or its firmware if
// asked.
#pragma once

#include "sim/study/arrays/array_files.h"
#include "sim/study/request.h"
#include "sim/study/result.h"

namespace spillway::study {

// Reads the arrays that --verify is given. It also rejects all that would keep --verify from
// working, so a study calls it before any time goes into a plan.
InputValues verifiable_inputs(const Request& request, const Graph& graph);

Execution simulate_plan(const Request& request, const Target& target, const Plan& plan,
                        const InputValues& inputs);

// All simulations of a request take their options from here, so that none misses a flag.
sim::SimulationOptions simulation_options(const Request& request, int frames);

}  // namespace spillway::study
