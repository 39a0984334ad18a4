// Prices a straight run of instructions from a cycle table, once, when they are decoded. What
// depends on values is added as they run: refills, long divisions and unaligned accesses.
#pragma once

#include <array>
#include <cstdint>

#include "models/iss/decode/instruction.h"
#include "models/iss/design/cycle_table.h"

namespace spillway::iss::thumb {

class Pipeline {
 public:
  struct Slot {
    int start = 0;
    int cycles = 0;
  };

  explicit Pipeline(const CycleTable& table) : table_{table} {}

  Slot issue(const Usage& next);
  // When the next instruction could start, if it needed nothing.
  int clock() const { return clock_; }

 private:
  int operands_ready(const Usage& next) const;
  int cycles_of(const Usage& next) const;
  bool pairs(const Usage& next) const;

  const CycleTable& table_;
  int clock_ = 0;
  // Its size is 0 at first.
  Usage last_;
  // The last instruction took one cycle, and had it to itself.
  bool has_room_ = false;
  std::array<int, 64> ready_{};
  RegisterSet products_ = 0;
};

}  // namespace spillway::iss::thumb
