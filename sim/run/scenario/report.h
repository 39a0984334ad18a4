// The reports of `analyze` and `run` for a scenario, in each of their formats.
#pragma once

#include "sim/scenario/study.h"
#include "support/formats/json.h"

namespace spillway::run {

// With `verbose`, the text ends with the whole report of each task alone.
std::string text_report(const scenario::Result& result, bool verbose);
Json result_json(const scenario::Result& result);
std::string html_report(const scenario::Result& result);
// The scenario must have been simulated.
std::string trace_report(const scenario::Result& result);

}  // namespace spillway::run
