// The levers of an NPU. Each costs a whole run, so one is offered only if the run shows that it
// could matter.
#pragma once

#include "sim/advise/what_ifs.h"

namespace spillway::advise {

std::vector<WhatIf> npu_what_ifs(const study::Request& request, const study::Result& result);

}  // namespace spillway::advise
