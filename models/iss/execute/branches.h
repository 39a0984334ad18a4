// Conditions and branches. A branch is the last op of its block, and r[15] already holds the
// address that follows it.
#pragma once

#include <cstdint>

#include "models/iss/execute/cpu.h"

namespace spillway::iss::thumb {

constexpr unsigned always = 14;

inline bool holds(const Cpu& cpu, unsigned condition) {
  const bool inverted = bit(condition, 0);
  switch (condition >> 1) {
    case 0:
      return cpu.z != inverted;
    case 1:
      return cpu.c != inverted;
    case 2:
      return cpu.n != inverted;
    case 3:
      return cpu.v != inverted;
    case 4:
      return (cpu.c && !cpu.z) != inverted;
    case 5:
      return (cpu.n == cpu.v) != inverted;
    case 6:
      return (cpu.n == cpu.v && !cpu.z) != inverted;
    default:
      return true;
  }
}

// This goes before an instruction in an IT block. If the condition fails, it passes over `shift`
// ops, and gives back the `imm` cycles that they would have taken beyond one.
inline const Op* guard(Cpu& cpu, const Op* op) {
  if (holds(cpu, op->it >> 4)) {
    return op[1].run(cpu, op + 1);
  }
  cpu.busy -= op->imm;
  const Op* next = op + 1 + op->shift;
  return next->run(cpu, next);
}

inline void take(Cpu& cpu, std::uint32_t target, int refill) {
  cpu.r[pc_index] = target;
  cpu.busy += refill;
}

// An unconditional branch keeps its kind of Transfer in `variant`.
inline void announce(Cpu& cpu, const Op& op) {
  if (cpu.observer != nullptr) {
    // The op that ends the block has the time at which the branch is complete.
    cpu.current = &op + 1;
    cpu.observer->transferred(static_cast<Transfer>(op.variant), op.address, cpu.r[pc_index],
                              cpu.now());
  }
}

inline void branch(Cpu& cpu, const Op& op) {
  take(cpu, op.imm, cpu.table.refill);
  announce(cpu, op);
}

inline void branch_and_link(Cpu& cpu, const Op& op) {
  cpu.r[lr_index] = cpu.r[pc_index] | 1;
  branch(cpu, op);
}

inline void branch_when(Cpu& cpu, const Op& op, bool taken) {
  if (cpu.table.mispredict != 0) {
    cpu.busy += taken != (op.history >= 2) ? cpu.table.mispredict : 0;
    if (op.history != (taken ? 3 : 0)) {
      op.history = static_cast<std::uint8_t>(op.history + (taken ? 1 : -1));
    }
  }
  if (taken) {
    take(cpu, op.imm, cpu.table.refill);
  }
}

inline void branch_if(Cpu& cpu, const Op& op) {
  branch_when(cpu, op, holds(cpu, op.variant));
}

// CBZ, or CBNZ if `variant` is 1.
inline void compare_and_branch(Cpu& cpu, const Op& op) {
  branch_when(cpu, op, (cpu.r[op.n] != 0) == (op.variant != 0));
}

// MOV and ADD to the PC, which ignore the lowest bit.
inline void branch_computed(Cpu& cpu, const Op& op) {
  take(cpu, (cpu.r[op.m] + op.imm) & ~1U, cpu.table.refill_indirect);
  announce(cpu, op);
}

inline void interwork(Cpu& cpu, const Op& op, std::uint32_t target, int refill) {
  take(cpu, target & ~1U, refill);
  if (!bit(target, 0)) {
    cpu.thumb = false;
    cpu.until = 0;
  }
  announce(cpu, op);
}

inline void interwork_or_return(Cpu& cpu, const Op& op, std::uint32_t target, int refill) {
  const std::uint32_t lowest_return =
      cpu.features.architecture == Architecture::v7em ? 0xf0000000 : 0xff000000;
  if (target >= lowest_return && cpu.exception != 0) {
    cpu.stop_after(op, StopReason::exception_return, target);
  } else {
    interwork(cpu, op, target, refill);
  }
}

inline void branch_exchange(Cpu& cpu, const Op& op) {
  interwork_or_return(cpu, op, cpu.r[op.m] + op.imm, cpu.table.refill_indirect);
}

inline void call_exchange(Cpu& cpu, const Op& op) {
  const std::uint32_t target = cpu.r[op.m];
  cpu.r[lr_index] = cpu.r[pc_index] | 1;
  interwork(cpu, op, target, cpu.table.refill_indirect);
}

// A load of the PC goes to the spare register, and this follows it.
inline void branch_to_loaded(Cpu& cpu, const Op& op) {
  interwork_or_return(cpu, op, cpu.r[spare_register], cpu.table.refill_loaded);
}

template <class T>
inline void table_branch(Cpu& cpu, const Op& op) {
  const std::uint32_t entry = cpu.r[op.n] + op.imm + cpu.r[op.m] * std::uint32_t{sizeof(T)};
  take(cpu, op.address + 4 + 2 * cpu.load<T>(op, entry), cpu.table.refill_loaded);
}

}  // namespace spillway::iss::thumb
