// Finds an instruction in the tables of encodings.
#pragma once

#include <cstdint>
#include <span>

#include "models/iss/core/core.h"
#include "models/iss/decode/instruction.h"

namespace spillway::iss::thumb {

constexpr bool begins_wide_instruction(std::uint32_t halfword) {
  return halfword >= 0xe800;
}

// All the rows, in the order in which they are tried.
std::span<const Encoding> all_encodings();

bool provides(const Features& features, Needs needs);

// A 32-bit instruction has its first halfword at the top of `encoding`.
Instruction decode(std::uint32_t encoding, std::uint32_t address, std::uint8_t it,
                   const Features& features);

// Says why an instruction that is not valid cannot run.
Stop refusal_of(const Instruction& instruction);

}  // namespace spillway::iss::thumb
