// The reports of a program's run, in each of their formats.
#pragma once

#include <string>
#include <vector>

#include "sim/engine/firmware/run_on_chip.h"
#include "sim/engine/simulation.h"

namespace spillway::exec {

struct Outcome {
  std::string name;
  Platform platform;
  sim::ChipRecord record;
  sim::Simulation simulation;        // It has the totals, in the form that a plan's run has.
  std::vector<rtl::Design> designs;  // These blocks ran as RTL.

  [[nodiscard]] bool passes() const {
    return record.core.ending == iss::Ending::exited && record.core.exit_code == 0 &&
           record.rtl_fault.empty();
  }
};

// With `verbose`, the text lists every function.
std::string text_report(const Outcome& outcome, bool verbose);
std::string json_report(const Outcome& outcome);

// The calls and the copies in the Trace Event format, which Perfetto opens.
std::string trace_report(const Outcome& outcome);

}  // namespace spillway::exec
