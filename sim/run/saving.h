// The files that `analyze`, `run` and `compile` can save beside their reports.
#pragma once

#include <string>

#include "sim/options/flag.h"
#include "sim/study/request.h"
#include "sim/study/result.h"

namespace spillway::run {

// These are all their flags but the plan's, which each command names for itself.
options::Flags side_output_flags();

// Returns the names of the files that were asked for, but that this result cannot give.
Names save_files(const options::FlagValues& given, const study::Request& request,
                 const study::Result& result, const std::string& plan_flag);

// Says why those are not written. It is empty if there are none.
std::string complaint_about(const Names& unsaved, const study::Result& result);

}  // namespace spillway::run
