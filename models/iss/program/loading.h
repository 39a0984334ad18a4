// Puts a program into a core's memories, and resets the core.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/iss/core/core.h"
#include "models/iss/program/program.h"
#include "models/iss/system/board.h"

namespace spillway::iss {

// These reject a program that needs more of a core than it has, or that lies outside the memories.
// Loading makes both checks, but a caller may want the answer before it starts a worker.
void check_needs(const Program& program, const Features& features);
void check_fits(const Program& program, const std::vector<Region>& regions);

// Returns the address of the vector table, if the program has one.
std::optional<uint32_t> load_and_reset(const Program& program, const std::vector<Region>& regions,
                                       Core& core);

}  // namespace spillway::iss
