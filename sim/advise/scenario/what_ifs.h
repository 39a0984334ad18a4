// Lists the changes to a scenario that might make it pass, respond sooner or draw less power.
#pragma once

#include "sim/advise/what_ifs.h"
#include "sim/scenario/study.h"

namespace spillway::advise {

std::vector<WhatIf> what_ifs_for(const scenario::Result& result);

}  // namespace spillway::advise
