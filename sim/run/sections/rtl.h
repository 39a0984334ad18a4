// Reports a run that has parts in RTL, beside the same plan's run on the models alone.
#pragma once

#include "sim/study/result.h"
#include "support/formats/json.h"

namespace spillway::run {

int64_t cycles_clocked(const Platform& platform, const sim::Simulation& simulation,
                       const rtl::Design& design);

// All of these need a result that has `rtl`.
std::string rtl_section(const study::Result& result, bool verbose);
Json rtl_json(const study::Result& result);

// Each notice names something that the platform describes, but that the RTL does not have.
Names rtl_notices(const study::Result& result);

}  // namespace spillway::run
