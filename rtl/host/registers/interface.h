// What a platform says of a DMA engine that is programmed through registers: the names of its
// ports, the limits of one transfer, and the steps that software takes to run one.
#pragma once

#include <optional>

#include "rtl/host/drivers/descriptors.h"
#include "rtl/host/registers/formula.h"

namespace spillway::rtl {

struct PortNames {
  Names clocks;
  Names high_resets;
  Names low_resets;
  // The names of the AXI-Lite port's signals and of the AXI4 port's start with these.
  std::string control;
  std::string memory;
  std::vector<YamlNode> renamed;  // Each key is a signal's usual name, and its value is the port's.
  std::vector<YamlNode> tied;     // Each key is an input, which is held at its value.
};

struct Step {
  // The kinds are in the order of their keys in a file.
  enum class Kind { write, read, poll, wait, delay };

  Kind kind = Kind::write;
  std::string target;  // This is the register or the port, as the file names it.
  std::string place;
  std::optional<Formula> address;
  std::optional<Formula> value;  // This is what is written, or the cycles of a delay.
  std::optional<Formula> until;
  std::optional<Formula> fails_if;

  [[nodiscard]] bool awaits() const { return kind == Kind::poll || kind == Kind::wait; }
  [[nodiscard]] std::string description() const;
};

using Sequence = std::vector<Step>;

struct RegisterInterface {
  PortNames ports;
  DescriptorLimits limits;
  int64_t access_cycles = 0;  // The path from the core adds these to each access.
  Sequence once;              // It runs after reset, for each channel.
  Sequence transfer;          // It runs for each descriptor of a copy.
  Sequence finish;            // It runs after a copy's last transfer.
  bool has_channels = false;  // If not, copies take turns.
};

// Reads a part's `rtl` key, which has a `sequence`.
RegisterInterface read_register_interface(const YamlNode& rtl);

// Returns the names by which a transfer's formulas know the descriptor, with their values.
Variables variables_of(const Descriptor& descriptor);

}  // namespace spillway::rtl
