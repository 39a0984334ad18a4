// A short sequence of instructions with the state that it starts from, and the two judges of it:
// our interpreter, and QEMU.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/iss/core/core.h"
#include "models/iss/core/flat_port.h"

namespace spillway::iss::trials {

// One of QEMU's machines, each of which has 4 MiB for code and 4 MiB for data.
struct Target {
  const char* machine;
  const char* cpu;
  Features features;
  std::uint32_t code;
  std::uint32_t data;

  // A sequence lies amid UDF instructions, so that it ends in a fault wherever it branches to.
  std::uint32_t traps_begin() const { return code + 0x10000; }
  std::uint32_t traps_end() const { return code + 0x400000; }
  std::uint32_t slot() const { return code + 0x200000; }
  // All that a sequence may write, with both of its stacks.
  std::uint32_t window() const { return data + 0x100000; }
};

constexpr std::uint32_t slot_bytes = 128;
constexpr std::uint32_t window_bytes = 2048;
constexpr std::uint16_t udf = 0xde00;

using Window = std::array<std::uint32_t, window_bytes / 4>;
using Code = std::array<std::uint16_t, slot_bytes / 2>;

// The program that runs in QEMU has the same two structs.
struct Snapshot {
  std::array<std::uint32_t, 16> r{};
  std::array<std::uint32_t, 32> s{};
  std::uint32_t xpsr = 0;
  std::uint32_t fpscr = 0;
  std::uint32_t other_sp = 0;
  std::uint32_t primask = 0;
  std::uint32_t basepri = 0;
  std::uint32_t control = 0;
  std::uint32_t msplim = 0;
  std::uint32_t psplim = 0;
  // At the end: the CFSR, and a hash of the window.
  std::uint32_t cause = 0;
  std::uint32_t memory = 0;

  bool operator==(const Snapshot&) const = default;
};

struct Trial {
  // It starts in Thread mode, on the process stack.
  Snapshot start;
  std::uint32_t ccr = 0;
  // A masked interrupt is pending, so that WFI does not sleep.
  std::uint32_t wakes = 0;
  Code code{};
};

// An exception's frame overwrites at most so many bytes below the stack pointer.
constexpr std::uint32_t frame_room = 40;

std::vector<Snapshot> run_in_qemu(const Target& target, const Window& window,
                                  const std::vector<Trial>& trials);

// Our core, with the same memory. It can fetch from the slot but not load from it, since a sequence
// that is still growing must not depend on its own bytes.
class Bench : private FlatPort {
 public:
  Bench(const Target& target, const Window& window);

  Core& core() { return *core_; }
  Window& window() { return window_; }
  void set_code(const Code& code);
  void begin(const Trial& trial);
  // Runs it to its end, in slices of so many cycles.
  Snapshot run(const Trial& trial, Cycle slice);

 private:
  std::optional<std::uint8_t> peek(std::uint32_t address) override;

  Target target_;
  Window pattern_;
  Window window_{};
  Code code_{};
  Bank window_bank_;
  std::optional<Core> core_;
};

// Lists the code, and each register that differs.
std::string difference(const Target& target, const Trial& trial, const Snapshot& ours,
                       const Snapshot& theirs);

}  // namespace spillway::iss::trials
