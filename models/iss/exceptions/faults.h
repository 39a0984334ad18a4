// What a fault means to the architecture, and how it is put to the user.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/iss/core/core.h"
#include "models/iss/program/program.h"
#include "models/iss/system/board.h"

namespace spillway::iss {

struct Fault {
  int exception = 0;    // It is 0 if no handler can deal with it, since the lack is ours.
  uint32_t status = 0;  // These bits of the CFSR are set.
  uint32_t address = 0;
  std::string text;
};

namespace fault_status {
constexpr uint32_t has_address = 1U << 15;
}  // namespace fault_status

// What is known of the way by which the core came to a fault.
struct Trail {
  uint32_t branch = 0;  // The last branch that the core told of.
  std::string caller;   // A phrase such as ", called from main", or nothing.
};

// The core has just stopped at a fault.
Fault fault_of(const Stop& stop, const State& state, const Trail& trail, const Program& program,
               const std::vector<Region>& regions);

}  // namespace spillway::iss
