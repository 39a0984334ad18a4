#include "models/iss/exceptions/system_control.h"

#include <array>
#include <utility>

#include <fmt/core.h>

namespace spillway::iss {
namespace {

namespace ppb {
constexpr uint32_t itm_ports_end = 0xe0000400;
constexpr uint32_t dwt_ctrl = 0xe0001000;
constexpr uint32_t dwt_cyccnt = 0xe0001004;
constexpr uint32_t dwt_lar = 0xe0001fb0;
constexpr uint32_t dwt_lsr = 0xe0001fb4;
constexpr uint32_t itm_ter = 0xe0000e00;
constexpr uint32_t itm_tcr = 0xe0000e80;
constexpr uint32_t ictr = 0xe000e004;
constexpr uint32_t actlr = 0xe000e008;
constexpr uint32_t syst_csr = 0xe000e010;
constexpr uint32_t syst_rvr = 0xe000e014;
constexpr uint32_t syst_cvr = 0xe000e018;
constexpr uint32_t syst_calib = 0xe000e01c;
constexpr uint32_t iser = 0xe000e100;
constexpr uint32_t icer = 0xe000e180;
constexpr uint32_t ispr = 0xe000e200;
constexpr uint32_t icpr = 0xe000e280;
constexpr uint32_t iabr = 0xe000e300;
constexpr uint32_t ipr = 0xe000e400;
constexpr uint32_t ipr_end = 0xe000e5f0;
constexpr uint32_t cpuid = 0xe000ed00;
constexpr uint32_t icsr = 0xe000ed04;
constexpr uint32_t vtor = 0xe000ed08;
constexpr uint32_t aircr = 0xe000ed0c;
constexpr uint32_t scr = 0xe000ed10;
constexpr uint32_t ccr = 0xe000ed14;
constexpr uint32_t shpr = 0xe000ed18;
constexpr uint32_t shcsr = 0xe000ed24;
constexpr uint32_t cfsr = 0xe000ed28;
constexpr uint32_t hfsr = 0xe000ed2c;
constexpr uint32_t dfsr = 0xe000ed30;
constexpr uint32_t mmfar = 0xe000ed34;
constexpr uint32_t bfar = 0xe000ed38;
constexpr uint32_t afsr = 0xe000ed3c;
constexpr uint32_t clidr = 0xe000ed78;
constexpr uint32_t ctr = 0xe000ed7c;
constexpr uint32_t ccsidr = 0xe000ed80;
constexpr uint32_t csselr = 0xe000ed84;
constexpr uint32_t cpacr = 0xe000ed88;
constexpr uint32_t nsacr = 0xe000ed8c;
constexpr uint32_t mpu_type = 0xe000ed90;
constexpr uint32_t mpu_end = 0xe000edc8;
constexpr uint32_t dhcsr = 0xe000edf0;
constexpr uint32_t demcr = 0xe000edfc;
constexpr uint32_t stir = 0xe000ef00;
constexpr uint32_t fpccr = 0xe000ef34;
constexpr uint32_t fpcar = 0xe000ef38;
constexpr uint32_t fpdscr = 0xe000ef3c;
constexpr uint32_t mvfr0 = 0xe000ef40;
constexpr uint32_t mvfr1 = 0xe000ef44;
constexpr uint32_t mvfr2 = 0xe000ef48;
constexpr uint32_t cache_maintenance = 0xe000ef50;
constexpr uint32_t cache_maintenance_end = 0xe000ef7c;
}  // namespace ppb

// Where SHCSR shows an exception's state.
struct StatusBit {
  int bit;
  int exception;
  ExceptionSet Nvic::*set;
};

constexpr std::array<StatusBit, 14> shcsr_bits{{{0, vectors::mem_manage, &Nvic::active},
                                                {1, vectors::bus_fault, &Nvic::active},
                                                {3, vectors::usage_fault, &Nvic::active},
                                                {7, vectors::sv_call, &Nvic::active},
                                                {8, vectors::debug_monitor, &Nvic::active},
                                                {10, vectors::pend_sv, &Nvic::active},
                                                {11, vectors::sys_tick, &Nvic::active},
                                                {12, vectors::usage_fault, &Nvic::pending},
                                                {13, vectors::mem_manage, &Nvic::pending},
                                                {14, vectors::bus_fault, &Nvic::pending},
                                                {15, vectors::sv_call, &Nvic::pending},
                                                {16, vectors::mem_manage, &Nvic::enabled},
                                                {17, vectors::bus_fault, &Nvic::enabled},
                                                {18, vectors::usage_fault, &Nvic::enabled}}};

uint32_t flag_at(int bit, bool is_set) {
  return is_set ? 1U << bit : 0;
}

uint32_t lanes_of(unsigned size) {
  return size == 4 ? ~0U : (1U << size * 8) - 1;
}

// The exception whose priority is the first byte of this word, or 0 if it holds no priorities.
int first_priority_at(uint32_t address) {
  if (address >= ppb::shpr && address < ppb::shcsr) {
    return vectors::mem_manage + static_cast<int>(address - ppb::shpr);
  }
  const bool is_ipr = address >= ppb::ipr && address < ppb::ipr_end;
  return is_ipr ? vectors::first_line + static_cast<int>(address - ppb::ipr) : 0;
}

// The exception of bit 0, in a word of one of the NVIC's arrays of bits.
int first_bit_at(uint32_t address) {
  return vectors::first_line + static_cast<int>(address & 0x7f) * 8;
}

}  // namespace

SystemControl::SystemControl(Core& core, Nvic& nvic, Warnings& warnings)
    : core_{core}, state_{core.state()}, nvic_{nvic}, warnings_{warnings} {
  for (const uint32_t address : {ppb::actlr, ppb::mmfar, ppb::csselr, ppb::nsacr}) {
    inert_[address] = 0;
  }
  if (core.features().architecture == Architecture::v8m_main) {
    state_.ccr |= 1;
  }
}

void SystemControl::advance(Cycle now) {
  if (sys_tick_.advance(now)) {
    nvic_.set_pending(vectors::sys_tick);
  }
  cycle_counter_.advance(now);
}

Cycle SystemControl::next_tick() const {
  const bool matters = sys_tick_.interrupts && !nvic_.pending.has(vectors::sys_tick);
  return matters ? sys_tick_.next_zero() : no_cycle;
}

Reply SystemControl::read(uint32_t address, unsigned size, Cycle now) {
  if (!state_.privileged() && address >= ppb::itm_ports_end) {
    return {.ok = false};
  }
  advance(now);
  return {.value = read_word(address & ~3U) >> address % 4 * 8 & lanes_of(size)};
}

Reply SystemControl::write(uint32_t address, unsigned size, uint32_t value, Cycle now) {
  const bool is_open =
      address < ppb::itm_ports_end || (address == ppb::stir && (state_.ccr & 2) != 0);
  if (!state_.privileged() && !is_open) {
    return {.ok = false};
  }
  advance(now);
  const uint32_t shift = address % 4 * 8;
  const Written written{(value & lanes_of(size)) << shift, lanes_of(size) << shift};
  const uint32_t word = address & ~3U;
  if (write_timer(word, written) || write_nvic(word, written) || write_scb(word, written)) {
    core_.end_slice();  // An exception may now be due, or the next tick may have moved.
  } else {
    write_unmodelled(word, written);
  }
  return {};
}

uint32_t SystemControl::read_word(uint32_t address) {
  std::optional<uint32_t> value = read_timer(address);
  value = value ? value : read_nvic(address);
  value = value ? value : read_scb(address);
  value = value ? value : read_identity(address);
  if (value) {
    return *value;
  }
  if (const auto kept = inert_.find(address); kept != inert_.end()) {
    return kept->second;
  }
  if (address < ppb::itm_ports_end) {
    return 1;  // The port is ready, so that a program does not wait for it.
  }
  if ((address < ppb::mpu_type || address >= ppb::mpu_end) && !warnings_.is_full()) {
    warnings_.add(
        fmt::format("the core's register at {:#010x} is not modelled, and reads as 0", address));
  }
  return 0;
}

void SystemControl::write_unmodelled(uint32_t address, Written written) {
  const bool is_maintenance =
      address >= ppb::cache_maintenance && address < ppb::cache_maintenance_end;
  if (const auto kept = inert_.find(address); kept != inert_.end()) {
    kept->second = written.over(kept->second);
    return;
  }
  if (is_maintenance || address == ppb::dwt_lar || warnings_.is_full() || read_identity(address)) {
    return;
  }
  if (address < ppb::itm_ports_end) {
    warnings_.add("the ITM is not modelled, so what was written to it is lost; use semihosting");
  } else if (address >= ppb::mpu_type && address < ppb::mpu_end) {
    warnings_.add("the MPU is not modelled, so it protects nothing and changes no caching");
  } else {
    warnings_.add(fmt::format("the core's register at {:#010x} is not modelled, and ignores writes",
                              address));
  }
}

std::optional<uint32_t> SystemControl::read_timer(uint32_t address) {
  switch (address) {
    case ppb::syst_csr:
      timer_reads_ += sys_tick_.next_zero() != no_cycle ? 1 : 0;
      return flag_at(0, sys_tick_.is_enabled) | flag_at(1, sys_tick_.interrupts) |
             flag_at(2, true) | flag_at(16, std::exchange(sys_tick_.count_flag, false));
    case ppb::syst_rvr:
      return sys_tick_.reload;
    case ppb::syst_cvr:
      timer_reads_ += sys_tick_.next_zero() != no_cycle ? 1 : 0;
      return sys_tick_.value;
    case ppb::dwt_ctrl:
      // It has no trace packets, no triggers and no other counters.
      return 0x0d000000 | flag_at(0, cycle_counter_.is_enabled);
    case ppb::dwt_cyccnt:
      if (cycle_counter_.is_running()) {
        ++timer_reads_;
      } else if (cycle_counter_.value == 0) {
        warnings_.add("DWT_CYCCNT was read before DEMCR.TRCENA and DWT_CTRL.CYCCNTENA started it");
      }
      return cycle_counter_.value;
    case ppb::demcr:
      return flag_at(24, cycle_counter_.has_trace);
    default:
      return std::nullopt;
  }
}

bool SystemControl::write_timer(uint32_t address, Written written) {
  switch (address) {
    case ppb::syst_csr:
      if (written.covers(0)) {
        sys_tick_.is_enabled = written.has(0);
        sys_tick_.interrupts = written.has(1);
      }
      if (written.has(0) && !written.has(2)) {
        warnings_.add("SysTick's reference clock is not modelled, so it counts the core's cycles");
      }
      return true;
    case ppb::syst_rvr:
      sys_tick_.reload = written.over(sys_tick_.reload) & 0xffffff;
      return true;
    case ppb::syst_cvr:
      sys_tick_.value = 0;
      sys_tick_.count_flag = false;
      return true;
    case ppb::dwt_ctrl:
      cycle_counter_.is_enabled = written.covers(0) ? written.has(0) : cycle_counter_.is_enabled;
      return true;
    case ppb::dwt_cyccnt:
      cycle_counter_.value = written.over(cycle_counter_.value);
      return true;
    case ppb::demcr:
      cycle_counter_.has_trace = written.covers(24) ? written.has(24) : cycle_counter_.has_trace;
      return true;
    default:
      return false;
  }
}

std::optional<uint32_t> SystemControl::read_nvic(uint32_t address) const {
  uint32_t value = 0;
  if (const int first = first_priority_at(address); first != 0) {
    for (int byte = 0; byte < 4 && first + byte < vectors::count; ++byte) {
      value |= static_cast<uint32_t>(nvic_.priority(first + byte)) << byte * 8;
    }
    return value;
  }
  if (address < ppb::iser || address >= ppb::iabr + 0x80) {
    return std::nullopt;
  }
  const ExceptionSet& later = address < ppb::iabr ? nvic_.pending : nvic_.active;
  const ExceptionSet& set = address < ppb::ispr ? nvic_.enabled : later;
  const int first = first_bit_at(address);
  for (int bit = 0; bit < 32 && first + bit < vectors::count; ++bit) {
    value |= flag_at(bit, set.has(first + bit));
  }
  return value;
}

bool SystemControl::write_nvic(uint32_t address, Written written) {
  if (const int first = first_priority_at(address); first != 0) {
    for (int byte = 0; byte < 4 && first + byte < vectors::count; ++byte) {
      if (written.covers(byte * 8)) {
        nvic_.set_priority(first + byte, written.bits >> byte * 8);
      }
    }
    return true;
  }
  if (address < ppb::iser || address >= ppb::iabr) {
    return false;
  }
  const int first = first_bit_at(address);
  for (int bit = 0; bit < 32 && first + bit < vectors::count; ++bit) {
    if (!written.has(bit)) {
      continue;
    }
    if (address < ppb::ispr) {
      nvic_.enabled.set(first + bit, address < ppb::icer);
    } else if (address < ppb::icpr) {
      nvic_.set_pending(first + bit);
    } else {
      nvic_.clear_pending(first + bit);
    }
  }
  return true;
}

uint32_t SystemControl::icsr() const {
  bool has_line = false;
  nvic_.pending.for_each([&](int number) { has_line = has_line || number >= vectors::first_line; });
  return state_.exception | flag_at(11, nvic_.active.size() <= 1) |
         static_cast<uint32_t>(nvic_.most_urgent()) << 12 | flag_at(22, has_line) |
         flag_at(26, nvic_.pending.has(vectors::sys_tick)) |
         flag_at(28, nvic_.pending.has(vectors::pend_sv)) |
         flag_at(31, nvic_.pending.has(vectors::nmi));
}

void SystemControl::write_icsr(Written written) {
  // The bit below each of these two clears it.
  for (const auto& [bit, number] : {std::pair{26, vectors::sys_tick}, {28, vectors::pend_sv}}) {
    if (written.has(bit)) {
      nvic_.set_pending(number);
    } else if (written.has(bit - 1)) {
      nvic_.clear_pending(number);
    }
  }
  if (written.has(31)) {
    nvic_.set_pending(vectors::nmi);
  }
}

uint32_t SystemControl::shcsr() const {
  uint32_t value = 0;
  for (const StatusBit& status : shcsr_bits) {
    value |= flag_at(status.bit, (nvic_.*status.set).has(status.exception));
  }
  return value;
}

void SystemControl::write_shcsr(Written written) {
  for (const StatusBit& status : shcsr_bits) {
    if (written.covers(status.bit)) {
      (nvic_.*status.set).set(status.exception, written.has(status.bit));
    }
  }
}

std::optional<uint32_t> SystemControl::read_scb(uint32_t address) {
  switch (address) {
    case ppb::icsr:
      timer_reads_ += next_tick() != no_cycle ? 1 : 0;
      return icsr();
    case ppb::vtor:
      return vector_table.value_or(0);
    case ppb::aircr:
      return 0xfa050000 | nvic_.grouping << 8;
    case ppb::scr:
      return scr_;
    case ppb::ccr:
      return state_.ccr;
    case ppb::shcsr:
      return shcsr();
    case ppb::cfsr:
      return cfsr;
    case ppb::hfsr:
      return hfsr;
    case ppb::bfar:
      return bfar;
    case ppb::cpacr:
      return state_.cpacr;
    case ppb::fpccr:
      return state_.fpccr;
    case ppb::fpcar:
      return state_.fpcar;
    case ppb::fpdscr:
      return state_.fpdscr;
    default:
      return std::nullopt;
  }
}

bool SystemControl::write_scb(uint32_t address, Written written) {
  const bool is_v8m = core_.features().architecture == Architecture::v8m_main;
  const bool has_fpu = core_.features().fpu != Fpu::none;
  switch (address) {
    case ppb::icsr:
      write_icsr(written);
      return true;
    case ppb::vtor:
      vector_table = written.over(vector_table.value_or(0)) & ~0x7fU;
      return true;
    case ppb::aircr:
      if (written.bits >> 16 == 0x05fa) {
        nvic_.grouping = written.bits >> 8 & 7;
        wants_reset_ = written.has(2);
      }
      return true;
    case ppb::scr:
      scr_ = written.over(scr_) & 0x16;
      nvic_.pending_wakes = (scr_ & 0x10) != 0;
      return true;
    case ppb::ccr:
      state_.ccr = (written.over(state_.ccr) & 0x7031b) | (is_v8m ? 0x201 : 0);
      return true;
    case ppb::shcsr:
      write_shcsr(written);
      return true;
    case ppb::cfsr:
      cfsr &= ~written.bits;
      return true;
    case ppb::hfsr:
      hfsr &= ~written.bits;
      return true;
    case ppb::bfar:
      bfar = written.over(bfar);
      return true;
    case ppb::cpacr:
      state_.cpacr = has_fpu ? written.over(state_.cpacr) & 0x00f00000 : 0;
      return true;
    case ppb::stir:
      if (const uint32_t line = written.bits & 0x1ff; vectors::first_line + line < vectors::count) {
        nvic_.set_pending(vectors::first_line + static_cast<int>(line));
      }
      return true;
    case ppb::fpccr:
      state_.fpccr = written.over(state_.fpccr) & 0xc000017b;
      return true;
    case ppb::fpcar:
      state_.fpcar = written.over(state_.fpcar) & ~7U;
      return true;
    case ppb::fpdscr:
      state_.fpdscr = written.over(state_.fpdscr) & 0x07c00000;
      return true;
    default:
      return false;
  }
}

std::optional<uint32_t> SystemControl::read_identity(uint32_t address) const {
  const Fpu fpu = core_.features().fpu;
  const auto of_fpu = [fpu](uint32_t single, uint32_t with_doubles) {
    const uint32_t value = fpu == Fpu::fpv5_dp ? with_doubles : single;
    return fpu == Fpu::none ? 0 : value;
  };
  switch (address) {
    case ppb::cpuid:
      // These are a Cortex-M33, an M7 and an M4. Of ARMv7E-M cores, only the M7 has FPv5.
      if (core_.features().architecture == Architecture::v8m_main) {
        return 0x410fd214;
      }
      return fpu >= Fpu::fpv5_sp ? 0x411fc272 : 0x410fc241;
    case ppb::ictr:
      return (vectors::count - vectors::first_line - 1) / 32;
    case ppb::syst_calib:
      return 0xc0000000;  // There is no reference clock, and no count for 10 ms.
    case ppb::mvfr0:
      return of_fpu(0x10110021, 0x10110221);
    case ppb::mvfr1:
      return of_fpu(0x11000011, 0x12000011);
    case ppb::mvfr2:
      return fpu >= Fpu::fpv5_sp ? 0x40 : 0;
    case ppb::clidr:
    case ppb::ctr:
    case ppb::ccsidr:
    case ppb::mpu_type:
    case ppb::dfsr:
    case ppb::afsr:
    case ppb::dhcsr:
    case ppb::dwt_lsr:
    case ppb::itm_ter:
    case ppb::itm_tcr:
      return 0;
    default:
      return std::nullopt;
  }
}

}  // namespace spillway::iss
