// Lets the host watch a program as a debugger with breakpoints would, at no cost in simulated time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/engine/firmware/run_on_chip.h"

namespace spillway::sim {

// The chip, at the moment when its core enters a watched function.
class HaltedChip {
 public:
  virtual ~HaltedChip() = default;

  [[nodiscard]] virtual ChipCounters counters() const = 0;
  // The function's first four arguments are in registers.
  virtual uint32_t argument(int position) = 0;
  virtual void write_bytes(uint32_t address, std::string_view bytes) = 0;
  virtual std::string read_bytes(uint32_t address, std::size_t size) = 0;
  virtual void empty_caches() = 0;
};

// It runs in the simulation's process.
class Debugger {
 public:
  virtual ~Debugger() = default;

  virtual void entered(uint32_t function, HaltedChip& chip) = 0;
  // It is called when the program has ended. What it returns becomes `ChipRecord::collected`.
  virtual std::string collect() = 0;
};

}  // namespace spillway::sim
