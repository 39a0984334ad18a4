// How well a run used its chip: the energy and power of each part, and the share of the time in
// which the multipliers worked. These are keys of the result's `sim`.
#pragma once

#include "sim/scenario/study.h"
#include "sim/study/result.h"
#include "support/formats/json.h"

namespace spillway::run {

// The result must have been simulated, and `sim` must have its `engines` already.
void add_usage(const study::Result& result, Json& sim);
void add_usage(const scenario::Result& result, Json& sim);

}  // namespace spillway::run
