// Turns the code at an address into a block of ops.
#pragma once

#include <cstdint>
#include <memory>

#include "models/iss/core/block_cache.h"
#include "models/iss/execute/cpu.h"

namespace spillway::iss::thumb {

// It is null if not even one instruction can be fetched.
std::unique_ptr<Block> translate(Cpu& cpu, std::uint32_t address, std::uint8_t it);

}  // namespace spillway::iss::thumb
