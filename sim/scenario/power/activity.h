// Cuts the reported round of a scenario into slices, and says what the parts did in each.
#pragma once

#include "sim/engine/scenario/runner.h"
#include "sim/engine/simulation.h"

namespace spillway::scenario {

// Within a slice no inference starts or ends.
struct Slice {
  Duration start;
  Duration end;
  sim::Activity activity;  // The parts are awake for all of the slice, or for none of it.
};

std::vector<Slice> slices_of(const Platform& chip, const sim::Timetable& timetable,
                             const sim::ScenarioRecord& record);

// Returns the round as one simulation, whose latency is the round's length. It has the engines'
// times, the counters and the energy of the inferences, and nothing of any command.
sim::Simulation whole_round(const Platform& chip, const sim::Timetable& timetable,
                            const sim::ScenarioRecord& record, const std::vector<Slice>& slices);

}  // namespace spillway::scenario
