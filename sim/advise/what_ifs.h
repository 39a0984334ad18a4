// Lists the changes to a request that might make a model fit or run faster. Each is a whole
// request, so that `advise` can run it and print its flags.
#pragma once

#include "sim/imports/board_changes.h"
#include "sim/study/study.h"

namespace spillway::advise {

// The kinds of change, from the least disruptive to the most.
enum class Change {
  software,
  system,  // The runtime, the kernel, the driver or the delegate changes.
  hardware,
  structure,  // The model is exported differently, but gives the same answers.
  model,
  product,  // A scenario does less, as by running a task less often.
};

struct WhatIf {
  std::string name;
  Change change = Change::software;
  study::Request request;
  // This says how to make the change on a Linux board. Other platforms have none.
  std::optional<imports::BoardChange> on_board;
};

// Returns the what-ifs that make sense for this request and its result.
std::vector<WhatIf> what_ifs_for(const study::Request& request, const study::Result& result);

// Returns the part of them that concerns a Linux driver and its delegate. The platform must have
// imports.
std::vector<WhatIf> import_what_ifs(const study::Request& request, const study::Result& result);

}  // namespace spillway::advise
