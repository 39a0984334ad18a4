// How the advice on a model and on a scenario both print their what-ifs, which they call levers.
#pragma once

#include "sim/advise/advice.h"
#include "support/formats/json.h"

namespace spillway::advise {

const std::string& name_of(Change change);
Json what_if_json(const WhatIf& what_if);
std::string refusals_text(const std::vector<RefusedWhatIf>& refused);
Json refusals_json(const std::vector<RefusedWhatIf>& refused);

}  // namespace spillway::advise
