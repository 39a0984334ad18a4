// The registers that an exception's entry pushes on the stack, and that its return pops.
#pragma once

#include <cstdint>
#include <optional>

#include "models/iss/core/core.h"

namespace spillway::iss {

// The value in LR that tells a handler's return where to go.
struct ExcReturn {
  uint32_t bits = 0;

  [[nodiscard]] bool to_process_stack() const { return (bits & 4) != 0; }
  [[nodiscard]] bool to_thread() const { return (bits & 8) != 0; }
  [[nodiscard]] bool has_fp_frame() const { return (bits & 16) == 0; }
  [[nodiscard]] bool is_valid(const Features& features) const;
};

// Where the frame would start, if it were pushed now.
uint32_t next_frame_address(const State& state);

// These two add the time of the FPU's registers and of stalls, but not the cycle table's figure
// for the whole entry or return. They fail on a bus fault.
std::optional<ExcReturn> push_frame(Core& core);
bool pop_frame(Core& core, ExcReturn code);

}  // namespace spillway::iss
