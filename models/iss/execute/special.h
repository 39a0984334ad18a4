// Hints, special registers, and the instructions that call on the system round the core.
#pragma once

#include <cstdint>

#include "models/iss/execute/cpu.h"

namespace spillway::iss::thumb {

// The numbers by which MRS and MSR name registers. Those below `msp` are views of the xPSR.
enum class Special : std::uint8_t {
  msp = 8,
  psp,
  msplim,
  psplim,
  primask = 16,
  basepri,
  basepri_max,
  faultmask,
  control,
};

inline void nothing(Cpu& /*cpu*/, const Op& /*op*/) {}

template <StopReason reason>
inline void stop_for(Cpu& cpu, const Op& op) {
  cpu.stop_after(op, reason, op.imm);
}

inline void send_event(Cpu& cpu, const Op& /*op*/) {
  cpu.event = true;
}

inline void wait_for_event(Cpu& cpu, const Op& op) {
  if (!cpu.event) {
    cpu.stop_after(op, StopReason::wait_for_event);
  }
  cpu.event = false;
}

inline void flush_pipeline(Cpu& cpu, const Op& /*op*/) {
  cpu.busy += cpu.table.refill;
}

// With no MPU every address can be read and written, but only privileged code is told so.
inline void test_target(Cpu& cpu, const Op& op) {
  constexpr std::uint32_t readable_and_writable = 3U << 18;
  cpu.r[op.d] = cpu.privileged() ? readable_and_writable : 0;
}

inline std::uint32_t special_value(Cpu& cpu, std::uint32_t number) {
  const auto special = static_cast<Special>(number);
  if (special < Special::msp) {
    return (bit(number, 0) ? cpu.exception : 0) | (bit(number, 2) ? 0 : cpu.apsr());
  }
  if (special == Special::control) {
    return cpu.control;
  }
  if (!cpu.privileged()) {
    return 0;
  }
  switch (special) {
    case Special::msp:
      return cpu.msp();
    case Special::psp:
      return cpu.psp();
    case Special::msplim:
      return cpu.msplim;
    case Special::psplim:
      return cpu.psplim;
    case Special::primask:
      return cpu.primask;
    case Special::faultmask:
      return cpu.faultmask;
    default:
      return cpu.basepri;
  }
}

inline void read_special(Cpu& cpu, const Op& op) {
  cpu.r[op.d] = special_value(cpu, op.imm);
}

// The handlers of NMI and HardFault cannot set it.
inline void set_faultmask(Cpu& cpu, bool masked) {
  if (!masked || (cpu.exception != 2 && cpu.exception != 3)) {
    cpu.faultmask = masked;
  }
}

inline void set_control(Cpu& cpu, std::uint32_t value) {
  if (cpu.exception == 0) {
    cpu.select_stack((value & control_spsel) != 0);
  }
  const std::uint32_t plain = control_npriv | (cpu.features.fpu != Fpu::none ? control_fpca : 0);
  cpu.control = (cpu.control & ~plain) | (value & plain);
}

inline void write_special(Cpu& cpu, const Op& op) {
  if (!cpu.privileged()) {
    return;
  }
  const std::uint32_t value = cpu.r[op.n];
  const auto priority = static_cast<std::uint8_t>(value & 0xff00U >> cpu.features.priority_bits);
  switch (static_cast<Special>(op.imm)) {
    case Special::msp:
      cpu.msp() = value & ~3U;
      break;
    case Special::psp:
      cpu.psp() = value & ~3U;
      break;
    case Special::msplim:
      cpu.msplim = value & ~7U;
      break;
    case Special::psplim:
      cpu.psplim = value & ~7U;
      break;
    case Special::primask:
      cpu.primask = bit(value, 0);
      break;
    case Special::basepri:
      cpu.basepri = priority;
      break;
    case Special::basepri_max:
      if (priority != 0 && (priority < cpu.basepri || cpu.basepri == 0)) {
        cpu.basepri = priority;
      }
      break;
    case Special::faultmask:
      set_faultmask(cpu, bit(value, 0));
      break;
    case Special::control:
      set_control(cpu, value);
      break;
  }
  cpu.stop_after(op, StopReason::masks_changed);
}

// Bit 1 of `variant` writes N, Z, C, V and Q, and bit 0 writes GE.
inline void write_flags(Cpu& cpu, const Op& op) {
  const std::uint32_t value = cpu.r[op.n];
  if (bit(op.variant, 1)) {
    cpu.set_nzcv(value);
    cpu.q = bit(value, 27);
  }
  if (bit(op.variant, 0)) {
    cpu.ge = value >> 16 & 15;
  }
}

// Bit 1 of `imm` chooses PRIMASK, and bit 0 FAULTMASK. `variant` is their new value.
inline void change_masks(Cpu& cpu, const Op& op) {
  if (!cpu.privileged()) {
    return;
  }
  if (bit(op.imm, 1)) {
    cpu.primask = op.variant != 0;
  }
  if (bit(op.imm, 0)) {
    set_faultmask(cpu, op.variant != 0);
  }
  cpu.stop_after(op, StopReason::masks_changed);
}

}  // namespace spillway::iss::thumb
