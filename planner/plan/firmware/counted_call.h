// A command as the counted loops of its kernel see it. planner/plan/jobs.cpp has the definition.
#pragma once

#include "models/timing/engine/core/counted_code.h"
#include "planner/plan/plan.h"

namespace spillway::inline plan {

struct CountedCall {
  const CountedCode* code = nullptr;  // It is null if the library has not counted the kernel.
  Trips trips;
};

CountedCall counted_call_of(const Graph& graph, const Platform& platform, const Plan& plan,
                            const Command& command);

}  // namespace spillway::inline plan
