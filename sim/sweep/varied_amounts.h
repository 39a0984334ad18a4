// Reads the values of a varied key as numbers, for programs that plot or search them.
#pragma once

#include "sim/sweep/space/space.h"
#include "support/formats/json.h"

namespace spillway::sweep {

// Returns a list of the axes, each a list of its keys. A key has its `name` and its `labels`. If
// they are all amounts of one kind, or null, it also has those `amounts` in base units, and the
// `unit` with which a result's key of that kind would end, such as "bytes".
Json varied_keys_json(const Space& space);

}  // namespace spillway::sweep
