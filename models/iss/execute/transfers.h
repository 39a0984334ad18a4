// Loads and stores of the core's registers.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "models/iss/execute/cpu.h"

namespace spillway::iss::thumb {

enum class Addressing : std::uint8_t { offset, indexed, pre_indexed, post_indexed };

constexpr bool writes_back(Addressing mode) {
  return mode >= Addressing::pre_indexed;
}

template <Addressing mode>
inline std::uint32_t address_of(const Cpu& cpu, const Op& op) {
  if constexpr (mode == Addressing::indexed) {
    return cpu.r[op.n] + (cpu.r[op.m] << op.shift);
  }
  return cpu.r[op.n] + (mode == Addressing::post_indexed ? 0 : op.imm);
}

template <Addressing mode>
inline void write_back(Cpu& cpu, const Op& op) {
  if constexpr (writes_back(mode)) {
    cpu.r[op.n] += op.imm;
  }
}

template <class T, Addressing mode>
[[gnu::always_inline]] inline void load_single(Cpu& cpu, const Op& op) {
  const std::uint32_t value = cpu.load<T>(op, address_of<mode>(cpu, op));
  write_back<mode>(cpu, op);
  cpu.r[op.d] = value;
}

template <class T, Addressing mode>
[[gnu::always_inline]] inline void store_single(Cpu& cpu, const Op& op) {
  cpu.store<T>(op, address_of<mode>(cpu, op), cpu.r[op.d]);
  write_back<mode>(cpu, op);
}

template <Addressing mode>
inline void load_pair(Cpu& cpu, const Op& op) {
  const std::uint32_t address = address_of<mode>(cpu, op);
  cpu.require_aligned(op, address, 4);
  const std::uint32_t first = cpu.load<std::uint32_t>(op, address);
  const std::uint32_t second = cpu.load<std::uint32_t>(op, address + 4, 1);
  write_back<mode>(cpu, op);
  cpu.r[op.d] = first;
  cpu.r[op.a] = second;
}

template <Addressing mode>
inline void store_pair(Cpu& cpu, const Op& op) {
  const std::uint32_t address = address_of<mode>(cpu, op);
  cpu.require_aligned(op, address, 4);
  cpu.store<std::uint32_t>(op, address, cpu.r[op.d]);
  cpu.store<std::uint32_t>(op, address + 4, cpu.r[op.a], 1);
  write_back<mode>(cpu, op);
}

// A list has `shift` words. These bits of `variant` say where they lie, and what becomes of Rn.
constexpr std::uint8_t list_decrements = 1;
constexpr std::uint8_t list_writes_back = 2;

constexpr std::uint8_t list_variant(bool decrements, bool writes) {
  return static_cast<std::uint8_t>((decrements ? list_decrements : 0) |
                                   (writes ? list_writes_back : 0));
}

inline std::uint32_t list_address(Cpu& cpu, const Op& op) {
  const std::uint32_t address =
      cpu.r[op.n] - ((op.variant & list_decrements) != 0 ? 4U * op.shift : 0);
  cpu.require_aligned(op, address, 4);
  return address;
}

inline void write_back_list(Cpu& cpu, const Op& op) {
  if ((op.variant & list_writes_back) != 0) {
    cpu.r[op.n] += ((op.variant & list_decrements) != 0 ? -4 : 4) * op.shift;
  }
}

// `imm` has a bit for each register. None changes until all are read, so that a fault can retry.
inline void load_list(Cpu& cpu, const Op& op) {
  const std::uint32_t address = list_address(cpu, op);
  std::array<std::uint32_t, 16> values;
  for (unsigned beat = 0; beat < op.shift; ++beat) {
    values[beat] = cpu.load<std::uint32_t>(op, address + 4 * beat, beat);
  }
  write_back_list(cpu, op);
  std::uint32_t rest = op.imm;
  for (unsigned beat = 0; beat < op.shift; ++beat, rest &= rest - 1) {
    cpu.r[std::countr_zero(rest)] = values[beat];
  }
}

inline void store_list(Cpu& cpu, const Op& op) {
  const std::uint32_t address = list_address(cpu, op);
  std::uint32_t rest = op.imm;
  for (unsigned beat = 0; beat < op.shift; ++beat, rest &= rest - 1) {
    cpu.store<std::uint32_t>(op, address + 4 * beat, cpu.r[std::countr_zero(rest)], beat);
  }
  write_back_list(cpu, op);
}

// Accesses happen in order here, so acquiring and releasing add only a check of alignment.
template <class T>
inline void load_acquire(Cpu& cpu, const Op& op) {
  cpu.require_aligned(op, address_of<Addressing::offset>(cpu, op), sizeof(T));
  load_single<T, Addressing::offset>(cpu, op);
}

template <class T>
inline void store_release(Cpu& cpu, const Op& op) {
  cpu.require_aligned(op, address_of<Addressing::offset>(cpu, op), sizeof(T));
  store_single<T, Addressing::offset>(cpu, op);
}

template <class T>
inline void load_exclusive(Cpu& cpu, const Op& op) {
  const std::uint32_t address = address_of<Addressing::offset>(cpu, op);
  load_acquire<T>(cpu, op);
  cpu.exclusive = true;
  cpu.exclusive_address = address;
}

// The value is in Rm, and Rd becomes 0 if it was stored.
template <class T>
inline void store_exclusive(Cpu& cpu, const Op& op) {
  const std::uint32_t address = address_of<Addressing::offset>(cpu, op);
  cpu.require_aligned(op, address, sizeof(T));
  const bool passes = cpu.exclusive && cpu.exclusive_address == address;
  if (passes) {
    cpu.store<T>(op, address, cpu.r[op.m]);
  }
  cpu.exclusive = false;
  cpu.r[op.d] = passes ? 0 : 1;
}

inline void clear_exclusive(Cpu& cpu, const Op& /*op*/) {
  cpu.exclusive = false;
}

// This goes before an instruction that writes SP, on a core that has stack limits. `imm` is what a
// write-back will add, since a push must fault before it stores anything.
inline void check_stack(Cpu& cpu, const Op& op) {
  cpu.previous_sp = cpu.r[sp_index];
  if (op.imm != 0 && cpu.previous_sp + op.imm < cpu.stack_limit()) {
    cpu.trap(op, StopReason::stack_overflow, cpu.previous_sp + op.imm);
  }
}

// This goes after it, on any core.
inline void settle_stack(Cpu& cpu, const Op& op) {
  const std::uint32_t sp = cpu.r[sp_index] & ~3U;
  if (sp < cpu.stack_limit()) {
    cpu.r[sp_index] = cpu.previous_sp;
    cpu.trap(op, StopReason::stack_overflow, sp);
  }
  cpu.r[sp_index] = sp;
  std::uint32_t& lowest = cpu.lowest_sp[cpu.on_process_stack() ? 1 : 0];
  lowest = sp < lowest ? sp : lowest;
}

}  // namespace spillway::iss::thumb
