// What `analyze` and `run` do when their model is a scenario.
#pragma once

#include "sim/options/command.h"
#include "sim/study/request.h"

namespace spillway::run {

options::Reply answer_scenario(const options::FlagValues& given, const study::Request& request);

// Rejects a scenario, for a command that can take only one model.
void refuse_scenario(const study::Request& request, std::string_view command);

}  // namespace spillway::run
