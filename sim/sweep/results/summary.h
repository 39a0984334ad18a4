// Reports on a finished sweep as text and as JSON.
#pragma once

#include "sim/sweep/results/table.h"

namespace spillway::sweep {

std::string summary_text(const SweepTable& table);
Json summary_json(const SweepTable& table);

}  // namespace spillway::sweep
