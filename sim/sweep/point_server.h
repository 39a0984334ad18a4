// Lets another program choose which points of a sweep run, as `spillway.search` does. One process
// serves a whole search, so the file is checked and the journal is read only once.
//
// Each message is a line of JSON. The server first describes the space. Then it answers each
// request on its standard input with a list that has an entry for each cell of the grid asked for.
//
//   {"look": [CELL, ...]}   gives null for an excluded cell, and otherwise `is_saved`, and an `id`
//                           that is the same for cells that are the same run.
//   {"run": [CELL, ...]}    runs those that are not saved, and gives each one's `objectives` and
//                           `violations`. Its `lines`, from other machines' journals, are saved
//                           first.
//   {"finish": true}        asks for the tables of all the cells that have been run.
#pragma once

#include <functional>

#include "sim/sweep/results/goals.h"
#include "sim/sweep/results/journal.h"

namespace spillway::sweep {

// `run` must add the given points of `space` to the journal. Returns true if the client asked for
// the tables, and `space` then has just the points that it asked to run. `about` is added to the
// first message.
bool serve_points(Space& space, const Goals& goals, Journal& journal, Json about,
                  const std::function<void(const std::vector<int>&)>& run);

}  // namespace spillway::sweep
