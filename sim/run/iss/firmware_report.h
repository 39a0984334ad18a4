// The parts of a run's reports that only --iss has. Each needs a result with a run of firmware.
#pragma once

#include <string>

#include "sim/study/result.h"
#include "support/formats/json.h"

namespace spillway::run {

std::string firmware_section(const study::Result& result);
Json firmware_json(const study::Result& result);

// Writes how much longer the formulas take than the firmware, such as +1.2%.
std::string formula_error_text(Duration formulas, Duration firmware);

}  // namespace spillway::run
