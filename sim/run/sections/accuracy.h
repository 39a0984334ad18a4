// How far a run's latency and energy can be believed, as text and as JSON.
#pragma once

#include "sim/study/result.h"
#include "support/formats/json.h"

namespace spillway::run {

// Such as "17 to 24 ms".
std::string range_text(const study::LatencyRange& range);

// Such as "20.3 ms, likely 17 to 24 ms". The result must have been simulated.
std::string latency_text(const study::Result& result);

// Rows of two columns that say where the range comes from.
std::vector<Names> accuracy_rows(const study::Result& result);

// Says whether the platform's power was ever compared with a board's.
std::string power_accuracy_text(const study::Result& result);

Json range_json(const std::optional<study::LatencyRange>& range);
Json accuracy_json(const study::CalibrationCoverage& coverage);

}  // namespace spillway::run
