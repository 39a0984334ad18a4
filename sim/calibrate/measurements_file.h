// Reads latencies that were measured on a board, from a CSV or from a log with profiles.
#pragma once

#include "sim/calibrate/measurement.h"
#include "sim/options/flag.h"

namespace spillway::calibrate {

// Each row describes a run or a probe. Its own flags go on top of the `common` ones.
std::vector<Measurement> read_measurements(const std::string& path,
                                           const options::FlagValues& common, Names& warnings);

}  // namespace spillway::calibrate
