// Finds the signals of an AXI port whose names and widths are the block's own.
#pragma once

#include <deque>

#include "rtl/host/block.h"

namespace spillway::rtl {

// A signal such as `arvalid` is looked for after the port's prefix, in the usual spellings.
class NamedPort {
 public:
  // The block must be one that is programmed through registers.
  NamedPort(const VerilatedBlock& block, std::string prefix);

  // The signal must have between `min_bits` and `max_bits`.
  [[nodiscard]] std::optional<Signal> find(const std::string& signal, int64_t min_bits,
                                           int64_t max_bits) const;
  [[nodiscard]] Signal required(const std::string& signal, int64_t min_bits,
                                int64_t max_bits) const;
  // AXI lets a block leave some signals out. Such a signal gets a stand-in, with `fill` in each
  // byte, that lives as long as this object.
  [[nodiscard]] Signal optional(const std::string& signal, int64_t min_bits, int64_t max_bits,
                                char fill = 0);
  [[nodiscard]] Signal stand_in(int64_t bits, char fill = 0);

 private:
  [[nodiscard]] Names spellings_of(const std::string& signal) const;

  const VerilatedBlock& block_;
  std::string prefix_;
  std::deque<std::string> stand_ins_;
};

// Rejects a key of `rename` that is no signal of either port, since it would be ignored.
void check_renamed_signals(const RegisterInterface& interface);

}  // namespace spillway::rtl
