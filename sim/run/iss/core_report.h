// What the reports of `exec` and of `run --iss` both say about a program on the simulated core.
#pragma once

#include <string>
#include <vector>

#include "sim/engine/firmware/run_on_chip.h"
#include "sim/run/trace/events.h"
#include "support/formats/json.h"

namespace spillway::run {

// In each of these, `counters` are those of the stretch of the run that the report is about.

// The rows that give the instructions, the cycles and the stack.
std::vector<Names> core_rows(const Platform& platform, const iss::Record& record,
                             const sim::ChipCounters& counters);

// The sections on functions, on stalls and on cache misses.
std::string profile_sections(const Platform& platform, const iss::Record& record,
                             const sim::ChipCounters& counters, bool verbose);

// The value of the key `iss`.
Json core_json(const Platform& platform, const iss::Record& record,
               const sim::ChipCounters& counters);

Names core_notices(const Platform& platform, const sim::ChipRecord& record);
Names core_omissions(const Platform& platform);

// Adds the calls between two cycles, with times that count from the first.
void add_call_tracks(Trace& trace, const Platform& platform, const iss::Record& record,
                     int64_t first_cycle, int64_t last_cycle);

}  // namespace spillway::run
