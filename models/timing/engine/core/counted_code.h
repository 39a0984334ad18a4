// The cost of code whose loops have been counted on the instruction-set simulator.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/timing/engine/core/trips.h"
#include "models/timing/engine/mcu.h"

namespace spillway::inline hw {

struct CountedLoop {
  std::string name;  // The names of its factors, with spaces between them.
  std::vector<Trip> factors;
  double cycles = 0;
  double loads = 0;
  double stores = 0;

  [[nodiscard]] double turns(const Trips& trips) const;
};

struct CountedCode {
  std::string name;             // Kernels of one name are the same code.
  Bytes size;                   // A call goes through this much of it.
  Bytes looped;                 // It goes through this much of that again for each block of pixels.
  std::optional<Bytes> offset;  // Where the linker script puts it in the code, if that is known.
  std::vector<CountedLoop> loops;

  [[nodiscard]] double cycles(const Trips& trips) const;
  // Counts the call's loads, or its stores.
  [[nodiscard]] double accesses(const Trips& trips, Direction direction) const;
};

// For each call the runtime reads about this much of its table, on the instruction-set simulator.
constexpr Bytes mean_table_entry{48};

// The runtime's own work between two kernels.
struct Dispatch {
  double call_cycles = 0;
  double start_cycles = 0;  // The hooks take these for each piece of a copy by a DMA engine.
  Bytes code;
};

// Returns null if the library has not counted the kernel that serves the call.
const CountedCode* counted_code_for(const McuSpec& mcu, const KernelCall& call);

}  // namespace spillway::inline hw
