// Lets a sweep add a part that its platform lacks.
#pragma once

#include "sim/sweep/space/space.h"
#include "support/files/inputs.h"

namespace spillway::sweep {

// An axis that adds a part has null for the points without it. `run` refuses to remove a part that
// is not there, as that is usually a misspelling. So those points are given no flag for the part.
void allow_added_parts(Space& space, const InputFiles& files);

}  // namespace spillway::sweep
