// The user's choices about one run of a program.
#pragma once

#include <cstdint>
#include <vector>

namespace spillway::iss {

struct RunOptions {
  int64_t max_instructions = 1'000'000'000;
  // A fault goes to the program's own handler, with a warning, instead of ending the run.
  bool handle_faults = false;
  int64_t max_output_bytes = 1 << 20;
  int64_t max_calls = 100'000;    // The record keeps this many for the trace. It may be zero.
  std::vector<uint32_t> watched;  // The board is told whenever a branch leads to one of these.
};

}  // namespace spillway::iss
