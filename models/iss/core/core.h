// The interpreter. It runs instructions until one needs the system round it, and says why.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/iss/core/port.h"
#include "models/iss/core/state.h"
#include "models/iss/design/cycle_table.h"

namespace spillway::iss {

enum class StopReason : std::uint8_t {
  // After these the instruction is complete, and r[15] is the next one's address.
  slice_ended,
  masks_changed,  // MSR or CPS ran, so that a pending exception may now be due.
  supervisor_call,
  breakpoint,
  wait_for_interrupt,
  wait_for_event,    // Only if the event register was clear.
  exception_return,  // `value` is EXC_RETURN, and r[15] means nothing.

  // After these faults, r[15] is the address of the instruction, which has not been counted.
  undefined_instruction,    // No M-profile core has it, or it is UDF, or it is UNPREDICTABLE.
  unsupported_instruction,  // We do not model it, or this core lacks it. `what` says which.
  invalid_state,            // The Thumb bit is clear, as after a branch to an even address.
  fpu_disabled,
  unaligned_access,  // `value` is the address, here and for the three bus faults.
  read_fault,
  write_fault,
  fetch_fault,
  divide_by_zero,
  stack_overflow,  // `value` is what the stack pointer would have become.
};

struct Stop {
  StopReason reason = StopReason::slice_ended;
  // The address of the instruction that caused it.
  std::uint32_t address = 0;
  // An address, the immediate of SVC or BKPT, or the encoding of an instruction that is refused.
  std::uint32_t value = 0;
  // For a refused instruction, a phrase such as "0xee000f00 is a Helium (MVE) instruction, which
  // is not modelled".
  std::string what{};

  bool is_fault() const { return reason >= StopReason::undefined_instruction; }
};

enum class Transfer : std::uint8_t {
  call,  // BL and BLX.
  ret,   // BX LR, and a load of the PC from the stack.
  jump,  // Any other unconditional B, BX or write of the PC, which may be a tail call.
};

class CallObserver {
 public:
  virtual ~CallObserver() = default;
  // The branch at `from` has just been taken. An exception's return is not reported.
  virtual void transferred(Transfer kind, std::uint32_t from, std::uint32_t to, Cycle now) = 0;
};

// A run of instructions that ends at its first branch, and all that was spent in it. Blocks may
// overlap, and one address may begin several.
struct BlockProfile {
  std::uint32_t address = 0;
  std::uint32_t bytes = 0;
  std::uint64_t instructions = 0;
  // These include the stalls.
  Cycle cycles = 0;
  Cycle stalls = 0;
};

struct Cpu;

class Core {
 public:
  // The port must outlive the core.
  Core(const Features& features, const CycleTable& table, Port& port);
  ~Core();
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  State& state();
  const State& state() const;
  const Features& features() const;
  const CycleTable& cycle_table() const;

  // Runs until something stops it, or to the first boundary between instructions at which `until`
  // has come; a division or a free bank's fetches can carry it a little further. Cutting a run into
  // slices changes no time, and a slice costs about as much as ten instructions.
  Stop run(Cycle until);
  // From within a call to a port, a device or an observer: stop after this instruction.
  void end_slice();

  // Both are right within a call too. Instructions that an IT block skips are counted.
  Cycle cycles() const;
  std::uint64_t instructions() const;
  // The part of `cycles` that was spent waiting for the port and its banks.
  Cycle stalls() const;
  // Lets time pass between runs, as in sleep or on entry to an exception.
  void spend(Cycle cycles);

  // Sets the page that holds `address`.
  void map(std::uint32_t address, const Page& page);
  // Sends the accesses from 0xe0000000 to 0xe00fffff to `device` instead of the port.
  void set_private_bus(Device* device);
  // Must be called when anything but this core writes memory that may hold code. It is cheap.
  void forget_code(std::uint32_t address, std::uint32_t size);

  // Aligned accesses between runs, as for an exception's frame. They add their stalls to the time,
  // and nothing else. They fail on a bus fault.
  std::optional<std::uint32_t> load(std::uint32_t address, unsigned size = 4);
  bool store(std::uint32_t address, std::uint32_t value, unsigned size = 4);
  // Accesses that take no time and are not counted. `poke` also writes read-only memory.
  std::optional<std::uint8_t> peek(std::uint32_t address);
  bool poke(std::uint32_t address, std::uint8_t value);

  void set_observer(CallObserver* observer);
  std::vector<BlockProfile> profile() const;
  // The lowest value that an instruction gave to the main or the process stack pointer, or
  // 0xffffffff. The reference lets its holder lower it for an exception's frame, or reset it.
  std::uint32_t& lowest_sp(bool process);

 private:
  std::unique_ptr<Cpu> cpu_;
};

}  // namespace spillway::iss
