// The registers that a Cortex-M core holds.
#pragma once

#include <array>
#include <cstdint>

#include "models/iss/design/features.h"

namespace spillway::iss {

constexpr unsigned sp_index = 13;
constexpr unsigned lr_index = 14;
constexpr unsigned pc_index = 15;

constexpr std::uint32_t control_npriv = 1U << 0;
constexpr std::uint32_t control_spsel = 1U << 1;
constexpr std::uint32_t control_fpca = 1U << 2;
constexpr std::uint32_t fpccr_lspact = 1U << 0;
constexpr std::uint32_t fpccr_lspen = 1U << 30;
constexpr std::uint32_t fpccr_aspen = 1U << 31;
constexpr std::uint32_t ccr_unalign_trp = 1U << 3;
constexpr std::uint32_t ccr_div_0_trp = 1U << 4;

// Any of this may be changed between two calls of Core::run.
struct State {
  // r[13] is the stack pointer in use. Between runs, r[15] is the next instruction's address.
  // The last two are the interpreter's own: one is always zero, and one takes unwanted results.
  std::array<std::uint32_t, 18> r{};
  bool n = false;
  bool z = false;
  bool c = false;
  bool v = false;
  bool q = false;
  std::uint8_t ge = 0;
  std::uint8_t it = 0;
  bool thumb = true;
  // IPSR: the number of the exception that is being handled, or 0 in Thread mode.
  std::uint32_t exception = 0;

  // The stack pointer that is not in use.
  std::uint32_t other_sp = 0;
  std::uint32_t msplim = 0;
  std::uint32_t psplim = 0;
  // SPSEL is 0 in Handler mode. Change it only with `select_stack`.
  std::uint32_t control = 0;
  bool primask = false;
  bool faultmask = false;
  std::uint8_t basepri = 0;
  // The local monitor, which an exception's entry and return must clear.
  bool exclusive = false;
  std::uint32_t exclusive_address = 0;
  // The event register of WFE and SEV.
  bool event = false;

  std::array<std::uint32_t, 32> s{};
  std::uint32_t fpscr = 0;

  // Registers of the system control block that instructions obey. Before a floating-point
  // instruction the core itself checks CPACR, finishes lazy stacking, and sets CONTROL.FPCA.
  std::uint32_t ccr = 0x200;
  std::uint32_t cpacr = 0;
  std::uint32_t fpccr = fpccr_aspen | fpccr_lspen;
  std::uint32_t fpcar = 0;
  std::uint32_t fpdscr = 0;

  bool privileged() const { return exception != 0 || (control & control_npriv) == 0; }
  bool on_process_stack() const { return (control & control_spsel) != 0; }
  std::uint32_t& msp() { return on_process_stack() ? other_sp : r[sp_index]; }
  std::uint32_t& psp() { return on_process_stack() ? r[sp_index] : other_sp; }
  std::uint32_t stack_limit() const { return on_process_stack() ? psplim : msplim; }

  void select_stack(bool process) {
    if (process != on_process_stack()) {
      const std::uint32_t previous = r[sp_index];
      r[sp_index] = other_sp;
      other_sp = previous;
      control ^= control_spsel;
    }
  }

  std::uint32_t apsr() const {
    return std::uint32_t{n} << 31 | std::uint32_t{z} << 30 | std::uint32_t{c} << 29 |
           std::uint32_t{v} << 28 | std::uint32_t{q} << 27 | std::uint32_t{ge} << 16;
  }

  std::uint32_t xpsr() const {
    return apsr() | (it & 3U) << 25 | std::uint32_t{thumb} << 24 | (it & 0xfcU) << 8 | exception;
  }

  void set_nzcv(std::uint32_t bits) {
    n = (bits >> 31 & 1) != 0;
    z = (bits >> 30 & 1) != 0;
    c = (bits >> 29 & 1) != 0;
    v = (bits >> 28 & 1) != 0;
  }

  void set_xpsr(std::uint32_t bits) {
    set_nzcv(bits);
    q = (bits >> 27 & 1) != 0;
    ge = bits >> 16 & 15;
    it = (bits >> 25 & 3) | (bits >> 8 & 0xfc);
    thumb = (bits >> 24 & 1) != 0;
    exception = bits & 0x1ff;
  }
};

}  // namespace spillway::iss
