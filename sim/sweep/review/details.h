// What a sweep keeps of a point beside its row, so that its page can compare any two points.
#pragma once

#include "support/formats/json.h"

namespace spillway::sweep {

// Each of the `layers` is [name, type, time_s, energy_j, utilisation]. Each of the `figures` is
// [part, use, amount, source], in joules for a model and in watts for a scenario.
Json details_of(const Json& result);

}  // namespace spillway::sweep
